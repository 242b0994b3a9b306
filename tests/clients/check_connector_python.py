"""Sensor readings on Connector/Python: prepared statements and a pool."""

import warnings
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import mysql.connector
from common import HOST, PORT, check, raised, run, scratch_database
from mysql.connector.pooling import MySQLConnectionPool

TABLE = """CREATE TABLE readings (id INT AUTO_INCREMENT PRIMARY KEY, sensor VARCHAR(20) NOT NULL,
    day DATE, taken DATETIME(6), level DECIMAL(9,3), total BIGINT, frame BLOB,
    UNIQUE KEY (sensor, taken))"""
COLUMNS = "sensor, day, taken, level, total, frame"
ADD = f"INSERT INTO readings ({COLUMNS}) VALUES (%s, %s, %s, %s, %s, %s)"
READINGS = [
    (
        "tank 🌡",
        date(2024, 2, 29),
        datetime(2024, 2, 29, 23, 59, second, 999_999),
        Decimal("-1.125") * second,
        -(2**63) + second,
        bytes([255, 0, second]),
    )
    for second in range(20)
]


def fetch(cursor: Any, sql: str, *arguments: object) -> Any:
    cursor.execute(sql, arguments)
    return cursor.fetchall()


def prepared_statements(connection: Any) -> None:
    cursor = connection.cursor(prepared=True)
    cursor.execute(TABLE)
    cursor.executemany(ADD, READINGS)
    check("last id", cursor.lastrowid, len(READINGS))
    cursor.execute(ADD, ("empty", None, None, None, None, None))
    connection.commit()
    page = f"SELECT {COLUMNS} FROM readings WHERE sensor = %s ORDER BY taken LIMIT %s OFFSET %s"
    for start in (0, 15):
        check("a page", fetch(cursor, page, "TANK 🌡", 5, start), READINGS[start : start + 5])
    check("nulls", fetch(cursor, page, "empty", 1, 0), [("empty", *[None] * 5)])
    connection.cursor().execute("ALTER TABLE readings MODIFY level DECIMAL(12,4)")
    check("after a schema change", str(fetch(cursor, page, "tank 🌡", 1, 1)[0][3]), "-1.1250")
    duplicate = raised(mysql.connector.IntegrityError, cursor.execute, ADD, READINGS[0])
    check("duplicate", (duplicate.errno, duplicate.sqlstate), (1062, "23000"))
    cursor.execute("UPDATE readings SET total = %s WHERE level > %s", (0, Decimal(-3)))
    check("changed rows", cursor.rowcount, 3)
    cursor.close()
    connection.rollback()


def session_features(connection: Any) -> None:
    connection.get_warnings = True
    cursor = connection.cursor(dictionary=True)
    with warnings.catch_warnings(action="ignore"):
        check("by name", fetch(cursor, "SELECT '7 litres' + 0 AS level"), [{"level": 7.0}])
    check("warnings", [code for _, code, _ in cursor.warnings], [1292])
    connection.rollback()
    connection.start_transaction(consistent_snapshot=True, readonly=True)
    refusal = raised(mysql.connector.Error, cursor.execute, "DELETE FROM readings")
    check("read-only transaction", (refusal.errno, connection.in_transaction), (1792, True))
    connection.rollback()


def pool_reset(pool: MySQLConnectionPool) -> None:
    """The pool has one connection, and resets it each time that it comes back."""
    with pool.get_connection() as connection:
        first_id, cursor = connection.connection_id, connection.cursor()
        fetch(cursor, "SELECT GET_LOCK(DATABASE(), 0)")
        for sql in (
            "SET @left = 1, time_zone = '+05:00', sql_mode = ''",
            "CREATE TEMPORARY TABLE scraps (n INT)",
            "PREPARE leftover FROM 'SELECT 1'",
            "DELETE FROM readings",
        ):
            cursor.execute(sql)
    with pool.get_connection() as connection:
        cursor = connection.cursor()
        check("the same connection", connection.connection_id, first_id)
        state = """SELECT @left, @@time_zone, @@sql_mode = @@global.sql_mode,
            IS_FREE_LOCK(DATABASE()), COUNT(*) FROM readings"""
        check("a fresh session", fetch(cursor, state), [(None, "SYSTEM", 1, 1, 21)])
        for sql, code in (("SELECT * FROM scraps", 1146), ("EXECUTE leftover", 1243)):
            check(sql, raised(mysql.connector.Error, cursor.execute, sql).errno, code)


def main() -> None:
    with scratch_database("connector") as database:
        # The driver's C extension now and then corrupts its own heap, against MySQL too.
        server: dict[str, Any] = {"host": HOST, "port": PORT, "user": "root", "use_pure": True}
        with mysql.connector.connect(database=database, **server) as connection:
            prepared_statements(connection)
            session_features(connection)
        pool_reset(MySQLConnectionPool(pool_size=1, database=database, **server))


run(main)
