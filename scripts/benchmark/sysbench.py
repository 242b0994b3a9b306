"""Runs sysbench, and reads its report."""

import itertools
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from .programs import BenchmarkError, run
from .server import Server

DATABASE = "sbtest"
TABLE = f"{DATABASE}.sbtest1"
SCRIPTS = Path(__file__).parent

# sysbench's own scripts, unmodified.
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
SHOP = str(SCRIPTS / "shop.lua")
# Of shop.lua, each with whether one client runs it alone.
SHOP_KINDS = dict.fromkeys(
    ["count", "count_rows", "count_where", "sum", "group_by"], True
) | dict.fromkeys(["orm", "hot_row", "queue", "insert"], False)


@dataclass(frozen=True)
class Run:
    events_per_second: float
    p99_milliseconds: float
    cpu_microseconds_per_event: float
    # Deadlocks and the like, after which sysbench tries the event again.
    retries: int


@dataclass(frozen=True)
class Tally:
    """What sysbench itself counts of a run."""

    seconds: float
    events: float
    statements: float
    p99_milliseconds: float
    retries: int
    # How many events took each time, in milliseconds.
    histogram: Counter[float]


@dataclass(frozen=True)
class Course:
    """How one long run went."""

    # The events of each second.
    rates: list[float]
    worst_milliseconds: float


@dataclass(frozen=True)
class Sysbench:
    program: Path
    rows: int
    threads: int

    def load(self, server: Server) -> float:
        """Create and fill the table. Return the seconds that it took."""
        start = time.monotonic()
        self.prepare(server)
        seconds = time.monotonic() - start
        self.verify_load(server)
        return seconds

    def prepare(self, server: Server, *options: str, script: str = "oltp_read_write") -> None:
        server.query(f"SET GLOBAL max_connections = {self.threads + 100}")
        server.query(f"CREATE DATABASE {DATABASE}")
        self._call(server, script, *options, "prepare")

    def verify_load(self, server: Server) -> None:
        count = server.query(f"SELECT COUNT(*) FROM {TABLE}")
        if count != str(self.rows):
            raise BenchmarkError(f"{server.name} loaded {count} of {self.rows} rows")
        server.settle()

    def measure(self, server: Server, workload: str, seconds: int) -> Run:
        return self._measure(server, WORKLOADS[workload], seconds)

    def measure_shop(self, server: Server, kind: str, seconds: int) -> Run:
        clients = replace(self, threads=1) if SHOP_KINDS[kind] else self
        return clients._measure(server, [SHOP, f"--kind={kind}"], seconds)

    def follow(self, server: Server, workload: str, seconds: int) -> Course:
        """`workload` may also be a kind of the shop."""
        script = WORKLOADS.get(workload, [SHOP, f"--kind={workload}"])
        options = [f"--threads={self.threads}", f"--time={seconds}", "--report-interval=1"]
        report = self._call(server, *script, *options, "run")
        rates = [float(rate) for rate in re.findall(r"tps: ([\d.]+)", report)]
        return Course(rates, _figure(report, "max"))

    def tally(self, server: Server, workload: str, seconds: int) -> Tally:
        return self._tally(server, WORKLOADS[workload], seconds)

    def steady(self, server: Server, rate: int, seconds: int) -> Tally:
        """`read_write` at a fixed rate, on rows that are drawn evenly."""
        script = [*WORKLOADS["read_write"], f"--rate={rate}", "--rand-type=uniform"]
        return self._tally(server, script, seconds)

    def measure_script(self, server: Server, name: str, seconds: int) -> Run:
        return self._measure(server, [str(SCRIPTS / name)], seconds)

    @contextmanager
    def traced(self, server: Server, workload: str, trace: Path) -> Iterator[None]:
        """Run the workload meanwhile, with traced.lua writing to `trace`."""
        options = [f"--threads={self.threads}", "--time=0", "--mysql-ignore-errors=all"]
        script = str(SCRIPTS / "traced.lua")
        command = [str(self.program), *self._target(server), script, *options, "run"]
        variables = os.environ | {"WORKLOAD": WORKLOADS[workload][0], "TRACE": str(trace)}
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield
                if process.poll() is not None:
                    raise BenchmarkError(f"sysbench ended early:\n{process.communicate()[0]}")
            finally:
                process.kill()

    def _measure(self, server: Server, script: list[str], seconds: int) -> Run:
        """The CPU time includes the background work that the run leaves behind."""
        cpu_before = server.cpu_seconds()
        tally = self._tally(server, script, seconds)
        server.settle()
        return Run(
            events_per_second=tally.events / tally.seconds,
            p99_milliseconds=tally.p99_milliseconds,
            cpu_microseconds_per_event=(server.cpu_seconds() - cpu_before) * 1e6 / tally.events,
            retries=tally.retries,
        )

    def _tally(self, server: Server, script: list[str], seconds: int) -> Tally:
        options = [f"--threads={self.threads}", f"--time={seconds}", "--percentile=99"]
        report = self._call(server, *script, *options, "--histogram=on", "run")
        bars = re.findall(r"([\d.]+) \|\** +(\d+)", report)
        return Tally(
            seconds=_figure(report, "total time"),
            events=_figure(report, "total number of events"),
            statements=_figure(report, "queries"),
            p99_milliseconds=_figure(report, "99th percentile"),
            retries=int(_figure(report, "ignored errors")),
            histogram=Counter({float(value): int(count) for value, count in bars}),
        )

    def _call(self, server: Server, *arguments: str) -> str:
        return run(self.program, *self._target(server), *arguments)

    def _target(self, server: Server) -> list[str]:
        connection = ["--mysql-host=127.0.0.1", f"--mysql-port={server.port}", "--mysql-user=root"]
        return ["--db-driver=mysql", *connection, f"--table-size={self.rows}"]


def ratio(ours: list[Run], theirs: list[Run]) -> float:
    """Round by round, so that a slow spell of the machine falls on both sides."""
    pairs = zip(ours, theirs, strict=True)
    return median(our.events_per_second / their.events_per_second for our, their in pairs)


def overall_p99(runs: list[Tally]) -> float:
    """Of all their events together, in milliseconds."""
    histogram = sum((run.histogram for run in runs), Counter[float]())
    values = sorted(histogram)
    counts = itertools.accumulate(histogram[value] for value in values)
    passed = 0.99 * histogram.total()
    return next(value for value, count in zip(values, counts, strict=True) if count >= passed)


def _figure(report: str, label: str) -> float:
    match = re.search(rf"{label}:\s+([\d.]+)", report)
    if not match:
        raise BenchmarkError(f"sysbench reported no {label}:\n{report}")
    return float(match[1])
