"""The changes that the checks of the binary log follow: rows before and after schema changes."""

from common import connect, query

STATEMENTS = [
    """CREATE TABLE orders (id BIGINT UNSIGNED PRIMARY KEY, city VARCHAR(32), fare DECIMAL(8,2),
       state ENUM('open','done'), at DATETIME(6), extra JSON, KEY by_city (city))""",
    """INSERT INTO orders VALUES
       (1, 'Zürich', 12.5, 'open', '2024-02-29 12:00:00.123456', '{"seats": 2}'),
       (18446744073709551615, NULL, -0.01, NULL, NULL, NULL)""",
    "BEGIN",
    "UPDATE orders SET state = 'done' WHERE id = 1",
    "DELETE FROM orders WHERE id > 1",
    "COMMIT",
    "BEGIN",
    "INSERT INTO orders (id, city) VALUES (99, 'never')",
    "ROLLBACK",
    "ALTER TABLE orders ADD COLUMN tip INT NOT NULL DEFAULT 5 AFTER city, DROP COLUMN at",
    "CREATE INDEX by_tip ON orders (tip)",
    "UPDATE orders SET tip = tip + 1 WHERE id = 1",
    "INSERT INTO orders (id, city) VALUES (2, 'Oslo')",
]


def position() -> tuple[str, int, str]:
    """The file, the offset and the executed GTIDs at the end of the log."""
    with connect() as connection:
        file, offset, _, _, gtids = query(connection, "SHOW BINARY LOG STATUS")[0]
    return file, offset, gtids.replace("\n", "")


def apply(database: str) -> None:
    with connect(database) as connection:
        for sql in STATEMENTS:
            query(connection, sql)
