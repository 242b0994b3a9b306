"""Ride orders on PyMySQL: plain SQL, paging, upserts, transactions, error codes."""

from decimal import Decimal

from common import Connection, check, connect, error_code, query, run, scratch_database

TABLE = """CREATE TABLE orders (
    id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY, ref VARCHAR(16) NOT NULL,
    rider_id BIGINT NOT NULL, driver_id BIGINT, city VARCHAR(32) NOT NULL,
    fare DECIMAL(8,2) NOT NULL, state ENUM('open','taken','done') NOT NULL DEFAULT 'open',
    updated DATETIME(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
    UNIQUE KEY uq_ref (ref), KEY by_rider (rider_id, id), KEY by_city (city, state))"""
ADD = "INSERT INTO orders (ref, rider_id, city, fare) VALUES (%s, %s, %s, %s)"


def reads(connection: Connection) -> None:
    cursor = connection.cursor()
    cursor.execute(TABLE)
    cursor.execute(ADD, ("first", 7, "Zürich", "12.50"))
    first = cursor.lastrowid
    check("LAST_INSERT_ID", query(connection, "SELECT LAST_INSERT_ID()"), [(first,)])
    check(
        "own write through an index",
        query(connection, "SELECT id, fare, state FROM orders WHERE rider_id = 7"),
        [(first, Decimal("12.50"), "open")],
    )
    check(
        "default collation",
        query(connection, "SELECT ref FROM orders WHERE city = 'ZURICH'"),
        [("first",)],
    )
    check(
        "bulk insert", cursor.executemany(ADD, [(f"r{i}", i % 3, "Oslo", i) for i in range(60)]), 60
    )
    page = query(
        connection, "SELECT id, ref FROM orders WHERE rider_id = 1 ORDER BY id DESC LIMIT 2"
    )
    page += query(
        connection,
        "SELECT id, ref FROM orders WHERE rider_id = 1 AND id < %s ORDER BY id DESC LIMIT 2",
        page[-1][:1],
    )
    check("keyset paging", [ref for _, ref in page], ["r58", "r55", "r52", "r49"])
    check(
        "totals",
        query(
            connection, "SELECT city, COUNT(*), SUM(fare) FROM orders GROUP BY city ORDER BY city"
        ),
        [("Oslo", 60, Decimal("1770.00")), ("Zürich", 1, Decimal("12.50"))],
    )


def changes(connection: Connection) -> None:
    cursor = connection.cursor()
    [(first,)] = query(connection, "SELECT id FROM orders WHERE ref = 'first'")
    before = query(connection, "SELECT updated FROM orders WHERE id = %s", (first,))
    take = "UPDATE orders SET state = 'taken', driver_id = %s WHERE id = %s AND state = 'open'"
    check("one driver wins", [cursor.execute(take, (driver, first)) for driver in (1, 2)], [1, 0])
    check(
        "ON UPDATE",
        query(connection, "SELECT updated FROM orders WHERE id = %s", (first,)) > before,
        True,
    )
    check(
        "unchanged row counts 0",
        cursor.execute("UPDATE orders SET driver_id = 1 WHERE id = %s", (first,)),
        0,
    )
    upsert = ADD + " AS new ON DUPLICATE KEY UPDATE fare = new.fare"
    check(
        "upsert counts",
        [cursor.execute(upsert, ("u", 9, "Oslo", fare)) for fare in (1, 2, 2)],
        [1, 2, 0],
    )
    check(
        "bounded delete",
        cursor.execute("DELETE FROM orders WHERE rider_id = 2 ORDER BY id LIMIT 5"),
        5,
    )


def errors(connection: Connection) -> None:
    for code, sql in [
        (1062, ADD % ("'FIRST'", 1, "'x'", 1)),
        (1048, ADD % ("'n'", "NULL", "'x'", 1)),
        (1406, ADD % ("'" + "x" * 17 + "'", 1, "'x'", 1)),
        (1264, ADD % ("'n'", 1, "'x'", 10**7)),
        (1062, ADD % ("'half'", 1, "'x'", 1) + ", ('first', 1, 'x', 1)"),
        (1364, "INSERT INTO orders (ref) VALUES ('n')"),
        (1146, "SELECT * FROM nope"),
        (1054, "SELECT nope FROM orders"),
        (1064, "SELEC 1"),
        (1050, "CREATE TABLE orders (id INT PRIMARY KEY)"),
    ]:
        check(sql, error_code(connection, sql), code)
    check(
        "a failed statement leaves nothing",
        query(connection, "SELECT id FROM orders WHERE ref = 'half'"),
        [],
    )


def transactions(connection: Connection, other: Connection) -> None:
    query(connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    find = "SELECT fare FROM orders WHERE ref = 't'"
    query(connection, ADD, ("t", 5, "Oslo", 3))
    check("only the writer sees it", (query(connection, find), query(other, find)), ([(3,)], []))
    connection.rollback()
    check("rolled back", query(connection, find), [])
    query(connection, ADD, ("t", 5, "Oslo", 4))
    connection.commit()
    check("snapshot starts", query(connection, find), [(4,)])
    query(other, "UPDATE orders SET fare = 5 WHERE ref = 't'")
    check("repeatable read", query(connection, find), [(4,)])
    check("a locking read sees the latest", query(connection, find + " FOR UPDATE"), [(5,)])
    query(other, "SET SESSION innodb_lock_wait_timeout = 1")
    check("lock wait", error_code(other, "DELETE FROM orders WHERE ref = 't'"), 1205)
    connection.rollback()


def main() -> None:
    with (
        scratch_database("pymysql") as database,
        connect(database) as connection,
        connect(database, autocommit=False) as manual,
    ):
        reads(connection)
        changes(connection)
        errors(connection)
        transactions(manual, connection)


run(main)
