"""A real MySQL replica follows `sinter import`, while others write the same rows."""

import os
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from random import Random

from .replica import Replica
from .servers import HOST, Database, Rig, check

ROWS = 6000
_TABLE = """CREATE TABLE d.t (id INT PRIMARY KEY, code VARCHAR(20) UNIQUE, fare DECIMAL(8,2),
    seen INT DEFAULT 0, at TIMESTAMP(3) DEFAULT NOW(3) ON UPDATE NOW(3), doc JSON, KEY (seen))"""


def reach_a_replica(rig: Rig) -> None:
    source, replica, random = rig.sinter()[0], Replica(rig.mysql()), Random(rig.seed)
    replica.follow(source)
    client = source.client("CREATE DATABASE d", _TABLE)
    steps = [
        (range(0, ROWS, 2), []),
        (range(0, ROWS, 3), ["--on-duplicate=skip"]),
        (range(ROWS), ["--on-duplicate=update"]),
    ]
    for number, (ids, flags) in enumerate(steps):
        with ThreadPoolExecutor(1) as importer:
            running = importer.submit(_import, source, ids, number, *flags)
            while number > 0 and not running.done():
                key = random.randrange(ROWS)
                client.run(
                    f"INSERT INTO d.t (id) VALUES ({key}) ON DUPLICATE KEY UPDATE seen = seen + 1",
                    f"DELETE FROM d.t WHERE id = {random.randrange(ROWS)}",
                )
        running.result()
        replica.require_equal(client, f"after an import with {flags}")
    _import(source, range(100), 9, "--replace")
    replica.require_equal(client, "after a replacement")
    check("rows of the replica", replica.client.value("SELECT COUNT(*) FROM d.t"), "100")
    client.run(f"UNDO SCHEMA CHANGE {client.value('SHOW SCHEMA CHANGES')}")
    replica.require_equal(client, "after the undo of a replacement")
    check("rows that are back", int(replica.client.value("SELECT COUNT(*) FROM d.t")) > 100, True)


def _import(server: Database, ids: Iterable[int], cents: int, *flags: str) -> None:
    document = "[" + "1," * 100 + "2]"
    lines = [f'{id_},é{id_},{id_}.0{cents},"{document}"\n' for id_ in ids]
    url = f"--url=mysql://root@{HOST}:{server.port}"
    command = [os.environ["SINTER_BINARY"], "import", "-", "--into=d.t", url, *flags]
    text = "".join(["id,code,fare,doc\n", *lines]).encode()
    subprocess.run(command, input=text, stdout=subprocess.DEVNULL, check=True)
