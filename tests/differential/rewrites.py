"""Spellings of a statement that mean the same, and that avoid one of MySQL's faults each.

The generator marks with comments the places that a pattern alone would not find.
"""

import re

OPERAND = "/* operand */"
BIG_OPERAND = "/* big */"
AFTER_COMMON_TABLE = "/* body */"

INDEX_HINT = re.compile(r" (USE|FORCE|IGNORE) INDEX \(\w+\)")
CONDITION = re.compile(r" (WHERE|ON|HAVING) \(")
WINDOW_EXTREME = re.compile(r"(MIN|MAX)\((\w+\.\w+)\) OVER")
MARKED_BIG = re.compile(re.escape(BIG_OPERAND) + r"(\S+)")
COMMON_TABLE_USE = re.compile(r"\bx(?= r\d)")


def without_hints(sql: str) -> str:
    return INDEX_HINT.sub("", sql)


def with_opaque_conditions(sql: str) -> str:
    """The optimizer concludes nothing from a COALESCE of one argument."""
    return CONDITION.sub(r" \1 COALESCE(", sql)


def with_computed_operands(sql: str) -> str:
    """EXCEPT and INTERSECT mistake a NULL for a value if their first operand has none, and
    `(a, b) IN (SELECT ..)` tests only `a` if it can look that up in a derived table."""
    return sql.replace(f"{OPERAND}(", "IF(FALSE, NULL, ")


def with_computed_extremes(sql: str) -> str:
    """`MAX(a) OVER (ORDER BY a DESC ROWS BETWEEN 1 FOLLOWING ..)` is NULL in the first row."""
    return WINDOW_EXTREME.sub(r"\1(COALESCE(\2)) OVER", sql)


def with_decimal_operands(sql: str) -> str:
    """An unsigned integer, such as BIT_AND gives, is IN a list with the signed one of its bits."""
    return MARKED_BIG.sub(r"CAST(\1 AS DECIMAL(20))", sql)


def with_derived_tables(sql: str) -> str:
    """The second use of a common table loses the counts of its EXCEPT or INTERSECT, or fails."""
    clause, mark, body = sql.partition(AFTER_COMMON_TABLE)
    if not mark:
        return sql
    return COMMON_TABLE_USE.sub(lambda _: clause.removeprefix("WITH x AS "), body)


def spellings(sql: str) -> list[str]:
    """Each once, and all without index hints."""
    found = [without_hints(sql)]
    for rewrite in [
        with_derived_tables,
        with_computed_extremes,
        with_decimal_operands,
        with_opaque_conditions,
        with_computed_operands,
    ]:
        found += [rewrite(each) for each in found]
    return list(dict.fromkeys(found))
