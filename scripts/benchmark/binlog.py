"""What it costs to read the binary log, and how soon a reader gets a commit."""

import socket
import statistics
import struct
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from .programs import BenchmarkError, progress
from .server import Server
from .sysbench import Sysbench

BINLOG_DUMP, STOPS_AT_END, READER_ID = 0x12, 1, 4242
# Of a GTID event: from the start of the server's UUID to the time of the commit.
TIME_AT, TIME_BYTES = 16 + 8 + 17, 7
# An EOF packet, apart from its sequence number and its status.
EOF_BYTES, EOF_MARKER = 9, 0xFE

Position = tuple[str, int]


@dataclass(frozen=True)
class Following:
    loaded_rows_per_second: float
    single_rows_per_second: float
    # From a commit to its reader, with one writer and with all.
    lone_p99_milliseconds: float
    busy_p99_milliseconds: float
    # Of the writers' throughput, in each round.
    kept: list[float]


def measure(sysbench: Sysbench, server: Server, seconds: int, rounds: int) -> Following:
    start = _position(server)
    sysbench.load(server)
    loaded = sysbench.rows / _catch_up(server, start)

    start = _position(server)
    inserted = sysbench.tally(server, "insert", seconds).events
    server.settle()
    single = inserted / _catch_up(server, start)

    with _following(server) as lone:
        replace(sysbench, threads=1).tally(server, "insert", seconds)
    kept, busy = [], []
    for number in range(rounds):
        rates = {}
        for is_read in [False, True] if number % 2 else [True, False]:
            server.settle()
            with _following(server, is_read) as delays:
                tally = sysbench.tally(server, "insert", seconds)
            rates[is_read] = tally.events / tally.seconds
            busy += delays
        progress(f"{server.name}: {rates[False]:,.0f}/s alone, {rates[True]:,.0f}/s with a reader")
        kept.append(rates[True] / rates[False])
    return Following(loaded, single, _p99(lone), _p99(busy), kept)


def _p99(delays: list[float]) -> float:
    return statistics.quantiles(delays, n=100)[-1] * 1000


def _position(server: Server) -> Position:
    with server.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SHOW BINARY LOG STATUS")
        file, offset, *_ = cursor.fetchall()[0]
    return file, offset


@contextmanager
def _dump(server: Server, start: Position, flags: int) -> Iterator[socket.socket]:
    """The reader only takes the bytes, so that it leaves the cores to the server."""
    with socket.create_connection(("127.0.0.1", server.port)) as stream:
        connection = server.connect_over(stream.dup())
        connection.query("SET @source_binlog_checksum = @@global.binlog_checksum")
        command = struct.pack("<BIHI", BINLOG_DUMP, start[1], flags, READER_ID) + start[0].encode()
        stream.sendall(struct.pack("<I", len(command)) + command)
        yield stream


def _catch_up(server: Server, start: Position) -> float:
    """Return the seconds that it takes to read from there to the end."""
    with server.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SHOW BINARY LOGS")
        missing = sum(size for file, size, _ in cursor.fetchall() if file >= start[0]) - start[1]
    began, tail = time.monotonic(), b""
    with _dump(server, start, STOPS_AT_END) as stream:
        while tail[:3] + tail[4:5] != bytes([EOF_BYTES - 4, 0, 0, EOF_MARKER]):
            received = stream.recv(1 << 20)
            if not received or (received[4:5] == b"\xff" and not tail):
                raise BenchmarkError(f"{server.name} ended the dump: {received!r:.200}")
            tail = (tail + received[-EOF_BYTES:])[-EOF_BYTES:]
            missing -= len(received)
    if missing > 0:
        raise BenchmarkError(f"{server.name} ended the dump {missing:,} bytes early")
    return time.monotonic() - began


@contextmanager
def _following(server: Server, is_read: bool = True) -> Iterator[list[float]]:
    """Give a list that in the end has each transaction's delay, from before its commit's sync."""
    delays: list[float] = []
    if not is_read:
        yield delays
        return
    source = uuid.UUID(server.query("SELECT @@server_uuid")).bytes
    with _dump(server, _position(server), 0) as stream, ThreadPoolExecutor(1) as thread:
        reading = thread.submit(_note_delays, lambda: stream.recv(1 << 20), source, delays)
        try:
            yield delays
        finally:
            stream.shutdown(socket.SHUT_RDWR)
        reading.result()


def _note_delays(receive: Callable[[], bytes], source: bytes, delays: list[float]) -> None:
    """All that arrive together count as late as the oldest of them."""
    while received := receive():
        at = received.find(source)
        committed = received[at + TIME_AT : at + TIME_AT + TIME_BYTES]
        # A file's list of earlier GTIDs has the UUID too.
        if at > 0 and received[at + 24 : at + 25] == b"\x02" and len(committed) == TIME_BYTES:
            delay = time.time() - int.from_bytes(committed, "little") / 1e6
            delays += [delay] * received.count(source)
