"""What the test must reach, and the source of chance that notes what a statement uses."""

import random
from enum import StrEnum, auto


class Construct(StrEnum):
    INNER_JOIN = auto()
    LEFT_JOIN = auto()
    RIGHT_JOIN = auto()
    CROSS_JOIN = auto()
    COMMA_JOIN = auto()
    NESTED_JOIN = auto()
    USING = auto()
    NATURAL_JOIN = auto()
    INDEX_HINT = auto()
    SCALAR_SUBQUERY = auto()
    IN_SUBQUERY = auto()
    EXISTS = auto()
    ANY = auto()
    ALL = auto()
    CORRELATED_SUBQUERY = auto()
    DERIVED_TABLE = auto()
    LATERAL = auto()
    CTE = auto()
    RECURSIVE_CTE = auto()
    VIEW = auto()
    JSON_TABLE = auto()
    UNION = auto()
    INTERSECT = auto()
    EXCEPT = auto()
    DISTINCT = auto()
    ORDER_BY = auto()
    LIMIT = auto()
    GROUP_BY = auto()
    HAVING = auto()
    ROLLUP = auto()
    ONLY_FULL_GROUP_BY = auto()
    AGGREGATE = auto()
    WINDOW_RANKING = auto()
    WINDOW_VALUE = auto()
    WINDOW_AGGREGATE = auto()
    WINDOW_FRAME = auto()
    INSERT = auto()
    INSERT_SELECT = auto()
    INSERT_IGNORE = auto()
    ON_DUPLICATE_KEY_UPDATE = auto()
    REPLACE = auto()
    UPDATE = auto()
    DELETE = auto()
    MULTI_TABLE_UPDATE = auto()
    MULTI_TABLE_DELETE = auto()
    STRING_FUNCTION = auto()
    NUMERIC_FUNCTION = auto()
    TIME_FUNCTION = auto()
    TIME_ZONE = auto()
    CONTROL_FUNCTION = auto()
    CAST = auto()
    MIXED_TYPES = auto()
    REGULAR_EXPRESSION = auto()
    HASH_FUNCTION = auto()
    UUID_FUNCTION = auto()
    JSON_FUNCTION = auto()
    LOCK_FUNCTION = auto()


class Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._used: set[Construct] = set()
        self._names = 0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def use(self, construct: Construct) -> None:
        self._used.add(construct)

    def take_used(self) -> frozenset[Construct]:
        """End a statement, and return what it used."""
        used, self._used = frozenset(self._used), set()
        return used

    def new_name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"
