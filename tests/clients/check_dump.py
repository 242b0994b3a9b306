"""mysqldump takes a database from Sinter to the real MySQL at MYSQL_PORT, and back again.

The schema is every_type.sql, or the file named as an argument.
Sequences, which MySQL lacks, go straight back into Sinter.
"""

import os
import sys
from pathlib import Path

from common import PORT, check, connect, query, run, scratch_database, tool

MYSQL_PORT = int(os.environ["MYSQL_PORT"])
SCRIPT = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("every_type.sql"))
OPTION_SETS = [
    [],
    ["--single-transaction", "--routines", "--events", "--triggers", "--hex-blob"],
    ["--lock-all-tables", "--complete-insert", "--skip-extended-insert"],
]
SCHEMALESS = b"""
CREATE TABLE bag (
    id INT AUTO_INCREMENT PRIMARY KEY, body JSON, UNIQUE KEY (u), KEY (id) SHARD BY (id),
    KEY `it's` (v DESC, id) SHARD BY (v) COMMENT 'a; b' INVISIBLE
) PROPERTIES = body SHARD BY (id);
INSERT INTO bag (v) VALUES
    (DATE '2024-01-31'), (1.50), ('2024-01-31'), (TIMESTAMP '2024-01-31 10:00:00.5'),
    (TIME '-100:00:00'), (X'00FF27'), (REPEAT(X'FF', 200)), (X''), ('base64:type15:AP8='),
    (123456789012345678901234567890), (18446744073709551615), (1e300), (2e0), (TRUE), (NULL),
    (CONVERT(X'C3A9F09F9880' USING utf8mb4)),
    (JSON_ARRAY(X'00', JSON_OBJECT('a', -0.10)));
"""


def describe(database: str, port: int) -> dict[str, object]:
    """The definition and rows of each table and view."""
    found: dict[str, object] = {}
    with connect(database, port=port) as connection:
        for name, kind in query(connection, "SHOW FULL TABLES"):
            columns = ", ".join(
                "`{}`".format(column[0].replace("`", "``"))
                for column in query(connection, f"SHOW COLUMNS FROM `{name}`")
            )
            rows = query(connection, f"SELECT {columns} FROM `{name}`")
            found[f"rows of {name}"] = sorted(rows, key=repr)
            if kind != "VIEW":
                definition = query(connection, f"SHOW CREATE TABLE `{name}`")[0][1]
                found |= {
                    f"{name}, line {n}": line for n, line in enumerate(definition.split("\n"))
                }
    return found


def check_equal(label: str, got: dict[str, object], want: dict[str, object]) -> None:
    for part in sorted(got.keys() | want.keys()):
        check(f"{label}: {part}", got.get(part), want.get(part))


def round_trip(original: str, options: list[str]) -> None:
    with (
        scratch_database("there", port=MYSQL_PORT) as there,
        scratch_database("back") as back,
    ):
        tool("mysql", there, script=tool("mysqldump", *options, original), port=MYSQL_PORT)
        tool("mysql", back, script=tool("mysqldump", *options, there, port=MYSQL_PORT))
        expected = describe(original, PORT)
        check_equal(f"in MySQL, with {options}", describe(there, MYSQL_PORT), expected)
        check_equal(f"back in Sinter, with {options}", describe(back, PORT), expected)


def describe_properties(database: str) -> dict[str, object]:
    with connect(database) as connection:
        types = query(connection, "SELECT JSON_TYPE(v), JSON_TYPE(v->'$[0]') FROM bag ORDER BY id")
    return describe(database, PORT) | {"types": types}


def keep_properties() -> None:
    """A schemaless table comes back to Sinter whole, and is an ordinary one to MySQL."""
    with scratch_database("bag") as original:
        tool("mysql", original, script=SCHEMALESS)
        expected = describe_properties(original)
        for options in OPTION_SETS:
            dump = tool("mysqldump", *options, original)
            with (
                scratch_database("there", port=MYSQL_PORT) as there,
                scratch_database("back") as back,
            ):
                tool("mysql", back, script=dump)
                check_equal(f"properties, with {options}", describe_properties(back), expected)
                tool("mysql", there, script=dump, port=MYSQL_PORT)
                with connect(there, port=MYSQL_PORT) as connection:
                    rows = query(connection, "SELECT body->>'$.v' FROM bag WHERE id < 3")
                check("properties in MySQL", [row[0] for row in rows], ["2024-01-31", "1.5"])


SEQUENCES = b"""
CREATE SEQUENCE a_first START WITH 1000 INCREMENT BY 10 CACHE 50;
CREATE SEQUENCE `z last`;
CREATE SEQUENCE alone START WITH 5 MAXVALUE 99 COMMENT 'no default uses it';
CREATE SEQUENCE untouched START WITH 7;
CREATE TABLE media (
    id BIGINT PRIMARY KEY DEFAULT (NEXTVAL(a_first)),
    code VARCHAR(20) DEFAULT (CONCAT('M-', NEXTVAL(`z last`))),
    token BINARY(16) NOT NULL DEFAULT (UUID_V7())
);
INSERT INTO media VALUES (), ();
DO NEXTVAL(a_first), SETVAL(alone, 41);
"""


def carry_sequences() -> None:
    """Sequences sort on both sides of their table, and have given ids that no row holds."""
    with scratch_database("sequences") as original:
        tool("mysql", original, script=SEQUENCES)
        expected = describe(original, PORT)
        for options in OPTION_SETS:
            dump = tool("mysqldump", *options, original)
            with scratch_database("there", port=MYSQL_PORT) as there:
                tool("mysql", there, script=dump, port=MYSQL_PORT)
                rows = describe(there, MYSQL_PORT)["rows of media"]
                check("rows in MySQL", rows, expected["rows of media"])
            with scratch_database("back") as back, connect(back) as connection:
                for turn in ["into an empty database", "over an earlier restore"]:
                    tool("mysql", back, script=dump)
                    check_equal(f"{turn}, with {options}", describe(back, PORT), expected)
                    query(connection, "INSERT INTO media VALUES ()")
                    drawn = "SELECT code, NEXTVAL(alone), NEXTVAL(untouched) FROM media"
                    drawn += " WHERE id = 1030"
                    check(f"next values {turn}", query(connection, drawn), [("M-3", 42, 7)])


def main() -> None:
    with scratch_database("dump") as original:
        tool("mysql", original, script=SCRIPT.read_bytes())
        check("the script made something", bool(describe(original, PORT)), True)
        for options in OPTION_SETS:
            round_trip(original, options)
    carry_sequences()
    keep_properties()


run(main)
