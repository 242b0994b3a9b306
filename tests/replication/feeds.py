"""Feeds lose nothing and keep each key's order, whatever happens to the broker or to Sinter."""

import json
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from random import Random

import pymysql

from .brokers import Kafka, Message, Nats, await_delivery, await_state, status
from .servers import Client, Database, Rig, check, eventually

ROWS = 3000
BUSY_ROWS = 30
_SETUP = [
    "CREATE DATABASE d",
    "USE d",
    "CREATE TABLE t (id INT PRIMARY KEY, version INT NOT NULL DEFAULT 0, note TEXT)",
    "CREATE TABLE other (id INT)",
]
_FILL = [
    f"SET cte_max_recursion_depth = {ROWS}",
    "INSERT INTO t (id) WITH RECURSIVE n (id) AS "
    f"(SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < {ROWS}) SELECT id FROM n",
]


@contextmanager
def _writing(nodes: list[Database]) -> Iterator[None]:
    stop, random = threading.Event(), Random(1)

    def write() -> None:
        while not stop.wait(0.01):
            with suppress(pymysql.MySQLError):
                client = random.choice(nodes).client("USE d")
                while not stop.wait(0.003):
                    key = random.randrange(BUSY_ROWS) * ROWS // BUSY_ROWS
                    client.run(random.choice([
                        f"UPDATE t SET version = version + 1 WHERE id IN ({key}, {key + 1})",
                        f"INSERT INTO t (id) VALUES ({key}) "
                        "ON DUPLICATE KEY UPDATE version = version + 1",
                        f"DELETE FROM t WHERE id = {key}",
                        "INSERT INTO other VALUES (1)",
                    ]))  # fmt: skip

    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write)
        try:
            yield
        finally:
            stop.set()
        writer.result()


def _require_replay(messages: list[Message], client: Client) -> None:
    """Each change must start from the row that the one before left, so none is missing or early."""
    rows: dict[int, object] = {}
    for value in {it.id: it.value for it in messages if it.value}.values():
        change = json.loads(value)
        key = (change["after"] or change["before"])["id"]
        # A change may come before the snapshot has reached its row.
        if change["op"] != "r" and key in rows:
            check(f"the row before {change}", rows[key], change["before"])
        rows[key] = change["after"]
    got = sorted((it["id"], it["version"]) for it in rows.values() if isinstance(it, dict))
    want = [
        (int(key), int(it)) for key, it in client.texts("SELECT id, version FROM d.t ORDER BY id")
    ]
    check("rows", got, want)


def _await_progress(client: Client, feed: str) -> None:
    start = await_state(client, feed, "running")["Sent_Gtid_Set"]
    eventually("the feed moves", lambda: status(client, feed)["Sent_Gtid_Set"] != start)


def survives_kills_on_nats(rig: Rig) -> None:
    broker = Nats(rig)
    broker.add_stream("f")
    nodes = rig.sinter(f"--queue=events={broker.url}")
    client = nodes[0].client(*_SETUP, *_FILL)
    with _writing(nodes):
        client.run("CREATE FEED f FOR t INTO events FORMAT DEBEZIUM WITH SNAPSHOT")
        for _ in range(2):
            broker.server.kill()
            held = await_state(nodes[0].client(), "f", "held")
            check("it says why", bool(held["Last_error"]), True)
            broker.server.start()
            _await_progress(nodes[0].client(), "f")

            runner = next(it for it in nodes if f":{it.port})" in status(it.client(), "f")["Node"])
            runner.kill()
            for other in (node for node in nodes if node is not runner):
                _await_progress(other.client(), "f")
                check("the node", f":{other.port})" in status(other.client(), "f")["Node"], True)
            runner.start()
            _await_progress(runner.client(), "f")
    client = nodes[0].client()
    await_delivery(client, "f")
    messages = broker.messages("f")
    check("topics", {it.topic for it in messages}, {"f.d.t"})
    check("repeats in the stream", len(messages), len({it.id for it in messages}))
    _require_replay(messages, client)

    client.run("PAUSE FEED f", "UPDATE d.t SET version = -1 WHERE id = 2")
    paused = status(client, "f")
    check("while paused", (paused["State"], paused["Lag_transactions"]), ("paused", "1"))
    check("messages while paused", len(broker.messages("f")), len(messages))
    client.run("RESUME FEED f")
    await_delivery(client, "f")
    _require_replay(broker.messages("f"), client)
    client.run("DROP FEED f")
    check("feeds", client.rows("SHOW FEEDS"), [])


def is_held_by_a_refusal(rig: Rig) -> None:
    """The snapshot is cut short in its middle, so it has to go on after later writes."""
    broker = Nats(rig)
    client = rig.sinter(f"--queue=events={broker.url}")[0].client(*_SETUP, *_FILL)
    client.run("UPDATE t SET note = REPEAT('x', 5000) WHERE id = 1500")
    client.run("CREATE FEED f FOR d.* INTO events FORMAT DEBEZIUM WITH SNAPSHOT")
    check("without a stream", "stream" in await_state(client, "f", "held")["Last_error"], True)
    broker.add_stream("f", max_bytes=4000)
    eventually("the refusal", lambda: "size" in status(client, "f")["Last_error"])
    client.run("UPDATE t SET version = 1, note = NULL WHERE id IN (1, 1500, 2900)")
    client.run("DELETE FROM t WHERE id IN (2, 2901)")
    check("what passed it", [it for it in broker.messages("f") if it.key == '{"id":1500}'], [])
    broker.lift_size_limit("f")
    await_delivery(client, "f")
    _require_replay(broker.messages("f"), client)
    check("the error afterwards", status(client, "f")["Last_error"], "")


def keeps_order_on_kafka(rig: Rig) -> None:
    broker = Kafka(rig)
    nodes = rig.sinter(f"--queue=bus={broker.url}")
    client = nodes[0].client(*_SETUP, "CREATE FEED f FOR t, other INTO bus FORMAT DEBEZIUM", *_FILL)
    with _writing(nodes):
        _await_progress(client, "f")
        broker.server.process.send_signal(signal.SIGSTOP)
        check("why", "timed out" in await_state(client, "f", "held")["Last_error"], True)
        broker.server.process.send_signal(signal.SIGCONT)
        _await_progress(client, "f")
        nodes[0].kill()
        nodes[0].start()
        client = nodes[0].client()
        _await_progress(client, "f")
    await_delivery(client, "f")
    messages = broker.messages("f.d.t")
    _require_replay(messages, client)
    check("partitions in use", len({it.partition for it in messages}), 4)
    check(
        "partitions of a key",
        len({(it.key, it.partition) for it in messages}),
        len({it.key for it in messages}),
    )
    deletions = {it.key for it in messages if it.value and json.loads(it.value)["op"] == "d"}
    check(
        "tombstones",
        ({it.key for it in messages if it.value is None}, bool(deletions)),
        (deletions, True),
    )
    keyless = broker.messages("f.d.other")
    check("rows without a key", {(it.key, it.partition) for it in keyless}, {(None, 0)})
    check(
        "their number",
        str(len({it.id for it in keyless})),
        client.value("SELECT COUNT(*) FROM d.other"),
    )


def fails_past_the_space_limit(rig: Rig) -> None:
    broker = Nats(rig)
    node = rig.sinter(f"--queue=events={broker.url}")[0]
    client = node.client(*_SETUP, "CREATE FEED f FOR t INTO events FORMAT CANAL")
    client.run("INSERT INTO t (id) VALUES (0)", "FLUSH BINARY LOGS", *_FILL, "FLUSH BINARY LOGS")
    await_state(client, "f", "held")
    client.run("SET GLOBAL binlog_expire_logs_seconds = 1", "PURGE BINARY LOGS TO 'binlog.000003'")
    check("the warning", client.texts("SHOW WARNINGS")[0][1], "1867")
    # A file ends by age in the same turn in which others expire.
    client.run("INSERT INTO other VALUES (1)")
    eventually("a file ends by age", lambda: len(client.rows("SHOW BINARY LOGS")) > 3)
    check("the first file", client.value("SHOW BINARY LOGS"), "binlog.000001")

    client.run("SET GLOBAL sinter_binlog_space_limit = 10000")
    check(
        "why", "sinter_binlog_space_limit" in await_state(client, "f", "failed")["Last_error"], True
    )
    try:
        client.run("RESUME FEED f")
    except pymysql.MySQLError as error:
        check("resuming", error.args[0], 9205)
    else:
        raise AssertionError("a feed with a gap was resumed")


def is_held_by_a_refusal_on_kafka(rig: Rig) -> None:
    broker = Kafka(rig)
    node = rig.sinter(f"--queue=bus={broker.url}?message.max.bytes=4000")[0]
    client = node.client(*_SETUP, "CREATE FEED f FOR t INTO bus FORMAT DEBEZIUM", "BEGIN")
    client.run("INSERT INTO t (id) VALUES (1)", "UPDATE t SET note = REPEAT('x', 5000)")
    client.run("UPDATE t SET note = NULL", "UPDATE t SET version = 1", "COMMIT")
    check("why", "too large" in await_state(client, "f", "held")["Last_error"], True)
    check("messages before it", len(broker.messages("f.d.t")), 1)
    node.kill()
    node.command = [it.partition("?")[0] for it in node.command]
    node.start()
    await_delivery(node.client(), "f")
    _require_replay(broker.messages("f.d.t"), node.client())
