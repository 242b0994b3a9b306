"""A connection to either server, and what it answers."""

from dataclasses import dataclass, field

import pymysql

from .scenario import Statement

HANG_SECONDS = 120
SHOWN_ROWS = 4

Row = tuple[bytes | None, ...]


@dataclass(frozen=True)
class Answer:
    error: int | None = None
    message: str = field(default="", compare=False)
    affected: int = 0
    names: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()

    def beside(self, other: "Answer") -> str:
        """What sets it apart from `other`."""
        if self.error:
            return f"error {self.error}: {self.message}"
        if self.names != other.names and not other.error:
            return f"columns {self.names}"
        own = [row for row in self.rows if self.rows.count(row) > other.rows.count(row)]
        shown = own or [
            row for row, twin in zip(self.rows, other.rows, strict=False) if row != twin
        ]
        return f"{self.affected} affected, {len(self.rows)} rows, with {shown[:SHOWN_ROWS]}"


class Server:
    def __init__(self, port: int) -> None:
        self._connection = pymysql.connect(
            host="127.0.0.1", port=port, user="root", autocommit=True, ssl_disabled=True,
            collation="utf8mb4_0900_ai_ci", use_unicode=False, conv={}, read_timeout=HANG_SECONDS,
        )  # fmt: skip
        self._cursor = self._connection.cursor()

    def close(self) -> None:
        self._connection.close()

    def execute(self, sql: str) -> Answer:
        try:
            affected = self._cursor.execute(sql)
        except pymysql.MySQLError as error:
            if not self._connection.open:
                raise ConnectionError(f"lost port {self._connection.port} at: {sql}") from error
            return Answer(error=error.args[0], message=error.args[1])
        if not self._cursor.description:
            return Answer(affected=affected)
        names = tuple(column[0] for column in self._cursor.description)
        return Answer(names=names, rows=tuple(self._cursor.fetchall()))

    def answer(self, statement: Statement) -> Answer:
        if not statement.tables:
            answer = self.execute(statement.sql)
            if statement.is_ordered or answer.error:
                return answer
            return Answer(names=answer.names, rows=tuple(sorted(answer.rows, key=repr)))
        self.execute("BEGIN")
        answer = self.execute(statement.sql)
        contents = [self.execute(f"SELECT * FROM {name} ORDER BY id") for name in statement.tables]
        self.execute("ROLLBACK")
        rows = tuple(row for table in contents for row in table.rows)
        return Answer(answer.error, answer.message, answer.affected, rows=rows)
