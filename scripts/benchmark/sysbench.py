"""Runs sysbench's own scripts, unmodified, and reads its report."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from .programs import BenchmarkError, run
from .server import Server

# In the order in which they run: reads see the table as loaded, and the one that grows it is last.
WORKLOADS = {
    "point_select": ["oltp_point_select"],
    "point_select_text": ["oltp_point_select", "--db-ps-mode=disable"],
    "read_only": ["oltp_read_only"],
    "update_index": ["oltp_update_index"],
    "write_only": ["oltp_write_only"],
    "read_write": ["oltp_read_write"],
    "insert": ["oltp_insert"],
}


@dataclass(frozen=True)
class Run:
    events_per_second: float
    p99_milliseconds: float
    cpu_microseconds_per_event: float
    # Deadlocks and the like, after which sysbench tries the event again.
    retries: int


@dataclass(frozen=True)
class Sysbench:
    program: Path
    rows: int
    threads: int

    def load(self, server: Server) -> float:
        """Create and fill the table. Return the seconds that it took."""
        server.query(f"SET GLOBAL max_connections = {self.threads + 100}")
        server.query("CREATE DATABASE sbtest")
        start = time.monotonic()
        self._call(server, "oltp_read_write", "prepare")
        seconds = time.monotonic() - start
        count = server.query("SELECT COUNT(*) FROM sbtest.sbtest1")
        if count != str(self.rows):
            raise BenchmarkError(f"{server.name} loaded {count} of {self.rows} rows")
        server.settle()
        return seconds

    def measure(self, server: Server, workload: str, seconds: int) -> Run:
        """The CPU time includes the background work that the run leaves behind."""
        cpu_before = server.cpu_seconds()
        options = [f"--threads={self.threads}", f"--time={seconds}", "--percentile=99"]
        report = self._call(server, *WORKLOADS[workload], *options, "run")
        server.settle()
        events = _figure(report, "total number of events")
        return Run(
            events_per_second=events / _figure(report, "total time"),
            p99_milliseconds=_figure(report, "99th percentile"),
            cpu_microseconds_per_event=(server.cpu_seconds() - cpu_before) * 1e6 / events,
            retries=int(_figure(report, "ignored errors")),
        )

    def _call(self, server: Server, *arguments: str) -> str:
        connection = ["--mysql-host=127.0.0.1", f"--mysql-port={server.port}", "--mysql-user=root"]
        table_size = f"--table-size={self.rows}"
        return run(self.program, "--db-driver=mysql", *connection, table_size, *arguments)


def _figure(report: str, label: str) -> float:
    match = re.search(rf"{label}:\s+([\d.]+)", report)
    if not match:
        raise BenchmarkError(f"sysbench reported no {label}:\n{report}")
    return float(match[1])
