"""A running server, and what can be measured of its process."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pymysql

from .products import Product, is_redo_log
from .programs import BenchmarkError

START_TIMEOUT_SECONDS = 120
SETTLE_TIMEOUT_SECONDS = 120
# A server has settled when it uses less than this share of one core, over this long.
IDLE_CPU_SHARE = 0.03
IDLE_SECONDS = 1.0


@dataclass(frozen=True)
class Server:
    name: str
    process: psutil.Process
    port: int
    data: Path

    def connect(self) -> "pymysql.Connection[pymysql.cursors.Cursor]":
        """Its statements are one transaction until it commits."""
        # Loading the authorities for TLS takes 0.1 s of CPU, for which the scheduler then holds the
        # next statement back.
        return pymysql.connect(host="127.0.0.1", port=self.port, user="root", ssl_disabled=True)

    def connect_over(self, stream: socket.socket) -> "pymysql.Connection[pymysql.cursors.Cursor]":
        connection = pymysql.connect(user="root", ssl_disabled=True, defer_connect=True)
        connection.connect(stream)
        return connection

    def query(self, sql: str) -> str:
        """Return the first value of the result, if there is one."""
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            row = cursor.fetchone()
            connection.commit()
        return str(row[0]) if row else ""

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system

    def resident_bytes(self) -> int:
        return self.process.memory_info().rss

    def disk_bytes(self) -> int:
        files = (path for path in self.data.rglob("*") if path.is_file() and not is_redo_log(path))
        return sum(path.stat().st_size for path in files)

    def table_bytes(self, database: str, table: str) -> int:
        """With its indexes. Sinter has no file for each table, but reports the size."""
        if (file := self.data / database / f"{table}.ibd").exists():
            return file.stat().st_size
        size = "SELECT data_length + index_length FROM information_schema.tables"
        return int(self.query(f"{size} WHERE (table_schema, table_name) = {database, table}"))

    def settle(self) -> None:
        """Wait for flushing, purging and compaction, so that they slow no other server's run."""
        deadline = time.monotonic() + SETTLE_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            before = self.cpu_seconds()
            time.sleep(IDLE_SECONDS)
            if self.cpu_seconds() - before < IDLE_CPU_SHARE * IDLE_SECONDS:
                return
        print(f"warning: {self.name} is still busy, and may slow the next run", file=sys.stderr)


@contextmanager
def started(product: Product, parent: Path, options: list[str]) -> Iterator[Server]:
    """Run the product on an empty directory. Both are gone afterwards."""
    with TemporaryDirectory(prefix="bench-", dir=parent) as directory:
        data, log, port = Path(directory, "data"), Path(directory, "log"), free_port()
        product.initialize(data)
        command = [*product.command(data, port), *options]
        with (
            log.open("w") as output,
            subprocess.Popen(command, stdout=output, stderr=output) as process,
        ):
            try:
                server = Server(product.name, psutil.Process(process.pid), port, data)
                if not listens(port, process) or server.query("SELECT 1") != "1":
                    raise BenchmarkError(f"{server.name} did not start:\n{log.read_text()}")
                yield server
            finally:
                process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listens(port: int, process: subprocess.Popen[bytes]) -> bool:
    """Wait until it does, or has ended."""
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            # A bare connection first, because a driver's attempt takes CPU from the start-up.
            socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionRefusedError:
            time.sleep(0.005)
        else:
            return True
    return False
