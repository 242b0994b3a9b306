"""Shared by the client checks. The server is on 127.0.0.1, at the port in SINTER_PORT."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pymysql

if TYPE_CHECKING:
    Connection = pymysql.Connection[pymysql.cursors.Cursor]
else:
    Connection = pymysql.Connection

HOST, PORT = "127.0.0.1", int(os.environ["SINTER_PORT"])
HANG_SECONDS = 300

Failure = TypeVar("Failure", bound=Exception)


def check(label: str, got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"{label}: got {got!r:.300}, want {want!r:.300}")


def shows(output: str, *patterns: str) -> None:
    check(f"missing from {output}", [p for p in patterns if not re.search(p, output)], [])


def raised(kind: type[Failure], action: Callable[..., object], *arguments: object) -> Failure:
    try:
        action(*arguments)
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__} from {action} with {arguments}")


def connect(
    database: str | None = None, *, autocommit: bool = True, port: int = PORT
) -> Connection:
    return pymysql.connect(
        host=HOST, port=port, user="root", database=database, autocommit=autocommit
    )


def query(
    connection: Connection, sql: str, arguments: Sequence[object] | None = None
) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, arguments)
        return list(cursor.fetchall())


def error_code(connection: Connection, sql: str) -> int:
    return int(raised(pymysql.MySQLError, query, connection, sql).args[0])


def command(program: str, *arguments: str, port: int = PORT) -> list[str]:
    """The command line for one of MySQL's own programs."""
    connection = ["--no-defaults", f"-h{HOST}", f"-P{port}", "-uroot"]
    options = {
        "mysqlbinlog": [],
        # With GTIDs, a dump cannot be restored where it was made.
        "mysqldump": ["--default-character-set=utf8mb4", "--set-gtid-purged=OFF"],
    }.get(program, ["--default-character-set=utf8mb4"])
    return [program, *connection, *options, *arguments]


def tool(program: str, *arguments: str, script: bytes = b"", port: int = PORT) -> bytes:
    """Return the output of one of MySQL's own programs, which must have no complaint."""
    line = command(program, *arguments, port=port)
    done = subprocess.run(line, input=script, capture_output=True, check=False)
    check(f"status and complaints of {line}", (done.returncode, done.stderr), (0, b""))
    return done.stdout


@contextmanager
def scratch_database(name: str, *, port: int = PORT) -> Iterator[str]:
    database = f"check_{name}_{os.getpid()}"
    with connect(port=port) as connection:
        query(connection, f"CREATE DATABASE {database} CHARACTER SET utf8mb4")
        try:
            yield database
        finally:
            query(connection, f"DROP DATABASE IF EXISTS {database}")


def run(main: Callable[[], None]) -> None:
    signal.alarm(HANG_SECONDS)
    main()
    print(f"{Path(sys.argv[0]).stem}: passed")
