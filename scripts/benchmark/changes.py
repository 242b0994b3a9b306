"""Makes schema changes while sysbench writes, and measures both."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .programs import progress
from .server import Server
from .sysbench import DATABASE, TABLE, Run, Sysbench
from .traffic import Period, Trace

# sysbench makes this many rows, and the server copies them, which is quicker.
SEED_ROWS = 50_000
LOADERS = 2
# The load is quicker in its first seconds than it ever is again.
WARM_UP_SECONDS = 15.0
# Before each change the load recovers, and is then measured.
RECOVERY_SECONDS = 1.0
BASELINE_SECONDS = 4.0
# A long job is compared with a longer period, because throughput drifts.
BASELINE_SECONDS_PER_JOB_ROW = 15 / 10_000_000
# A quicker change is judged by this much traffic from its start.
MIN_PERIOD_SECONDS = 1.0
OPEN_TRANSACTION_SECONDS = 4.0
NEXTVAL_SECONDS = 3


@dataclass(frozen=True)
class Change:
    """Clauses of ALTER TABLE. Only `clause` is measured."""

    clause: str
    before: str = ""
    after: str = ""
    meets_open_transaction: bool = False
    is_instant: bool = False

    def baseline_seconds(self, rows: int) -> float:
        return max(BASELINE_SECONDS, 0 if self.is_instant else rows * BASELINE_SECONDS_PER_JOB_ROW)


_INDEX = Change("ADD INDEX added (k)", after="DROP INDEX added")
_COLUMN = Change("ADD added INT NOT NULL DEFAULT 7 AFTER id", after="DROP added", is_instant=True)

# In the order in which they run. None needs another.
CHANGES = {
    "add_column": _COLUMN,
    "drop_column": Change("DROP spare", before="ADD spare INT", is_instant=True),
    "add_column_waiting": replace(_COLUMN, meets_open_transaction=True),
    "index": _INDEX,
    "index_waiting": replace(_INDEX, meets_open_transaction=True),
    "text_index": replace(_INDEX, clause="ADD INDEX added (pad)"),
    "key_to_bigint": Change("MODIFY id BIGINT NOT NULL AUTO_INCREMENT", is_instant=True),
    "narrow": Change("MODIFY c CHAR(119) NOT NULL DEFAULT ''"),
    "convert": Change("MODIFY pad VARBINARY(60) NOT NULL DEFAULT ''"),
    "primary_key": Change("DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC)"),
}


@dataclass(frozen=True)
class Outcome:
    seconds: float
    before: Period
    during: Period

    @property
    def throughput_kept(self) -> float:
        return self.during.commits_per_second / max(self.before.commits_per_second, 1)


def load(sysbench: Sysbench, server: Server) -> float:
    """Make sysbench's table. Return the seconds that its index took, on the idle server."""
    rows, seed = sysbench.rows, min(SEED_ROWS, sysbench.rows)
    replace(sysbench, rows=seed).prepare(server, "--create_secondary=off")
    scattered = f"CRC32(id + {{0}}) % {rows} + 1, c, CONCAT(MD5(id + {{0}}), RIGHT(pad, 27))"
    copy = f"INSERT INTO {TABLE} SELECT id + {{0}}, {scattered} FROM {DATABASE}.seed"
    server.query(f"CREATE TABLE {DATABASE}.seed AS SELECT * FROM {TABLE}")
    copies = (f"{copy} WHERE id <= {rows} - {{0}}".format(at) for at in range(seed, rows, seed))
    with ThreadPoolExecutor(LOADERS) as loaders:
        list(loaders.map(server.query, copies))
    server.settle()
    start, end = _alter(server, "ADD INDEX k_1 (k)")
    sysbench.verify_load(server)
    return end - start


def measure(
    sysbench: Sysbench, server: Server, load: str, names: list[str], rounds: int
) -> dict[str, list[Outcome]]:
    """`load` is one of sysbench's workloads, which runs throughout.

    A change that can be taken back is made `rounds` times, and any other once.
    """
    with TemporaryDirectory() as directory:
        path = Path(directory, "trace")
        with sysbench.traced(server, load, path):
            time.sleep(WARM_UP_SECONDS)
            spans = {
                name: [
                    _make(server, name, sysbench.rows) for _ in range(rounds if change.after else 1)
                ]
                for name, change in CHANGES.items()
                if name in names
            }
        trace = Trace.read(path)
    return {name: [_judge(trace, *span) for span in spans[name]] for name in spans}


def measure_nextval(sysbench: Sysbench, server: Server) -> dict[str, Run]:
    server.query(f"CREATE SEQUENCE {DATABASE}.ids")
    sysbench.measure(server, "point_select", 1)
    return {
        "point_select": sysbench.measure(server, "point_select", NEXTVAL_SECONDS),
        "nextval": sysbench.measure_script(server, "nextval.lua", NEXTVAL_SECONDS),
    }


def _judge(trace: Trace, baseline_start: float, start: float, end: float) -> Outcome:
    return Outcome(
        seconds=end - start,
        before=trace.until(start).between(baseline_start, start),
        during=trace.between(start, max(end, start + MIN_PERIOD_SECONDS)),
    )


def _make(server: Server, name: str, rows: int) -> tuple[float, float, float]:
    """Return when the baseline began, and when the change began and ended."""
    change = CHANGES[name]
    if change.before:
        _alter(server, change.before)
    time.sleep(RECOVERY_SECONDS + change.baseline_seconds(rows))
    with server.connect() as other, ThreadPoolExecutor(1) as admin:
        if change.meets_open_transaction:
            other.query(f"INSERT INTO {TABLE} (id) VALUES (-1)")
        span = admin.submit(_alter, server, change.clause)
        if change.meets_open_transaction:
            time.sleep(OPEN_TRANSACTION_SECONDS)
            other.rollback()
        start, end = span.result()
    progress(f"{name}, {server.name}: {end - start:.3f} s")
    time.sleep(MIN_PERIOD_SECONDS)
    if change.after:
        _alter(server, change.after)
    return start - change.baseline_seconds(rows), start, end


def _alter(server: Server, clause: str) -> tuple[float, float]:
    with server.connect() as connection:
        start = time.time()
        connection.query(f"ALTER TABLE {TABLE} {clause}")
        return start, time.time()
