"""Each field of each format, as Debezium's and Canal's own documentation has it."""

import json
import subprocess
import time
from typing import Any

from .brokers import Message, Nats, await_delivery
from .servers import Client, Rig, check

# A column's type and value, then the value for Debezium, and the value and JDBC type for Canal.
COLUMNS: dict[str, tuple[str, str, object, str | None, int]] = {
    "tiny": ("tinyint(1)", "1", 1, "1", -6),
    "small": ("smallint", "-2", -2, "-2", 5),
    "medium": ("mediumint", "3", 3, "3", 4),
    "wide": ("int unsigned", "4294967295", 4294967295, "4294967295", -5),
    "big": ("bigint", "9007199254740993", 9007199254740993, "9007199254740993", -5),
    "huge": ("bigint unsigned", "18446744073709551615", 2**64 - 1, "18446744073709551615", 3),
    "exact": ("decimal(8,3)", "-12.5", "-12.500", "-12.500", 3),
    "single": ("float", "5.18", 5.18, "5.18", 7),
    "twofold": ("double", "2", 2.0, "2.0", 8),
    "flag": ("bit(1)", "1", True, "1", -7),
    "bits": ("bit(10)", "513", "AQI=", "513", -7),
    "fixed": ("char(5)", "'Zoë'", "Zoë", "Zoë", 1),
    "varying_": ("varchar(9)", "'a\"\\n'", 'a"\n', 'a"\n', 12),
    "long_": ("text", "'t'", "t", "t", 2005),
    "bytes": ("varbinary(9)", "x'00FF'", "AP8=", "\x00\xff", 2004),
    "large": ("blob", "x'41'", "QQ==", "A", 2004),
    "document": ("json", "'{\"a\":[1]}'", '{"a": [1]}', '{"a": [1]}', 12),
    "one": ("enum('a','b')", "'b'", "b", "2", 4),
    "some": ("set('a','b','c')", "'c,a'", "a,c", "5", -7),
    "year": ("year", "2024", 2024, "2024", 12),
    "day": ("date", "'1969-12-31'", -1, "1969-12-31", 91),
    "clock": ("time(3)", "'01:00:00.5'", 3_600_500_000, "01:00:00.500", 92),
    "moment": ("datetime", "'2018-06-20 06:37:03'", 1529476623000, "2018-06-20 06:37:03", 93),
    "fine": ("datetime(4)", "'1970-01-01 00:00:01.5'", 1_500_000, "1970-01-01 00:00:01.5000", 93),
    "stamp": ("timestamp", "'2018-06-20 06:37:03'", "2018-06-20T13:37:03Z",
              "2018-06-20 13:37:03", 93),
    "zero": ("date", "0", None, "0000-00-00", 91),
    "nothing": ("int", "NULL", None, None, 4),
}  # fmt: skip
TOPIC = "f.d.all_u0020types"
ALTER = "ALTER TABLE `all types` COMMENT 'new'"


def _feed(rig: Rig, format_name: str) -> tuple[list[Message], Client]:
    """A snapshot's row, an insert, an update, a new key, a delete, an ALTER and a TRUNCATE."""
    broker = Nats(rig)
    broker.add_stream("f")
    client = rig.sinter(f"--queue=events={broker.url}")[0].client("CREATE DATABASE d", "USE d")
    columns = ", ".join(f"{name} {it[0]}" for name, it in COLUMNS.items())
    values = ", ".join(it[1] for it in COLUMNS.values())
    client.run(
        "SET sql_mode = '', time_zone = '-07:00'",
        f"CREATE TABLE `all types` (id int PRIMARY KEY, {columns})",
        f"INSERT INTO `all types` VALUES (1, {values})",
        f"CREATE FEED f FOR `all types` INTO events FORMAT {format_name} WITH SNAPSHOT",
    )
    await_delivery(client, "f")
    client.run(
        f"INSERT INTO `all types` VALUES (2, {values})",
        "UPDATE `all types` SET small = 7 WHERE id = 2",
        "UPDATE `all types` SET id = 3 WHERE id = 1",
        "DELETE FROM `all types` WHERE id = 2",
        ALTER,
        "TRUNCATE `all types`",
    )
    await_delivery(client, "f")
    messages = broker.messages("f")
    check("topics", {it.topic for it in messages}, {TOPIC})
    check("keys", [it.key for it in messages[:6]], [f'{{"id":{it}}}' for it in (1, 2, 2, 1, 3, 2)])
    return messages, client


def _parsed(messages: list[Message]) -> list[dict[str, Any]]:
    return [json.loads(it.value or b"") for it in messages]


def _take_time(fields: dict[str, Any], name: str, per_second: int) -> None:
    check(f"{name} is now", abs(fields.pop(name) / per_second - time.time()) < 600, True)


def debezium(rig: Rig) -> None:
    messages, client = _feed(rig, "DEBEZIUM")
    first, second, third = (
        {"id": key, **{n: it[2] for n, it in COLUMNS.items()}} for key in (1, 2, 3)
    )
    updated = second | {"small": 7}
    changes = [
        ("r", None, first, None), ("c", None, second, 4), ("u", second, updated, 5),
        ("d", first, None, 6), ("c", None, third, 6), ("d", updated, None, 7), ("t", None, None, 9),
    ]  # fmt: skip
    uuid, server_id, version = client.texts("SELECT @@server_uuid, @@server_id, VERSION()")[0]
    starts = [int(it[1]) for it in client.texts("SHOW BINLOG EVENTS") if it[2] == "Gtid"]
    for got, (op, before, after, number) in zip(_parsed(messages), changes, strict=True):
        for timed in (got, got["source"]):
            for name, per_second in [("ts_ms", 10**3), ("ts_us", 10**6), ("ts_ns", 10**9)]:
                _take_time(timed, name, per_second)
        source = {
            "version": version, "connector": "mysql", "name": "f", "db": "d", "table": "all types",
            "snapshot": "false" if number else "true", "server_id": int(server_id) if number else 0,
            "gtid": number and f"{uuid}:{number}", "file": "binlog.000001",
            "pos": starts[(number or 4) - 1], "row": 0,
            "sequence": None, "thread": None, "query": None,
        }  # fmt: skip
        want = {"before": before, "after": after, "source": source, "op": op, "transaction": None}
        check(f"the change {op}", json.dumps(got, sort_keys=True), json.dumps(want, sort_keys=True))


def canal(rig: Rig) -> None:
    messages, client = _feed(rig, "CANAL")
    first, second, third = ({"id": key, **{n: it[3] for n, it in COLUMNS.items()}} for key in "123")
    updated = second | {"small": "7"}
    of_rows = {
        "isDdl": False, "sql": "", "pkNames": ["id"], "old": None,
        "mysqlType": {"id": "int", **{name: it[0] for name, it in COLUMNS.items()}},
        "sqlType": {"id": 4, **{name: it[4] for name, it in COLUMNS.items()}},
    }  # fmt: skip
    of_schema = {"isDdl": True} | dict.fromkeys(["data", "old", "pkNames", "mysqlType", "sqlType"])
    changes: list[dict[str, object]] = [
        {**of_rows, "id": 3, "type": "INSERT", "data": [first], "gtid": ""},
        {**of_rows, "id": 4, "type": "INSERT", "data": [second]},
        {**of_rows, "id": 5, "type": "UPDATE", "data": [updated], "old": [{"small": "-2"}]},
        {**of_rows, "id": 6, "type": "DELETE", "data": [first]},
        {**of_rows, "id": 6, "type": "INSERT", "data": [third]},
        {**of_rows, "id": 7, "type": "DELETE", "data": [updated]},
        {**of_schema, "id": 8, "type": "ALTER", "sql": ALTER},
        {**of_schema, "id": 9, "type": "TRUNCATE", "sql": "TRUNCATE `all types`"},
    ]
    uuid = client.value("SELECT @@server_uuid")
    for got, change in zip(_parsed(messages), changes, strict=True):
        _take_time(got, "es", 1000)
        _take_time(got, "ts", 1000)
        common = {"database": "d", "table": "all types", "gtid": f"{uuid}:{change['id']}"}
        check(f"the change {change['id']}", got, {**common, **change})


def binlog(rig: Rig) -> None:
    """Each message is a file that mysqlbinlog reads."""
    messages, _ = _feed(rig, "BINLOG")
    rows = [
        "### INSERT INTO",
        "### INSERT INTO",
        "### UPDATE",
        "### DELETE FROM",
        "### INSERT INTO",
    ]
    wanted = [f"{it} `d`.`all types`" for it in [*rows, "### DELETE FROM"]]
    for message, text in zip(messages, [*wanted, ALTER, "TRUNCATE `all types`"], strict=True):
        file = rig.directory() / "message"
        file.write_bytes(message.value or b"")
        line = ["mysqlbinlog", "--no-defaults", "--verbose", "--verify-binlog-checksum", str(file)]
        done = subprocess.run(line, capture_output=True, check=True)
        check(f"{text}, and complaints", (text.encode() in done.stdout, done.stderr), (True, b""))
