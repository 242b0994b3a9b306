"""Servers that a check may kill and start again, on the same port and data."""

import getpass
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pymysql

HOST = "127.0.0.1"
PATIENCE_SECONDS = 90

Row = tuple[Any, ...]


def check(label: str, got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"{label}:\n got {got!r:.1500}\nwant {want!r:.1500}")


def eventually(what: str, has_happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            raise AssertionError(f"never happened: {what}")
        time.sleep(0.03)


class Process:
    def __init__(self, directory: Path, command: Callable[[int], list[str]]) -> None:
        with socket.create_server((HOST, 0)) as listener:
            self.port: int = listener.getsockname()[1]
        self.command, self.log = command(self.port), directory / "log"
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)
        eventually(f"{self.command[0]} listens", self._listens)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _listens(self) -> bool:
        if self.process.poll() is not None:
            raise AssertionError(f"{self.command[0]} ended:\n{self.log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


class Client:
    """It gives values as the server's own bytes, so that no driver's rounding hides a fault."""

    def __init__(self, port: int) -> None:
        self.connection = pymysql.connect(
            host=HOST, port=port, user="root", autocommit=True, ssl_disabled=True,
            conv={}, use_unicode=False,
        )  # fmt: skip
        self.run("SET time_zone = '+00:00'")

    def rows(self, sql: str) -> list[Row]:
        with self.connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def texts(self, sql: str) -> list[tuple[str, ...]]:
        rows = self.rows(sql)
        return [tuple((it or b"").decode(errors="replace") for it in row) for row in rows]

    def value(self, sql: str) -> str:
        return self.texts(sql)[0][0]

    def named(self, sql: str) -> list[dict[str, str]]:
        with self.connection.cursor() as cursor:
            cursor.execute(sql)
            names = [column[0] for column in cursor.description]
            rows = [[(it or b"").decode() for it in row] for row in cursor.fetchall()]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def run(self, *statements: str) -> None:
        for sql in statements:
            self.rows(sql)


class Database(Process):
    def client(self, *statements: str) -> Client:
        client = Client(self.port)
        client.run(*statements)
        return client

    def tool(self, program: str, *arguments: str, script: bytes = b"") -> bytes:
        line = [program, "--no-defaults", f"-h{HOST}", f"-P{self.port}", "-uroot", *arguments]
        done = subprocess.run(line, input=script, capture_output=True, check=False)
        check(f"{program}, which said {done.stderr!r}", done.returncode, 0)
        return done.stdout


class Rig:
    """With SINTER_TEST_STORES, each Sinter is two nodes of a new cluster on those servers."""

    def __init__(self, lasting: ExitStack, seed: int, steps: int) -> None:
        self.seed, self.steps = seed, steps
        self._lasting = self._own = lasting

    @contextmanager
    def check(self) -> Iterator[None]:
        with ExitStack() as self._own:
            yield

    def directory(self) -> Path:
        return Path(self._own.enter_context(TemporaryDirectory()))

    def sinter(self, *flags: str) -> list[Database]:
        program, name = os.environ["SINTER_BINARY"], f"replication_{secrets.token_hex(6)}"
        servers = os.environ.get("SINTER_TEST_STORES", "").split()
        stores = [f"--store={server}/{name}" for server in servers]
        if stores:
            initialize = [program, "cluster", "init", "--partitions=5", *stores]
            subprocess.run(initialize, check=True, stdout=subprocess.DEVNULL)

        def start() -> Database:
            directory = self.directory()
            line = [program, f"--data={directory / 'data'}", "--cache=64MiB", *stores, *flags]
            node = Database(directory, lambda port: [*line, f"--listen={HOST}:{port}"])
            self._own.callback(node.kill)
            return node

        return [start() for _ in range(2 if stores else 1)]

    def process(self, command: Callable[[Path, int], list[str]]) -> Process:
        directory = self.directory()
        process = Process(directory, lambda port: command(directory, port))
        self._own.callback(process.kill)
        return process

    def mysql(self) -> Database:
        """One for all checks, because it is slow to start. It follows nobody and has no data."""
        client = self._mysql.client("STOP REPLICA", "RESET REPLICA ALL", "SET foreign_key_checks=0")
        for (name,) in client.texts("SHOW DATABASES"):
            if name not in ("mysql", "sys") and not name.endswith("_schema"):
                client.run(f"DROP DATABASE `{name}`")
        client.run("RESET BINARY LOGS AND GTIDS")
        return self._mysql

    @cached_property
    def _mysql(self) -> Database:
        directory = Path(self._lasting.enter_context(TemporaryDirectory()))
        line = ["mysqld", "--no-defaults", f"--user={getpass.getuser()}"]
        line += [f"--datadir={directory / 'data'}", f"--tmpdir={directory}"]
        subprocess.run([*line, "--initialize-insecure"], check=True, capture_output=True)
        line += [
            f"--bind-address={HOST}", "--socket=socket", "--mysqlx=OFF", "--server-id=7",
            "--character-set-server=utf8mb4", "--gtid-mode=ON", "--enforce-gtid-consistency=ON",
            "--binlog-row-metadata=FULL", "--sync-binlog=0", "--innodb-flush-log-at-trx-commit=0",
            "--report-host=follower",
        ]  # fmt: skip
        server = Database(directory, lambda port: [*line, f"--port={port}"])
        self._lasting.callback(server.kill)
        return server
