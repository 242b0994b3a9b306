#!/usr/bin/env python3
"""Write the weight and case tables of the collations: collation_tables.py ALLKEYS PORT

ALLKEYS is Unicode's allkeys-9.0.0.txt, the source of utf8mb4_0900_ai_ci. The other collations
are recorded through WEIGHT_STRING from a MySQL 8.4 on 127.0.0.1:PORT (root, no password), which
also checks the first. Needs PyMySQL.

Index keys on disk depend on these tables, so a run must reproduce the committed files exactly.
table.rs and case.rs, in crates/sinter-types/src/collation, describe their formats.
"""

import re
import struct
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pymysql
from pymysql.cursors import Cursor

Weights = dict[int, tuple[int, ...]]

TABLES = Path(__file__).parent.parent / "crates/sinter-types/src/collation/tables"
BASIC_PLANE = [*range(0xD800), *range(0xE000, 0x10000)]
UPPER_PLANES = [*range(0x10000, 0x30000), *range(0xE0000, 0xF0000)]  # those with characters
SPACE = ord(" ")
MAX_WEIGHTS = 8  # MySQL cuts longer expansions
EXPANSION = 0x8000
IMPLICIT_LEADS = range(0xFB00, 0xFC00)
COMMON_IMPLICIT_LEADS = (0xFB40, 0xFB41, 0xFBC1)  # ideographs, and Hangul before Unicode 9
PAD_SPACE_CODE = 3
FIRST_CODE = 4
DIGITS = 256 - FIRST_CODE


def read_allkeys(path: Path) -> Weights:
    """Return the primary weights of single characters; MySQL applies no contractions."""
    weights: Weights = {}
    for point, elements in re.findall(r"^(\w+) +; (\S+)", path.read_text("utf-8"), re.MULTILINE):
        primaries = (int(primary, 16) for primary in re.findall(r"\[[.*](\w+)", elements))
        weights[int(point, 16)] = tuple(filter(None, primaries))[:MAX_WEIGHTS]
    return weights


def ask(
    cursor: Cursor, collation: str, points: Iterable[int], columns: str
) -> tuple[tuple[Any, ...], ...]:
    """Select `columns` for each `point` that the character set has, with `c` as its character."""
    charset = collation.split("_")[0]
    cursor.execute(
        f"SELECT point, {columns} FROM ("
        f"SELECT point, CONVERT(CHAR(point USING utf32) USING {charset}) COLLATE {collation} AS c "
        "FROM JSON_TABLE(%s, '$[*]' COLUMNS (point INT PATH '$')) AS points"
        ") AS characters WHERE point = ORD(CONVERT(c USING utf32))",
        (str(list(points)),),
    )
    return cursor.fetchall()


def record(cursor: Cursor, collation: str, points: Iterable[int]) -> Weights:
    unit = "B" if collation.startswith("latin1") else ">H"
    return {
        point: tuple(weight for (weight,) in struct.iter_unpack(unit, string))
        for point, string in ask(cursor, collation, points, "WEIGHT_STRING(c)")
    }


def write_cases(cursor: Cursor, name: str, collation: str) -> None:
    content = bytearray()
    points = [*BASIC_PLANE, *range(0x10000, 0x20000)]
    for point, upper, lower in sorted(ask(cursor, collation, points, "UPPER(c), LOWER(c)")):
        own = chr(point)
        # MySQL loses a character whose other case takes more bytes.
        forms = own, upper or own.upper(), lower or own.lower()
        if len(set(forms)) > 1:
            content += b"".join(ord(form).to_bytes(3) for form in forms)
    (TABLES / f"cases_{name}.bin").write_bytes(content)


def is_own_code_point(point: int, weights: tuple[int, ...]) -> bool:
    return weights == (point,)


def is_implicit(point: int, weights: tuple[int, ...]) -> bool:
    return weights[1:] == (point & 0x7FFF | 0x8000,) and weights[0] in IMPLICIT_LEADS


def segment_starts(single: set[int], lowest: int) -> list[int]:
    """Divide the weights from `lowest` up among the first bytes of their codes.

    Each weight in `single` gets a byte to itself. The bytes left over give two-byte codes to as
    many of the low weights as they can.
    """
    edges = sorted({lowest, *single, *(weight + 1 for weight in single)})
    finer = (
        start
        for low, high in zip(edges, [*edges[1:], 0x10000], strict=True)
        for start in range(low + DIGITS, high, DIGITS)
    )
    return sorted([*edges, *finer][:DIGITS])


def ascii_codes(weights: Weights, starts: list[int], pads: bool) -> bytes:
    """Return the one-byte code of each byte of UTF-8, or 0 where it has none."""
    codes: dict[tuple[int, ...], int] = {
        (start,): code for code, start in enumerate(starts, FIRST_CODE)
    }
    if pads:
        codes[weights[SPACE]] = PAD_SPACE_CODE
    return bytes(codes.get(weights[point], 0) for point in range(128)) + bytes(128)


def trie(weights: Weights) -> tuple[list[int], list[int], list[int]]:
    """Return the page numbers, the entries and the expansions."""
    page_numbers = [0] * (max(weights) // 256 + 1)
    entries = [0] * 256
    expansions: list[int] = []
    for point, listed in sorted(weights.items()):
        if not page_numbers[point // 256]:
            page_numbers[point // 256] = len(entries) // 256
            entries += [0] * 256
        slot = page_numbers[point // 256] * 256 + point % 256
        if len(listed) == 1 and 0 < listed[0] < EXPANSION:
            entries[slot] = listed[0]
        else:
            entries[slot] = EXPANSION + len(expansions)
            expansions += [len(listed), *listed]
    return page_numbers, entries, expansions


def write_table(
    name: str, weights: Weights, is_computed: Callable[[int, tuple[int, ...]], bool], pads: bool
) -> None:
    lowest = weights[SPACE][0] + 1 if pads else 0
    single = {weight for point in range(128) for weight in weights[point] if weight >= lowest}
    if is_computed is is_implicit:
        single.update(COMMON_IMPLICIT_LEADS)
    starts = segment_starts(single, lowest)
    listed = {point: each for point, each in weights.items() if not is_computed(point, each)}
    sections = (starts, *trie(listed))
    words = [word for section in sections for word in (len(section), *section)]
    content = ascii_codes(weights, starts, pads) + struct.pack(f"<{len(words)}H", *words)
    (TABLES / f"{name}.bin").write_bytes(content)


def main(allkeys: str, port: str) -> None:
    cursor = pymysql.connect(host="127.0.0.1", port=int(port), user="root").cursor()

    unicode_9 = read_allkeys(Path(allkeys))
    if unicode_9 != record(cursor, "utf8mb4_0900_ai_ci", unicode_9):
        sys.exit(f"{allkeys} does not give the weights of utf8mb4_0900_ai_ci")
    write_table("0900_ai_ci", unicode_9, is_implicit, pads=False)

    for name, collation, is_computed in (
        ("unicode_ci", "utf8mb4_unicode_ci", is_implicit),
        ("general_ci", "utf8mb4_general_ci", is_own_code_point),
        ("latin1_swedish_ci", "latin1_swedish_ci", is_own_code_point),
        ("latin1_general_ci", "latin1_general_ci", is_own_code_point),
        ("latin1_general_cs", "latin1_general_cs", is_own_code_point),
        ("latin1_bin", "latin1_bin", is_own_code_point),
    ):
        write_table(name, record(cursor, collation, BASIC_PLANE), is_computed, pads=True)

    unicode_5 = record(cursor, "utf8mb4_unicode_520_ci", [*BASIC_PLANE, *UPPER_PLANES])
    write_table("unicode_520_ci", unicode_5, is_implicit, pads=True)

    write_cases(cursor, "520", "utf8mb4_unicode_520_ci")
    write_cases(cursor, "0900", "utf8mb4_0900_ai_ci")
    write_cases(cursor, "general", "utf8mb4_general_ci")
    write_cases(cursor, "latin1", "latin1_swedish_ci")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
