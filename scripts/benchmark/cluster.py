"""Runs one node over storage servers, and measures what its statements ask of them."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from .products import Sinter
from .programs import ROOT, BenchmarkError, progress, run
from .server import Server, free_port, listens, started
from .sysbench import TABLE, Sysbench, Tally

# With the start of their servers' URLs.
BACKENDS = {"mysql": "mysql://root@", "mariadb": "mysql://root@", "kvrocks": "kvrocks://"}
WARM_UP_SECONDS = 1
# The node's cleaner takes about this long over the debris of the load.
SETTLE_SECONDS = 8
# Short and many, so that a slow spell of the machine falls on both sides.
LATENCY_ROUNDS = 9
LATENCY_SECONDS = 1


@dataclass(frozen=True)
class Costs:
    """Totals. The CPU includes the background work of the same time."""

    round_trips: float
    requests: float
    background_requests: float
    node_cpu_seconds: float
    storage_cpu_seconds: float

    def since(self, before: "Costs") -> "Costs":
        return Costs(*(vars(self)[name] - value for name, value in vars(before).items()))


@dataclass(frozen=True)
class Round:
    tally: Tally
    costs: Costs


@dataclass(frozen=True)
class Latency:
    """Point selects from one client, round by round."""

    direct: list[Tally]
    through_node: list[Tally]


@dataclass(frozen=True)
class Cluster:
    node: Server
    storage: list[Server]

    def costs(self) -> Costs:
        with self.node.connect() as connection, connection.cursor() as cursor:
            cursor.execute("SHOW GLOBAL STATUS LIKE 'Sinter_store_%'")
            status = dict(cursor.fetchall())
        return Costs(
            round_trips=float(status["Sinter_store_round_trips"]),
            requests=float(status["Sinter_store_requests"]),
            background_requests=float(status["Sinter_store_background_requests"]),
            node_cpu_seconds=self.node.cpu_seconds(),
            storage_cpu_seconds=sum(server.cpu_seconds() for server in self.storage),
        )

    def load(self, sysbench: Sysbench) -> None:
        sysbench.prepare(self.node)
        # With a gap in the ids, some statements would find no row and look cheap.
        found = self.node.query(f"SELECT COUNT(*) FROM {TABLE} WHERE id <= {sysbench.rows}")
        if found != str(sysbench.rows):
            raise BenchmarkError(f"the cluster has {found} of the first {sysbench.rows} ids")
        time.sleep(SETTLE_SECONDS)

    def measure(self, sysbench: Sysbench, workload: str, seconds: int, rounds: int) -> Round:
        """Return the round with the median throughput."""
        sysbench.tally(self.node, workload, WARM_UP_SECONDS)
        results = []
        for _ in range(rounds):
            before = self.costs()
            tally = sysbench.tally(self.node, workload, seconds)
            results.append(Round(tally, self.costs().since(before)))
            progress(f"{workload}: {tally.events / tally.seconds:,.0f}/s")
        return sorted(results, key=lambda it: it.tally.events)[rounds // 2]

    def compare_latency(self, sysbench: Sysbench) -> Latency:
        """The first storage server gets an ordinary table, to be asked directly."""
        shard, alone = self.storage[0], replace(sysbench, threads=1)
        sysbench.prepare(shard)
        latency = Latency([], [])
        for _ in range(LATENCY_ROUNDS):
            latency.direct.append(alone.tally(shard, "point_select", LATENCY_SECONDS))
            latency.through_node.append(alone.tally(self.node, "point_select", LATENCY_SECONDS))
        return latency


@contextmanager
def running(
    sinter: Sinter, backend: str, servers: int, memory_mebibytes: int, parent: Path
) -> Iterator[Cluster]:
    """Make a new cluster. It is gone afterwards."""
    with ExitStack() as stack:
        storage = [
            stack.enter_context(_storage_server(backend, memory_mebibytes, parent))
            for _ in range(servers)
        ]
        stores = [f"--store={BACKENDS[backend]}127.0.0.1:{server.port}" for server in storage]
        run(sinter.program, "cluster", "init", *stores)
        yield Cluster(stack.enter_context(started(sinter, parent, stores)), storage)


@contextmanager
def _storage_server(backend: str, memory_mebibytes: int, parent: Path) -> Iterator[Server]:
    cache = [f"--innodb-buffer-pool-size={memory_mebibytes}M"]
    if backend == "kvrocks":
        cache = ["--rocksdb.block_cache_size", str(memory_mebibytes)]
    with TemporaryDirectory(prefix="bench-", dir=parent) as directory:
        port, log = free_port(), Path(directory, "log")
        command = [str(ROOT / "scripts" / "storage-server"), backend, directory, str(port)]
        with subprocess.Popen([*command, *cache]) as process:
            try:
                if not listens(port, process):
                    cause = log.read_text() if log.exists() else "see above"
                    raise BenchmarkError(f"{backend} did not start:\n{cause}")
                yield Server(backend, psutil.Process(process.pid), port, Path(directory))
            finally:
                process.kill()
