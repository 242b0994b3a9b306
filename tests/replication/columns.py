"""Every type of column, with values at the edges of its encodings."""

from differential.values import COLUMN_TYPES


def _members(count: int) -> str:
    return ",".join(f"'m{number}'" for number in range(count))


def _quoted(values: str) -> list[str]:
    return [f"'{value}'" for value in values.split("|")]


_TIMES = _quoted("00:00:00|-00:00:00.01|-00:00:01.5|-12:34:56.789012|838:59:58.99|-838:59:59")
_MOMENTS = _quoted("1970-01-01 00:00:01|2024-02-29 12:34:56.789012|2038-01-19 03:14:06.9")
_STRINGS = [*_quoted("|a|é |Zoë"), "REPEAT('é', 70)"]
_DOCUMENTS = [
    "JSON_ARRAY(-1, 32767, -32769, 2147483648, -9223372036854775808, 18446744073709551615)",
    "JSON_OBJECT('é', TRUE, 'bb', FALSE, '', NULL, 'a', JSON_OBJECT('x', JSON_ARRAY(1.5e300)))",
    "JSON_ARRAY(CAST(7 AS UNSIGNED), CAST(70000 AS UNSIGNED), REPEAT('x', 200))",
    "JSON_ARRAY(DATE '2024-02-29', TIME '-01:02:03.5', TIMESTAMP '2024-02-29 01:02:03.000004')",
    "JSON_ARRAY(12.50, x'00FF')",
    "JSON_OBJECT('big', REPEAT('x', 66000), 'in', -5, 'line', 70000, 'small', JSON_ARRAY(-70000))",
    "CAST(-3 AS JSON)",
]

TYPES = {it.sql: it.values for it in COLUMN_TYPES} | {
    "SMALLINT UNSIGNED": ["0", "65535"],
    "MEDIUMINT UNSIGNED": ["0", "16777215"],
    "INT(6) ZEROFILL": ["0", "42"],
    "DECIMAL(65,30)": ["0", "-1", f"{'9' * 35}.{'9' * 30}", f"-0.{'0' * 29}1"],
    "DECIMAL(9,9)": ["0", "-0.999999999", "0.000000001"],
    "DECIMAL(18,0) UNSIGNED": ["0", "9" * 18],
    "FLOAT(7,2)": ["0", "-12345.67"],
    "BIT(1)": ["0", "1"],
    "BIT(17)": ["0", "65537"],
    "BIT(64)": ["1", "18446744073709551615"],
    "YEAR": ["0", "1901", "2155"],
    "CHAR(255)": _STRINGS,
    "CHAR(70) CHARACTER SET latin1": _STRINGS,
    "VARCHAR(70) CHARACTER SET utf8mb3": _STRINGS,
    "VARCHAR(255) COLLATE latin1_bin": _STRINGS,
    "VARCHAR(9) COLLATE utf8mb4_bin": ["'😀'", "''"],
    "TINYTEXT": _STRINGS,
    "MEDIUMTEXT CHARACTER SET latin1": _STRINGS,
    "LONGTEXT": [*_STRINGS, "REPEAT('x', 70000)"],
    "BINARY(4)": ["x''", "x'00FF'", "x'01000001'"],
    "VARBINARY(300)": ["x''", "x'FF00'"],
    "TINYBLOB": ["x''", "x'FF00'"],
    "MEDIUMBLOB": ["x''", "x'FF00'"],
    "LONGBLOB": ["x''", "x'FF00'"],
    f"ENUM({_members(300)})": _quoted("m0|m299"),
    "ENUM('é','b') CHARACTER SET latin1": _quoted("é|b"),
    f"SET({_members(17)})": _quoted("|m0,m16"),
    f"SET({_members(64)})": _quoted("|m0,m63"),
    "JSON": [*COLUMN_TYPES[-1].values, *_DOCUMENTS],
    **{f"TIME({digits})": _TIMES for digits in range(1, 6)},
    **{f"DATETIME({digits})": _MOMENTS for digits in (1, 4)},
    **{f"TIMESTAMP({digits})": _MOMENTS for digits in (0, 1, 6)},
}
