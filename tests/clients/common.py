"""Shared by the client checks. The server is on 127.0.0.1, at the port in SINTER_PORT."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pymysql

if TYPE_CHECKING:
    Connection = pymysql.Connection[pymysql.cursors.Cursor]
else:
    Connection = pymysql.Connection

HOST, PORT = "127.0.0.1", int(os.environ["SINTER_PORT"])
HANG_SECONDS = 120


def check(label: str, got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"{label}: got {got!r:.300}, want {want!r:.300}")


def connect(database: str | None = None, *, autocommit: bool = True) -> Connection:
    return pymysql.connect(
        host=HOST, port=PORT, user="root", database=database, autocommit=autocommit
    )


def query(
    connection: Connection, sql: str, arguments: Sequence[object] | None = None
) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, arguments)
        return list(cursor.fetchall())


def error_code(connection: Connection, sql: str) -> int:
    try:
        query(connection, sql)
    except pymysql.MySQLError as error:
        return int(error.args[0])
    raise AssertionError(f"no error from {sql}")


@contextmanager
def scratch_database(name: str) -> Iterator[str]:
    database = f"check_{name}_{os.getpid()}"
    with connect() as connection:
        query(connection, f"CREATE DATABASE {database} CHARACTER SET utf8mb4")
        try:
            yield database
        finally:
            query(connection, f"DROP DATABASE {database}")


def run(main: Callable[[], None]) -> None:
    signal.alarm(HANG_SECONDS)
    main()
    print(f"{Path(sys.argv[0]).stem}: passed")
