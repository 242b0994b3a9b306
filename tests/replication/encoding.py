"""The same statements give the same table maps and rows as in MySQL's own log, byte for byte."""

from collections.abc import Iterator

from .columns import TYPES
from .servers import Database, Rig, check

TABLE_MAP, ROW_EVENTS = 19, (30, 31, 32)
# The header, and then the table's id and the flags, which are each server's own.
SKIPPED_BYTES, CHECKSUM_BYTES = 19 + 6 + 2, 4


def events(file: bytes) -> Iterator[bytes]:
    start = 4
    while start < len(file):
        size = int.from_bytes(file[start + 9 : start + 13], "little")
        yield file[start : start + size]
        start += size


def _statements() -> Iterator[str]:
    for number, (column_type, values) in enumerate(TYPES.items()):
        yield f"CREATE TABLE t{number} (c {column_type})"
        yield from (f"INSERT INTO t{number} VALUES ({value})" for value in [*values, "NULL"])
    columns = ", ".join(f"c{number} {it}" for number, it in enumerate(TYPES))
    yield f"CREATE TABLE wide (id INT PRIMARY KEY, {columns})"
    yield "INSERT INTO wide (id) VALUES (1), (2)"
    yield "UPDATE wide SET c0 = 1, c3 = id"
    yield "DELETE FROM wide"
    yield """CREATE TABLE keyed (a INT UNSIGNED INVISIBLE, b VARCHAR(9), c INT AS (a + 1),
        d TEXT CHARACTER SET latin1, PRIMARY KEY (b(3), a), KEY ((a * 2)))"""
    yield "INSERT INTO keyed (a, b) VALUES (1, 'x')"
    yield "CREATE TABLE zeros (d DATE NOT NULL UNIQUE, t TIMESTAMP(2), m DATETIME, e ENUM('a'))"
    yield "INSERT IGNORE INTO zeros VALUES (0, 0, '2024-00-00 01:02:03', 'other')"


def _logged_rows(server: Database, rig: Rig) -> list[str]:
    client = server.client("SET sql_mode = ''", "CREATE DATABASE d CHARACTER SET utf8mb4", "USE d")
    client.run(*_statements())
    name, directory = client.value("SHOW BINARY LOG STATUS"), rig.directory()
    fetch = ["--read-from-remote-server", "--raw", f"--result-file={directory}/"]
    server.tool("mysqlbinlog", *fetch, name)
    wanted = (
        it for it in events((directory / name).read_bytes()) if it[4] in (TABLE_MAP, *ROW_EVENTS)
    )
    return [f"{it[4]}: {it[SKIPPED_BYTES:-CHECKSUM_BYTES].hex(' ')}" for it in wanted]


def matches_mysql(rig: Rig) -> None:
    got, want = _logged_rows(rig.sinter()[0], rig), _logged_rows(rig.mysql(), rig)
    differences = [pair for pair in zip(got, want, strict=True) if pair[0] != pair[1]]
    for own, theirs in differences:
        print(f"Sinter {own:.400}\nMySQL  {theirs:.400}")
    check("events that differ", len(differences), 0)
    check("some were compared", len(got) > len(TYPES), True)
