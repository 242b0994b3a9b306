"""Queries that one ordered index cannot serve, text search, and the cost of following the log."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from .programs import BenchmarkError, progress
from .server import Server
from .sysbench import TABLE, Sysbench

# This many phrases are made here. The server joins two of them into each note.
PHRASES = 50_000
PHRASE_WORDS = 5
VOCABULARY = 20_000
LOADERS = 2
QUERIES = 20
WRITES = ["update_index", "write_only", "insert"]
YEAR_SECONDS = 365 * 24 * 3600
SAMPLE_SECONDS = 0.25

_ORDERS = """CREATE TABLE shop.orders (id INT PRIMARY KEY, fare DECIMAL(6,2) NOT NULL,
    meters INT NOT NULL, created DATETIME NOT NULL, tip INT NOT NULL, note TEXT NOT NULL)"""
_COPY = f"""INSERT INTO shop.orders
    SELECT a.id + {{0}}, CRC32(MD5(a.id + {{0}})) % 10000 / 100, CRC32(SHA1(a.id + {{0}})) % 40000,
        '2026-01-01' + INTERVAL (a.id + {{0}}) * {YEAR_SECONDS} DIV {{1}} SECOND,
        CRC32(a.id + {{0}}) % 100000, CONCAT(a.words, ' ', b.words)
    FROM shop.phrases a STRAIGHT_JOIN shop.phrases b ON b.id = CRC32(a.id + {{0}}) % {PHRASES} + 1
    WHERE a.id <= {{1}} - {{0}}"""
# MySQL's index covers the count and the first rows. With `created` first it would read as many.
_RANGES = "INDEX ranges (fare, meters, created, tip)"


@dataclass(frozen=True)
class Searching:
    build_seconds: dict[str, float]
    # By kind of query: the mean of each round.
    milliseconds: dict[str, list[float]]
    # By kind of query: what servers must agree on.
    answers: dict[str, list[object]]


@dataclass(frozen=True)
class Following:
    rate_without: float
    rate: float
    worst_lag_milliseconds: int
    last_lag_milliseconds: int


@dataclass
class Memory:
    """The peaks of a process. What it maps from files, the system can take back."""

    own_bytes: int = 0
    mapped_bytes: int = 0


def _word(rank: int) -> str:
    syllables = [first + second for first in "bdfgklmnprst" for second in "aeiou"]
    return "".join(
        syllables[rank // len(syllables) ** place % len(syllables)] for place in range(3)
    )


def _ranges(random: Random) -> str:
    """Each passes a quarter of the rows."""
    fare, meters = random.randrange(75), random.randrange(30_000)
    created = f"'2026-01-01' + INTERVAL {random.randrange(274)} DAY"
    return (
        f"FROM shop.orders WHERE fare >= {fare} AND fare < {fare + 25}"
        f" AND meters >= {meters} AND meters < {meters + 10_000}"
        f" AND created >= {created} AND created < {created} + INTERVAL 91 DAY"
    )


def _ranked(ranks: range) -> Callable[[Random], str]:
    def query(random: Random) -> str:
        match = f"MATCH (note) AGAINST ('{' '.join(map(_word, random.sample(ranks, 2)))}')"
        return f"SELECT id, note FROM shop.orders WHERE {match} ORDER BY {match} DESC LIMIT 10"

    return query


KINDS: dict[str, Callable[[Random], str]] = {
    "three ranges: count": lambda random: f"SELECT COUNT(*) {_ranges(random)}",
    "three ranges: first 20": lambda random: (
        f"SELECT id, tip {_ranges(random)} ORDER BY tip DESC, id LIMIT 20"
    ),
    "three ranges: every row": lambda random: f"SELECT SUM(LENGTH(note)) {_ranges(random)}",
    "text: common words": _ranked(range(20, 200)),
    "text: rare words": _ranked(range(2_000, VOCABULARY)),
    # What the client and the connection cost, which no search can be quicker than.
    "ten rows, no search": lambda _: "SELECT id, note FROM shop.orders ORDER BY id LIMIT 10",
}


def load(server: Server, rows: int) -> None:
    """Words follow Zipf's law. Orders are created in the order of their ids."""
    random = Random(1)
    weights = list(itertools.accumulate(1 / (rank + 1) for rank in range(VOCABULARY)))
    words = list(map(_word, range(VOCABULARY)))
    phrases = [
        (number + 1, " ".join(random.choices(words, cum_weights=weights, k=PHRASE_WORDS)))
        for number in range(PHRASES)
    ]
    server.query("CREATE DATABASE shop")
    server.query("CREATE TABLE shop.phrases (id INT PRIMARY KEY, words VARCHAR(100))")
    server.query(_ORDERS)
    with server.connect() as connection, connection.cursor() as cursor:
        cursor.executemany("INSERT INTO shop.phrases VALUES (%s, %s)", phrases)
        connection.commit()
    with ThreadPoolExecutor(LOADERS) as loaders:
        list(loaders.map(server.query, (_COPY.format(at, rows) for at in range(0, rows, PHRASES))))
    server.settle()


def measure(server: Server, rounds: int) -> Searching:
    build_seconds = {}
    ranges = f"SEARCH {_RANGES}" if server.name == "Sinter" else _RANGES
    for name, index in {"three ranges": ranges, "text": "FULLTEXT INDEX words (note)"}.items():
        start = time.monotonic()
        server.query(f"ALTER TABLE shop.orders ADD {index}")
        build_seconds[name] = time.monotonic() - start
        progress(f"{index}, {server.name}: {time.monotonic() - start:.1f} s")
    server.query("ANALYZE TABLE shop.orders")
    server.settle()
    milliseconds = {}
    answers: dict[str, list[object]] = {}
    for kind, make in KINDS.items():
        random = Random(2)
        queries = [make(random) for _ in range(QUERIES)]
        _, results = _run(server, queries)
        # The two rank by different formulas.
        answers[kind] = [len(it) if kind.startswith("text") else it for it in results]
        milliseconds[kind] = [_run(server, queries)[0] for _ in range(rounds)]
        progress(f"{kind}, {server.name}: {min(milliseconds[kind]):.2f} ms")
    return Searching(build_seconds, milliseconds, answers)


def require_agreement(results: dict[str, Searching]) -> None:
    first, *others = results.values()
    if any(other.answers != first.answers for other in others):
        raise BenchmarkError("the servers gave different answers")


def measure_following(sysbench: Sysbench, server: Server, seconds: int) -> dict[str, Following]:
    """Under sysbench's writes at their full rate, with a search index on all its columns."""
    sysbench.load(server)
    without = {it: sysbench.measure(server, it, seconds).events_per_second for it in WRITES}
    server.query(f"CREATE SEARCH INDEX finder ON {TABLE} (k, c, pad)")
    server.settle()
    results = {}
    for workload in WRITES:
        with ThreadPoolExecutor(1) as client:
            run, lags = client.submit(sysbench.tally, server, workload, seconds), []
            while not run.done():
                lags.append(_lag(server))
                time.sleep(SAMPLE_SECONDS)
        rate = run.result().events / run.result().seconds
        results[workload] = Following(without[workload], rate, max(lags), lags[-1])
        progress(f"{workload}: {rate:,.0f}/s, lag in ms {lags[:: len(lags) // 10 + 1]}")
        server.settle()
    return results


@contextmanager
def watching_memory(server: Server) -> Iterator[Memory]:
    memory, done = Memory(), threading.Event()

    def watch() -> None:
        while not done.wait(SAMPLE_SECONDS):
            now = server.process.memory_info()
            memory.own_bytes = max(memory.own_bytes, now.rss - now.shared)
            memory.mapped_bytes = max(memory.mapped_bytes, now.shared)

    with ThreadPoolExecutor(1) as watcher:
        watcher.submit(watch)
        try:
            yield memory
        finally:
            done.set()


def _lag(server: Server) -> int:
    columns = "lag_milliseconds FROM information_schema.log_fed_indexes"
    return int(server.query(f"SELECT {columns} WHERE table_schema = 'sbtest'"))


def _run(server: Server, queries: list[str]) -> tuple[float, list[tuple[object, ...]]]:
    """Return the mean time in milliseconds, and the results."""
    results: list[tuple[object, ...]] = []
    with server.connect() as connection, connection.cursor() as cursor:
        connection.autocommit(True)
        start = time.monotonic()
        for query in queries:
            cursor.execute(query)
            results.append(cursor.fetchall())
        return (time.monotonic() - start) * 1e3 / len(queries), results
