"""Change capture with python-mysql-replication: by file position, by GTID, and resuming."""

import os
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

import changes
from common import HOST, PORT, check, run, scratch_database
from pymysqlreplication import BinLogStreamReader
from pymysqlreplication.event import QueryEvent, XidEvent
from pymysqlreplication.row_event import DeleteRowsEvent, UpdateRowsEvent, WriteRowsEvent

OPEN = {
    "id": 1,
    "city": "Zürich",
    "fare": Decimal("12.50"),
    "state": "open",
    "at": datetime(2024, 2, 29, 12, 0, 0, 123456),
    "extra": {b"seats": 2},
}
HUGE = {
    "id": 2**64 - 1,
    "city": None,
    "fare": Decimal("-0.01"),
    "state": None,
    "at": None,
    "extra": None,
}
DONE = {**OPEN, "state": "done"}
ALTERED = {name: value for name, value in DONE.items() if name != "at"}
OSLO = {"id": 2, "city": "Oslo", "tip": 5, "fare": None, "state": None, "extra": None}
WANT = [
    "CREATE TABLE",
    ("insert", OPEN),
    ("insert", HUGE),
    "commit",
    ("update", OPEN, DONE),
    ("delete", HUGE),
    "commit",
    "ALTER TABLE",
    "CREATE INDEX",
    ("update", {**ALTERED, "tip": 5}, {**ALTERED, "tip": 6}),
    "commit",
    ("insert", OSLO),
    "commit",
]
KINDS = {WriteRowsEvent: "insert", UpdateRowsEvent: "update", DeleteRowsEvent: "delete"}


def read(database: str, **start: object) -> tuple[list[object], list[tuple[str, int]]]:
    """The database's changes up to the end of the log, and the position after each commit."""
    stream = BinLogStreamReader(
        {"host": HOST, "port": PORT, "user": "root"},
        server_id=os.getpid() + 100,
        only_schemas=[database],
        enable_logging=False,
        **start,
    )
    seen: list[object] = []
    commits = []
    for event in stream:
        if type(event) in KINDS:
            seen += [
                (
                    KINDS[type(event)],
                    *(row[k] for k in ("values", "before_values", "after_values") if k in row),
                )
                for row in event.rows
            ]
        elif (
            isinstance(event, QueryEvent)
            and event.schema == database.encode()
            and event.query != "BEGIN"
        ):
            seen.append(" ".join(event.query.split()[:2]))
        elif isinstance(event, XidEvent) and seen and isinstance(seen[-1], tuple):
            seen.append("commit")
            commits.append((stream.log_file, stream.log_pos))
    stream.close()
    return seen, commits


def compare(label: str, got: Sequence[object], want: Sequence[object]) -> None:
    for i, (a, b) in enumerate(zip(got, want, strict=False)):
        check(f"{label}, event {i}", a, b)
    check(f"{label}, number of events", len(got), len(want))


def main() -> None:
    with scratch_database("stream") as database:
        file, offset, gtids = changes.position()
        changes.apply(database)
        seen, commits = read(database, log_file=file, log_pos=offset, resume_stream=True)
        compare("by position", seen, WANT)
        compare("by GTID", read(database, auto_position=gtids)[0], WANT)
        file, offset = commits[0]
        compare(
            "resumed",
            read(database, log_file=file, log_pos=offset, resume_stream=True)[0],
            WANT[4:],
        )


run(main)
