"""Brokers, and reading back all that they hold."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import nats
from confluent_kafka import Consumer, TopicPartition
from nats.js import JetStreamContext

from .servers import HOST, Client, Rig, eventually

T = TypeVar("T")

# Any client of librdkafka can host its mock cluster, which listens on ports of its own choosing.
_MOCK_CLUSTER = """
import socket, sys, time, pathlib, confluent_kafka
host = confluent_kafka.Producer({"test.mock.num.brokers": 3})
broker = next(iter(host.list_topics(timeout=60).brokers.values()))
pathlib.Path(sys.argv[1]).write_text(f"{broker.host}:{broker.port}")
ready = socket.create_server(("127.0.0.1", int(sys.argv[2])))
time.sleep(3600)
"""


@dataclass(frozen=True)
class Message:
    topic: str
    id: str
    key: str | None
    value: bytes | None
    partition: int = 0


class Nats:
    def __init__(self, rig: Rig) -> None:
        self.server = rig.process(
            lambda data, port: ["nats-server", "-a", HOST, "-p", str(port), "-js", "-sd", str(data)]
        )
        self.url = f"nats://{HOST}:{self.server.port}"

    def add_stream(self, feed: str, max_bytes: int = -1) -> None:
        subjects = [f"{feed}.>"]
        self._use(lambda it: it.add_stream(name=feed, subjects=subjects, max_msg_size=max_bytes))

    def lift_size_limit(self, feed: str) -> None:
        self._use(lambda it: it.update_stream(name=feed, subjects=[f"{feed}.>"], max_msg_size=-1))

    def messages(self, feed: str) -> list[Message]:
        async def read(context: JetStreamContext) -> list[Message]:
            count = (await context.stream_info(feed)).state.messages
            reader = await context.subscribe(f"{feed}.>", ordered_consumer=True)
            received = [await reader.next_msg(timeout=30) for _ in range(count)]
            headed = [(it, it.headers or {}) for it in received]
            return [
                Message(it.subject, headers["Nats-Msg-Id"], headers.get("Sinter-Key"), it.data)
                for it, headers in headed
            ]

        return self._use(read)

    def _use(self, work: Callable[[JetStreamContext], Awaitable[T]]) -> T:
        async def connected() -> T:
            async with await nats.connect(self.url) as connection:
                return await work(connection.jetstream())

        return asyncio.run(connected())


class Kafka:
    def __init__(self, rig: Rig) -> None:
        named = rig.directory() / "address"
        self.server = rig.process(
            lambda _, port: [sys.executable, "-c", _MOCK_CLUSTER, str(named), str(port)]
        )
        self.address = named.read_text()
        self.url = f"kafka://{self.address}"

    def messages(self, topic: str) -> list[Message]:
        """One partition after another."""
        settings = {"bootstrap.servers": self.address, "group.id": "reader"}
        consumer, messages = Consumer({**settings, "enable.partition.eof": True}), []
        for partition in consumer.list_topics(topic, timeout=30).topics[topic].partitions:
            consumer.assign([TopicPartition(topic, partition, 0)])
            while (it := consumer.poll(30)) is not None and not it.error():
                key, identity = it.key(), dict(it.headers() or [])["id"]
                assert isinstance(identity, bytes)
                text = None if key is None else key.decode()
                messages.append(Message(topic, identity.decode(), text, it.value(), partition))
        consumer.close()
        return messages


def status(client: Client, feed: str) -> dict[str, str]:
    return next(it for it in client.named("SHOW FEEDS") if it["Name"] == feed)


def await_state(client: Client, feed: str, state: str) -> dict[str, str]:
    eventually(f"{feed} is {state}", lambda: status(client, feed)["State"] == state)
    return status(client, feed)


def await_delivery(client: Client, feed: str) -> None:
    def is_done() -> bool:
        shown = status(client, feed)
        return (shown["State"], shown["Lag_transactions"]) == ("running", "0")

    eventually(f"{feed} has sent everything", is_done)
