"""Everything that one seed generates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .changes import Changes
from .constructs import Construct, Dice
from .queries import Queries
from .schema import fill, make_tables
from .values import COLLATIONS

VIEWS = 2
SHARE_OF_CHANGES = 0.1
LEADING_TIMESTAMP = re.compile(r"CONCAT\((TIMESTAMP '[^']*')")


@dataclass(frozen=True)
class Statement:
    sql: str
    constructs: frozenset[Construct]
    is_ordered: bool = False
    # For a change: the tables whose contents are compared before it is rolled back.
    tables: list[str] = field(default_factory=list)


class Scenario:
    def __init__(self, seed: int) -> None:
        dice = self._dice = Dice(seed)
        self._collation = dice.choice([COLLATIONS[0]] * 4 + COLLATIONS)
        # Whether MySQL lets computed Unicode text meet latin1 depends on how it plans the query.
        follows = self._collation.startswith("latin1") or dice.chance(0.3)
        self._connection = self._collation if follows else COLLATIONS[0]
        self._zone = dice.choice(["+00:00", "+05:30", "America/New_York"])
        # Sinter alone has these. With the least memory, the larger joins and sorts spill.
        self.sinter_settings = (
            f"SET sinter_batched_joins = {dice.choice(['ON', 'OFF'])}, "
            f"sinter_work_memory = {dice.choice(['DEFAULT', '16384'])}"
        )
        self._tables = make_tables(dice)
        self._queries = Queries(dice, self._tables)
        self._contents = [insert for table in self._tables for insert in fill(dice, table)]
        self._contents += [self._queries.view(f"v{number}") for number in range(VIEWS)]
        dice.take_used()

    def setup(self, database: str, *, with_indexes: bool) -> list[str]:
        return [
            f"CREATE DATABASE {database} COLLATE {self._collation}",
            f"USE {database}",
            f"SET collation_connection = {self._connection}",
            f"SET time_zone = '{self._zone}', group_concat_max_len = 100000",
            *(table.create(with_indexes=with_indexes) for table in self._tables),
            *self._contents,
        ]

    def forget_view(self, name: str) -> None:
        """For one that could not be created. Which of two errors comes first is not defined."""
        del self._queries.sources.named[name]

    def statements(self, count: int) -> Iterator[Statement]:
        dice = self._dice
        for _ in range(count):
            if dice.chance(SHARE_OF_CHANGES):
                change = Changes(dice, self._tables).statement()
                yield Statement(change.sql, dice.take_used(), tables=change.tables)
            else:
                query = self._queries.statement()
                sql = query.sql
                if self._connection.startswith("latin1"):
                    sql = LEADING_TIMESTAMP.sub(r"CONCAT(COALESCE(\1)", sql)
                yield Statement(sql, dice.take_used(), query.is_ordered)
