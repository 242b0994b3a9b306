"""The kinds of value, with their column types and the literals that fill them."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Kind(StrEnum):
    INT = auto()  # signed, and far from overflowing
    BIG = auto()
    DECIMAL = auto()
    REAL = auto()  # small multiples of 1/4, which add up exactly in any order
    DOUBLE = auto()
    WORD = auto()  # text of which no two values are equal in any collation
    TEXT = auto()
    BYTES = auto()
    DATE = auto()
    DATETIME = auto()
    TIME = auto()
    YEAR = auto()
    BIT = auto()
    ENUM = auto()
    SET = auto()
    JSON = auto()


# The kinds that may stand where another is wanted.
NARROWER = {
    Kind.BIG: [Kind.INT],
    Kind.DECIMAL: [Kind.INT],
    Kind.REAL: [Kind.INT],
    Kind.DOUBLE: [Kind.REAL],
    Kind.TEXT: [Kind.WORD, Kind.ENUM, Kind.SET],
    Kind.DATETIME: [Kind.DATE],
}
NUMBERS = [Kind.INT, Kind.BIG, Kind.DECIMAL, Kind.REAL, Kind.DOUBLE]
# Values of these kinds that are equal also look alike, so it does not matter which one is kept.
EXACT: list[Kind] = [kind for kind in Kind if kind not in (Kind.TEXT, Kind.BIT, Kind.JSON)]
ORDERED = [*EXACT, Kind.TEXT, Kind.BIT]
# Those that `any` stands for.
PASSED_ON = [*EXACT, Kind.TEXT, Kind.JSON]

COLLATIONS = [
    "utf8mb4_0900_ai_ci", "utf8mb4_0900_bin", "utf8mb4_bin", "utf8mb4_general_ci",
    "utf8mb4_unicode_ci", "utf8mb3_general_ci", "latin1_swedish_ci", "latin1_bin",
]  # fmt: skip


def _quoted(values: str, prefix: str = "") -> list[str]:
    return [f"{prefix}'{value}'" for value in values.split("|")]


_SMALL = "0 1 1 2 2 3 3 4 5 7 10".split()  # noqa: SIM905
_SIGNED = [*_SMALL, "-1", "-3"]
_WORDS = _quoted("|ant|bee|Cat|dog|eel|élk|1|2|10")
_TEXTS = _quoted("|a|A|a |á|ab|aB|abc|b|B|ß|ss|a%c| x y |1|2.5|-3|1e1|7up|a,b|it''s|Zoë")
_BYTES = _quoted("|61|41|6120|6162|31|00|0001|7F", "_binary x")
_DAYS = "2024-02-29|2024-03-01|2023-12-31|2024-01-01|2021-01-03|1999-07-04|2024-01-31"
_MOMENTS = (
    "2024-02-29 00:00:00|2024-02-29 23:59:59|2024-03-01 12:30:45.5|2024-01-01 00:00:00"
    "|2024-03-10 07:30:00|2023-10-29 01:15:00.000001|1999-07-04 08:09:10.123456"
)
_TIMES = "00:00:00|00:00:01|12:30:45|23:59:59.5|-01:30:00|100:00:00|08:09:10.123456"
_DOCUMENTS = _quoted(
    'null|true|1|2.5|"a"|[]|{}|[1, 2, 3]|[2, "a", null, [3]]|{"a": 1}|{"a": [1, 2], "b": "x"}'
    '|{"b": {"a": 2.5}, "aa": null}|[{"a": 1, "b": "ant"}, {"a": 2}, {"b": [3, 4]}]'
)
_DECIMALS = ["0.0", "1.0", "1.5", "2.00", "2.5", "-0.5", "-2.25", "3.14", "10.10", "99.99"]
_REALS = ["0e0", "1e0", "2e0", "0.25e0", "1.5e0", "2.5e0", "-0.5e0", "-3e0", "100.75e0"]
_DOUBLES = [*_REALS, "0.1e0", "1e-7", "123456.789e0", "1e15", "-1e20"]
_BIGS = [*_SMALL, "4294967296", "9007199254740993", "9223372036854775807"]
_MEMBERS = "'dog','ant','eel','bee'"

LITERALS = {
    Kind.INT: [*_SIGNED, "100", "-128"],
    Kind.BIG: [*_BIGS, "-9223372036854775807", "18446744073709551000"],
    Kind.DECIMAL: _DECIMALS,
    Kind.REAL: _REALS,
    Kind.DOUBLE: _DOUBLES,
    Kind.WORD: _WORDS,
    Kind.TEXT: _TEXTS,
    Kind.BYTES: _BYTES,
    Kind.DATE: _quoted(_DAYS, "DATE "),
    Kind.DATETIME: _quoted(_MOMENTS, "TIMESTAMP "),
    Kind.TIME: _quoted(_TIMES, "TIME "),
    Kind.YEAR: ["1901", "1999", "2024", "2155"],
    Kind.BIT: ["0", "1", "5", "65"],
    Kind.ENUM: _quoted("ant|bee|dog|eel"),
    Kind.SET: _quoted("|ant|dog,ant|eel,bee"),
    Kind.JSON: [f"CAST({document} AS JSON)" for document in _DOCUMENTS],
}


@dataclass(frozen=True)
class ColumnType:
    sql: str
    kind: Kind
    values: list[str]

    @property
    def is_long(self) -> bool:
        return self.sql in ("TEXT", "BLOB")


INT = ColumnType("INT", Kind.INT, _SIGNED)
WORD = ColumnType("VARCHAR(10)", Kind.WORD, _WORDS)
JSON = ColumnType("JSON", Kind.JSON, _DOCUMENTS)
COLUMN_TYPES = [
    ColumnType("TINYINT", Kind.INT, [*_SIGNED, "-128", "127"]),
    ColumnType("SMALLINT", Kind.INT, [*_SIGNED, "32767"]),
    ColumnType("MEDIUMINT", Kind.INT, [*_SIGNED, "-8388608"]),
    ColumnType("INT", Kind.INT, [*_SIGNED, "2147483647", "-2147483648"]),
    ColumnType("TINYINT UNSIGNED", Kind.BIG, [*_SMALL, "255"]),
    ColumnType("INT UNSIGNED", Kind.BIG, [*_SMALL, "4294967295"]),
    ColumnType("BIGINT", Kind.BIG, [*_BIGS, "-1", "-9223372036854775808"]),
    ColumnType("BIGINT UNSIGNED", Kind.BIG, [*_BIGS, "18446744073709551614"]),
    ColumnType("DECIMAL(5,2)", Kind.DECIMAL, [*_DECIMALS, "999.99", "-999.99"]),
    ColumnType("DECIMAL(20,6)", Kind.DECIMAL, [*_DECIMALS, "0.000001", "12345678901234.567891"]),
    ColumnType("DECIMAL(10,0)", Kind.DECIMAL, _SIGNED),
    ColumnType("FLOAT", Kind.REAL, _REALS),
    ColumnType("DOUBLE", Kind.REAL, _REALS),
    ColumnType("DOUBLE", Kind.DOUBLE, _DOUBLES),
    ColumnType("CHAR(4)", Kind.WORD, _WORDS),
    ColumnType("CHAR(6)", Kind.TEXT, _TEXTS),
    ColumnType("VARCHAR(12)", Kind.TEXT, _TEXTS),
    ColumnType("VARCHAR(300)", Kind.TEXT, _TEXTS),
    ColumnType("TEXT", Kind.TEXT, _TEXTS),
    ColumnType("BINARY(2)", Kind.BYTES, _BYTES),
    ColumnType("VARBINARY(8)", Kind.BYTES, _BYTES),
    ColumnType("BLOB", Kind.BYTES, _BYTES),
    ColumnType("DATE", Kind.DATE, _quoted(f"{_DAYS}|1000-01-01|9999-12-31")),
    ColumnType("DATETIME", Kind.DATETIME, _quoted(f"{_MOMENTS}|9999-12-31 23:59:59")),
    ColumnType("DATETIME(6)", Kind.DATETIME, _quoted(_MOMENTS)),
    ColumnType("TIMESTAMP(3)", Kind.DATETIME, _quoted(f"{_MOMENTS}|2038-01-18 03:14:07")),
    ColumnType("TIME", Kind.TIME, _quoted(f"{_TIMES}|838:59:59|-838:59:59")),
    ColumnType("TIME(6)", Kind.TIME, _quoted(_TIMES)),
    ColumnType("YEAR", Kind.YEAR, LITERALS[Kind.YEAR]),
    ColumnType("BIT(7)", Kind.BIT, LITERALS[Kind.BIT]),
    ColumnType(f"ENUM({_MEMBERS})", Kind.ENUM, LITERALS[Kind.ENUM]),
    ColumnType(f"SET({_MEMBERS})", Kind.SET, LITERALS[Kind.SET]),
    JSON,
]
