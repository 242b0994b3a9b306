"""mysqlbinlog over the network: decode with checksums, by position and by GTID."""

import re

import changes
from common import check, run, scratch_database, tool


def seed_for_a_replica() -> None:
    seed = tool(
        "mysqldump",
        "--single-transaction",
        "--source-data=2",
        "--set-gtid-purged=ON",
        "--routines",
        "--events",
        "--triggers",
        "--all-databases",
    )
    check(
        "dump has a binlog position",
        bool(re.search(rb"SOURCE_LOG_FILE='.+', SOURCE_LOG_POS=\d+", seed)),
        True,
    )
    check("dump has a GTID set", bool(re.search(rb"GTID_PURGED=.*'[0-9a-f-]{36}:\d", seed)), True)


def main() -> None:
    with scratch_database("binlog") as database:
        file, offset, gtids = changes.position()
        changes.apply(database)
        remote = ["--read-from-remote-server", "--verify-binlog-checksum", "--to-last-log"]
        by_position = [*remote, f"--start-position={offset}", file]
        by_gtid = [
            "--read-from-remote-source=BINLOG-DUMP-GTIDS",
            f"--exclude-gtids={gtids}",
            "--to-last-log",
            file,
        ]
        for start in (by_position, by_gtid):
            text = tool("mysqlbinlog", "-v", "--base64-output=DECODE-ROWS", *start).decode()
            check(
                "row events",
                re.findall(r"(?m)^### (INSERT|UPDATE|DELETE)", text),
                ["INSERT", "INSERT", "UPDATE", "DELETE", "UPDATE", "INSERT"],
            )
            for part in (
                "@2='Zürich'",
                "@3=12.50",
                "@5='2024-02-29 12:00:00.123456'",
                """@6='{"seats": 2}'""",
                "ADD COLUMN tip",
                "GTID_NEXT",
            ):
                check(f"shows {part}", part in text, True)
            check("nothing rolled back is logged", "never" in text, False)
        seed_for_a_replica()


run(main)
