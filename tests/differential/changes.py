"""INSERT, REPLACE, UPDATE and DELETE."""

from dataclasses import dataclass

from .constructs import Construct, Dice
from .expressions import Expressions
from .queries import Queries
from .schema import IDS, Column, Table
from .sources import Source
from .values import Kind


@dataclass(frozen=True)
class Change:
    sql: str
    tables: list[str]


class Changes:
    def __init__(self, dice: Dice, tables: list[Table]) -> None:
        self.dice = dice
        self.target, self.other, *rest = dice.sample(tables, len(tables))
        # A subquery may not read a table that its statement changes.
        self.queries = Queries(dice, rest, in_change=True)
        self.table = self.queries.sources.table

    def statement(self) -> Change:
        makers = [self._insert, self._update, self._delete, self._update_join, self._delete_join]
        sql = self.dice.choices(makers, [4, 2, 1, 2, 2])[0]()
        return Change(sql, [self.target.name, self.other.name])

    def _insert(self) -> str:
        dice, target = self.dice, self.target
        verb, construct = dice.choice(
            [
                ("INSERT", Construct.INSERT),
                ("INSERT", Construct.ON_DUPLICATE_KEY_UPDATE),
                ("INSERT IGNORE", Construct.INSERT_IGNORE),
                ("REPLACE", Construct.REPLACE),
            ]
        )
        dice.use(construct)
        updates = construct == Construct.ON_DUPLICATE_KEY_UPDATE
        column = dice.choice(target.columns[1:])
        value = dice.choice([f"VALUES({column.name})", column.value(dice)])
        if dice.chance(0.4):
            rows = self._selected_rows()
        else:
            ids = dice.choices(range(1, 2 * len(IDS)), k=dice.randint(1, 4))
            rows = f"VALUES {', '.join(target.row(dice, row_id) for row_id in ids)}"
            if updates and dice.chance(0.5):
                rows, value = f"{rows} AS new", f"new.{column.name}"
        update = f" ON DUPLICATE KEY UPDATE {column.name} = {value}" if updates else ""
        return f"{verb} INTO {target.name} {rows}{update}"

    def _selected_rows(self) -> str:
        self.dice.use(Construct.INSERT_SELECT)
        source = self.table(self.dice.choice([self.target, self.other]))
        values = [self._value(column, source) for column in self.target.columns[1:]]
        row_id, where = source.ids[0], self.queries.where(source, [], 1)
        first = f"{row_id} + {self.dice.choice([0, 10, 20])}"
        return f"SELECT {first}, {', '.join(values)} FROM {source.sql}{where} ORDER BY {row_id}"

    def _value(self, column: Column, source: Source) -> str:
        """It may not fit the column."""
        if self.dice.chance(0.6):
            return column.value(self.dice)
        return Expressions(self.dice, source.columns).of(column.type.kind, 1)

    def _update(self) -> str:
        dice = self.dice
        dice.use(Construct.UPDATE)
        source = self.table(self.target)
        columns = dice.sample(self.target.columns, dice.randint(1, 3))
        # Which of two errors comes first is not defined, so new keys go with values that fit.
        has_key = any(column in self.target.columns[:3] for column in columns)
        assignments = ", ".join(
            f"{column.name} = {column.value(dice) if has_key else self._value(column, source)}"
            for column in columns
        )
        verb = dice.choice(["UPDATE", "UPDATE", "UPDATE IGNORE"])
        return f"{verb} {source.sql} SET {assignments}{self._in_order(source)}"

    def _delete(self) -> str:
        self.dice.use(Construct.DELETE)
        source = self.table(self.target, may_hint=False)
        return f"DELETE FROM {source.sql}{self._in_order(source)}"

    def _in_order(self, source: Source) -> str:
        order = self.dice.choice(["id", "id DESC", "k, id"])
        limit = self.dice.choice(["", "", " LIMIT 3"])
        return f"{self.queries.where(source, [], 1)} ORDER BY {order}{limit}"

    def _update_join(self) -> str:
        """Each row has at most one partner, or else gets the same value from all of them."""
        dice = self.dice
        dice.use(Construct.MULTI_TABLE_UPDATE)
        ours, theirs = self.table(self.target), self.table(self.other)
        assignments = [self._constant_assignment(self.target, ours)]
        if dice.chance(0.5):
            assignments.append(self._constant_assignment(self.other, theirs))
            link = self.queries.sources.link(ours.columns, theirs.columns)
        else:
            link = f"{ours.columns[1].sql} = {theirs.ids[0]}"
            if len(self.target.unique_keys) == 1:
                word = Expressions(dice, theirs.columns).column([Kind.WORD])
                assignments.append(f"{ours.columns[2].sql} = COALESCE({word.sql}, 'ant')")
        tables, where = self._join(ours, theirs, link)
        return f"UPDATE {tables} SET {', '.join(assignments)}{where}"

    def _constant_assignment(self, table: Table, source: Source) -> str:
        place = self.dice.randrange(3, len(table.columns))
        return f"{source.columns[place].sql} = {table.columns[place].value(self.dice)}"

    def _delete_join(self) -> str:
        dice = self.dice
        dice.use(Construct.MULTI_TABLE_DELETE)
        ours, theirs = self.table(self.target), self.table(self.other)
        link = self.queries.sources.link(ours.columns, theirs.columns)
        tables, where = self._join(ours, theirs, link)
        chosen = dice.choice([[ours], [theirs], [ours, theirs]])
        aliases = ", ".join(source.ids[0].removesuffix(".id") for source in chosen)
        form = dice.choice([f"{aliases} FROM", f"FROM {aliases} USING"])
        return f"DELETE {form} {tables}{where}"

    def _join(self, ours: Source, theirs: Source, link: str) -> tuple[str, str]:
        sql = f"{ours.sql} {self.dice.choice(['JOIN', 'LEFT JOIN'])} {theirs.sql} ON ({link})"
        return sql, self.queries.where(Source(sql, ours.columns + theirs.columns), [], 1)
