"""Tables, their indexes and their rows."""

from dataclasses import dataclass

from .constructs import Dice
from .values import COLLATIONS, COLUMN_TYPES, INT, JSON, WORD, ColumnType, Kind

TABLES = 4
ROW_COUNTS = [0, 1, 4, 6, 8, 8, 10, 10, 12, 12, 16]
IDS = range(1, 21)


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    nullable: bool
    collation: str | None = None

    def definition(self) -> str:
        collation = f" COLLATE {self.collation}" if self.collation else ""
        return f"{self.name} {self.type.sql}{collation} {'NULL' if self.nullable else 'NOT NULL'}"

    def value(self, dice: Dice) -> str:
        return "NULL" if self.nullable and dice.chance(0.15) else dice.choice(self.type.values)


@dataclass(frozen=True)
class Table:
    """Each has a unique `id`, and shares the names `k` and `w` with the others."""

    name: str
    columns: list[Column]
    unique_keys: list[str]
    indexes: dict[str, str]

    def create(self, *, with_indexes: bool) -> str:
        indexes = [f"KEY {name} ({parts})" for name, parts in self.indexes.items() if with_indexes]
        columns = [column.definition() for column in self.columns]
        return f"CREATE TABLE {self.name} ({', '.join([*columns, *self.unique_keys, *indexes])})"

    def row(self, dice: Dice, row_id: int) -> str:
        return f"({row_id}, {', '.join(column.value(dice) for column in self.columns[1:])})"


def make_tables(dice: Dice) -> list[Table]:
    return [_table(dice, number) for number in range(TABLES)]


def fill(dice: Dice, table: Table) -> list[str]:
    rows = [table.row(dice, row_id) for row_id in dice.sample(IDS, dice.choice(ROW_COUNTS))]
    return [f"INSERT IGNORE INTO {table.name} VALUES {', '.join(rows)}"] if rows else []


def _table(dice: Dice, number: int) -> Table:
    columns = [
        Column("id", INT, nullable=False),
        Column("k", INT, dice.chance(0.8)),
        Column("w", WORD, dice.chance(0.8)),
    ]
    for letter, column_type in zip("abdefgj", [*dice.sample(COLUMN_TYPES, 6), JSON], strict=True):
        has_own_collation = column_type.kind == Kind.TEXT and dice.chance(0.2)
        collation = dice.choice(COLLATIONS) if has_own_collation else None
        columns.append(Column(f"{letter}{number}", column_type, dice.chance(0.8), collation))
    unique_keys = [dice.choice(["PRIMARY KEY (id)"] * 3 + ["PRIMARY KEY (id DESC)", "UNIQUE (id)"])]
    if dice.chance(0.3):
        unique_keys.append("UNIQUE pair (k, w)")
    indexable = [column for column in columns[1:] if column.type.kind != Kind.JSON]
    indexes = {
        f"i{place}": ", ".join(
            _key_part(dice, column) for column in dice.sample(indexable, dice.randint(1, 3))
        )
        for place in range(dice.randint(0, 5))
    }
    return Table(f"t{number}", columns, unique_keys, indexes)


def _key_part(dice: Dice, column: Column) -> str:
    has_prefix = column.type.is_long or (column.type.kind == Kind.TEXT and dice.chance(0.3))
    return f"{column.name}{'(2)' if has_prefix else ''}{' DESC' if dice.chance(0.2) else ''}"
