"""Many connections under a steady mixed load, with schema changes, a feed and a search index."""

import itertools
import json
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from .programs import BenchmarkError, need, progress
from .server import Server, free_port, listens
from .sysbench import TABLE, Sysbench, Tally

TRANSACTIONS_PER_SECOND = 200
PAUSE_SECONDS = 2
DRAIN_SECONDS = 60
_LAST_CHANGE = "SCHEMA CHANGE @@sinter_last_schema_change"
# Each line runs in one session. Together they leave the table as they found it.
_CHANGES = [
    [f"ALTER TABLE {TABLE} ADD extra INT NOT NULL DEFAULT 7"],
    [f"ALTER TABLE {TABLE} ADD INDEX by_pad (pad)"],
    [f"ALTER TABLE {TABLE} DROP extra", f"UNDO {_LAST_CHANGE}"],
    [f"ALTER TABLE {TABLE} MODIFY extra BIGINT NOT NULL DEFAULT 7"],
    [f"ALTER TABLE {TABLE} DROP extra, DROP INDEX by_pad", f"PURGE {_LAST_CHANGE}"],
]
_COUNT = f"SELECT COUNT(*) FROM {TABLE} FORCE INDEX ({{}}) WHERE k % 1 = 0 AND pad LIKE '12%'"


@dataclass(frozen=True)
class Soak:
    load: Tally
    changes: int
    # The server's own memory, at each change.
    memory_bytes: list[float]
    least_connections: float
    errors: float
    feed_backlog: int
    check: str


@contextmanager
def broker(parent: Path) -> Iterator[str]:
    """A NATS server whose stream takes the feed. Give its URL."""
    port = free_port()
    with TemporaryDirectory(prefix="bench-", dir=parent) as directory:
        command = [str(need("need_nats", "nats-server")), "-a", "127.0.0.1", "-p", str(port)]
        with subprocess.Popen([*command, "-js", "-sd", directory], stderr=subprocess.DEVNULL) as it:
            try:
                if not listens(port, it):
                    raise BenchmarkError("NATS did not start")
                _create_stream(port)
                yield f"nats://127.0.0.1:{port}"
            finally:
                it.kill()


def measure(sysbench: Sysbench, server: Server, metrics_url: str, seconds: int) -> Soak:
    sysbench.load(server)
    server.query(f"CREATE SEARCH INDEX finder ON {TABLE} (k, pad)")
    server.query(f"CREATE FEED soak FOR {TABLE} INTO events FORMAT DEBEZIUM")
    samples, changes = [], itertools.cycle(_CHANGES)
    with ThreadPoolExecutor(1) as client, server.connect() as admin:
        admin.autocommit(True)
        run = client.submit(sysbench.steady, server, TRANSACTIONS_PER_SECOND, seconds)
        while not run.done():
            time.sleep(PAUSE_SECONDS)
            samples.append(_metrics(metrics_url))
            for sql in next(changes):
                admin.query(sql)
            counts = " = ".join(f"({_COUNT.format(index)})" for index in ["finder", "PRIMARY"])
            if server.query(f"SELECT {counts}") != "1":
                raise BenchmarkError("the search index and a scan disagree")
            progress(f"{samples[-1]['resident_memory_bytes'] / 1e6:,.0f} MB")
    deadline = time.monotonic() + DRAIN_SECONDS
    while _cell(server, "SHOW FEEDS", -3) != "0" and time.monotonic() < deadline:
        time.sleep(1)
    return Soak(
        load=run.result(),
        changes=len(samples),
        memory_bytes=[sample["resident_memory_bytes"] for sample in samples],
        least_connections=min(sample["connections"] for sample in samples[3:-2]),
        errors=_metrics(metrics_url).get("errors_total", 0),
        feed_backlog=int(_cell(server, "SHOW FEEDS", -3)),
        check=_cell(server, f"CHECK TABLE {TABLE}", -1),
    )


def _cell(server: Server, sql: str, column: int) -> str:
    with server.connect() as connection, connection.cursor() as cursor:
        cursor.execute(sql)
        return ", ".join(str(row[column]) for row in cursor.fetchall())


def _metrics(url: str) -> dict[str, float]:
    """Each is the sum over its labels."""
    sums: dict[str, float] = {}
    with urlopen(url) as page:
        for name, value in re.findall(r"^sinter_(\w+)\S* (\S+)$", page.read().decode(), re.M):
            sums[name] = sums.get(name, 0) + float(value)
    return sums


def _create_stream(port: int) -> None:
    stream = json.dumps({"name": "soak", "subjects": ["soak.>"], "max_bytes": 100_000_000})
    with socket.create_connection(("127.0.0.1", port)) as connection:
        request = f"PUB $JS.API.STREAM.CREATE.soak answer {len(stream)}\r\n{stream}\r\n"
        connection.sendall(f"CONNECT {{}}\r\nSUB answer 1\r\n{request}".encode())
        answer = next(line for line in connection.makefile() if line.startswith("{"))
    if "error" in json.loads(answer):
        raise BenchmarkError(f"NATS made no stream: {answer}")
