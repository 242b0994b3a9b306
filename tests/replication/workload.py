"""Random writes and schema changes. Many are refused, which is as good a test as any."""

import threading
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from random import Random

import pymysql

from .columns import TYPES
from .servers import Client, Database, eventually

TABLES = ["keyed", "keyless", "parent", "child", "spare"]
INTERNAL_ERRORS = (1815, 1030)
CONNECTION_ERRORS = (0, 2003, 2006, 2013)
IDS = 40
_COLUMNS = (
    "SELECT column_name, column_comment FROM information_schema.columns "
    "WHERE table_schema = 'd' AND table_name = '{}' AND generation_expression = ''"
)


class Workload:
    """A column's comment is the place of its type in TYPES, which tells what values suit it."""

    def __init__(self, nodes: list[Database], seed: int) -> None:
        self.nodes, self.random = nodes, Random(seed)
        self.done: Counter[str] = Counter()
        self.recent: deque[str] = deque(maxlen=6)
        self._names = iter(range(1_000_000))
        places = list(range(len(TYPES)))
        self.random.shuffle(places)
        keyed, keyless, rest = (", ".join(map(self._column, places[at::3])) for at in range(3))
        self.nodes[0].client(
            "SET GLOBAL max_binlog_size = 200000",
            "CREATE DATABASE d",
            "USE d",
            "CREATE SEQUENCE ids",
            f"CREATE TABLE keyed (id INT PRIMARY KEY, n INT UNIQUE, {keyed})",
            f"CREATE TABLE keyless (id INT, n INT, {keyless})",
            f"CREATE TABLE parent (id INT PRIMARY KEY, n INT, {rest})",
            "CREATE TABLE child (id INT PRIMARY KEY, n INT, "
            "FOREIGN KEY (n) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE)",
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        stop, before = threading.Event(), self.done["write"]
        with ThreadPoolExecutor() as threads:
            seeds = [self.random.random() for _ in range(2)]
            writers = [threads.submit(self._write_until, stop, Random(seed)) for seed in seeds]
            try:
                eventually(
                    "some writes", lambda: self.done["write"] > before + 20 or writers[0].done()
                )
                yield
            finally:
                stop.set()
            for writer in writers:
                writer.result()

    def change_schema(self) -> None:
        client = self._client(self.random)
        if self.random.random() < 0.4:
            latest = client.texts("SHOW SCHEMA CHANGES WHERE undoable_until IS NOT NULL LIMIT 3")
            kind, sql = "undo", f"UNDO SCHEMA CHANGE {self.random.choice(latest)[0]}"
        else:
            kind, sql = "change", self._change(client)
        if self._attempt(client, sql, kind):
            self.recent.append(sql)

    def kill_a_node(self) -> None:
        """In the middle of a schema change, as often as not."""
        node = self.random.choice(self.nodes)
        with ThreadPoolExecutor() as threads:
            timer = threading.Timer(self.random.random() / 10, node.kill)
            timer.start()
            threads.submit(self._change_until_killed, timer).result()
            timer.join()
        node.start()
        self.done["kill"] += 1

    def _change_until_killed(self, timer: threading.Timer) -> None:
        with suppress(pymysql.MySQLError):
            while timer.is_alive():
                self.change_schema()

    def _client(self, random: Random) -> Client:
        mode = random.choice(["DEFAULT", "DEFAULT", "''"])
        return random.choice(self.nodes).client("USE d", f"SET sql_mode = {mode}")

    def _attempt(self, client: Client, sql: str, kind: str) -> bool:
        try:
            client.run(sql)
        except pymysql.MySQLError as error:
            if error.args[0] in CONNECTION_ERRORS:
                raise
            if error.args[0] in INTERNAL_ERRORS:
                raise AssertionError(sql) from error
            self.done[f"{kind} refused with {error.args[0]}"] += kind != "write"
            return False
        self.done[kind] += 1
        return True

    def _column(self, place: int | None = None, name: str = "") -> str:
        place = self.random.randrange(len(TYPES)) if place is None else place
        return f"{name or f'c{next(self._names)}'} {list(TYPES)[place]} COMMENT '{place}'"

    def _change(self, client: Client) -> str:
        choose, table = self.random.choice, self.random.choice(TABLES)
        other = choose(TABLES)
        if not client.rows(_COLUMNS.format(table)) and self.random.random() < 0.7:
            columns = ", ".join(self._column() for _ in range(4))
            return f"CREATE TABLE {table} (id INT {choose(['', 'PRIMARY KEY'])}, n INT, {columns})"
        if self.random.random() < 0.2:
            return choose([
                f"TRUNCATE {table}",
                "DROP TABLE spare",
                f"DROP TABLE {table}",
                f"CREATE TABLE {choose([table, 'spare'])} SELECT * FROM {other}",
                f"CREATE TABLE {table} LIKE {other}",
                f"RENAME TABLE {table} TO aside, {other} TO {table}, aside TO {other}",
                "FLUSH BINARY LOGS",
            ])  # fmt: skip
        clauses = [self._clause(client, table) for _ in range(choose([1, 1, 2, 3]))]
        # This keeps the statement from being logged as it is written.
        clauses += choose([[], ["ALGORITHM = DEFAULT"]])
        return f"ALTER TABLE {table} {', '.join(clauses)}"

    def _clause(self, client: Client, table: str) -> str:
        choose, number = self.random.choice, next(self._names)
        columns = client.texts(_COLUMNS.format(table))
        name, place = choose([it for it in columns if it[1]] or [("missing", "0")])
        indexes = client.texts(
            f"SELECT index_name FROM information_schema.statistics WHERE table_name = '{table}'"
        )
        position = choose(["", "FIRST", f"AFTER {name}", "AFTER id"])
        new_place = self.random.randrange(len(TYPES))
        default = choose(list(TYPES.values())[new_place])
        return choose([
            f"ADD {self._column()} {position}",
            f"ADD {self._column(new_place)} NOT NULL DEFAULT ({default})",
            f"ADD c{number} TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6)",
            f"ADD c{number} CHAR(36) DEFAULT (UUID()) UNIQUE",
            f"ADD own{number} BIGINT DEFAULT (NEXTVAL(ids))",
            f"ADD c{number} BIGINT AS (n + 1) {choose(['STORED', 'VIRTUAL'])}",
            f"ADD c{number} SERIAL",
            f"DROP {name}",
            f"DROP {choose(columns or [(name,)])[0]}",
            f"MODIFY {self._column(name=name)}",
            f"MODIFY {self._column(list(TYPES).index('LONGTEXT'), name)}",
            f"MODIFY {self._column(int(place), name)} {choose(['NULL', 'NOT NULL'])} {position}",
            f"MODIFY id {choose(['BIGINT', 'SMALLINT', 'VARCHAR(20)'])} NOT NULL",
            f"RENAME COLUMN {name} TO c{number}",
            f"ADD {choose(['INDEX', 'UNIQUE'])} i{number} ({choose([name, 'n', f'{name}(2)'])})",
            f"ADD {choose(['FULLTEXT KEY i', 'SEARCH KEY own'])}{number} ({name})",
            f"ADD KEY own{number} ({choose([name, 'n'])}) ASYNC",
            f"DROP INDEX `{choose(indexes or [('missing',)])[0]}`",
            choose(["ADD PRIMARY KEY (id)", "DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC)"]),
            f"ADD CONSTRAINT k{number} CHECK (n < {1000 + number})",
            f"ADD FOREIGN KEY (n) REFERENCES {choose(TABLES)} (id) ON DELETE SET NULL",
            f"DROP FOREIGN KEY {table}_ibfk_1",
            f"RENAME TO {choose(TABLES)}",
            f"CONVERT TO CHARACTER SET {choose(['latin1', 'utf8mb4'])}",
            f"COMMENT = 'it''s {number}'",
        ])  # fmt: skip

    def _write_until(self, stop: threading.Event, random: Random) -> None:
        while not stop.is_set():
            # Its node may be down.
            with suppress(pymysql.MySQLError):
                client = self._client(random)
                for _ in range(10):
                    writes = [self._write(client, random) for _ in range(random.choice([1, 1, 4]))]
                    client.run("BEGIN")
                    for sql in writes:
                        self._attempt(client, sql, "write")
                    client.run(random.choice(["COMMIT"] * 9 + ["ROLLBACK"]))
                    if stop.wait(0.005):
                        return

    def _write(self, client: Client, random: Random) -> str:
        table, values = random.choice(TABLES), list(TYPES.values())
        columns = [it for it in client.texts(_COLUMNS.format(table)) if it[1]]
        chosen = random.sample(columns, min(len(columns), random.choice([0, 3, 30])))
        assignments = [f"n = {random.randrange(IDS)}"]
        assignments += [f"{name} = {random.choice(values[int(place)])}" for name, place in chosen]
        changes, key = ", ".join(assignments), random.randrange(IDS)
        return random.choice([
            f"INSERT IGNORE INTO {table} SET id = {key}, {changes}",
            f"INSERT INTO {table} SET id = {key}, {changes} ON DUPLICATE KEY UPDATE n = n + 1",
            f"REPLACE INTO {table} SET id = {key}, {changes}",
            f"UPDATE {table} SET {changes} WHERE id = {key}",
            f"UPDATE IGNORE {table} SET id = id + 1, n = n + 1 WHERE id % 7 = {key % 7}",
            f"DELETE FROM {table} WHERE id = {key}",
        ])  # fmt: skip
