"""Loading a CSV file into a table with a secondary index, and what that does to point selects."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

import psutil

from .products import Product, Sinter
from .programs import BenchmarkError, progress
from .server import Server
from .sysbench import Sysbench, Tally

SAMPLE_SECONDS = 0.02
RUN_SECONDS = 3
_TABLE = """CREATE TABLE bulk.loaded (id INT PRIMARY KEY, k INT NOT NULL, c CHAR(120) NOT NULL,
    pad CHAR(60) NOT NULL, KEY (k))"""
_TALLY = "SELECT CONCAT(COUNT(*), ' ', SUM(CRC32(CONCAT(id, k, c, pad)))) FROM bulk.loaded"


@dataclass(frozen=True)
class Loading:
    seconds: float
    # The peak of the server and the importer together.
    resident_bytes: int
    # Of the rows, for the servers to agree on.
    tally: str


def write_file(path: Path, rows: int, is_shuffled: bool) -> None:
    """Rows like sysbench's."""
    random, ids = Random(1), list(range(1, rows + 1))
    if is_shuffled:
        random.shuffle(ids)
    with path.open("w") as file:
        file.write("id,k,c,pad\n")
        for id_ in ids:
            digits = f"{random.getrandbits(548):0165}"
            groups = [digits[at : at + 11] for at in range(0, 165, 11)]
            c, pad = "-".join(groups[:10]), "-".join(groups[10:])
            file.write(f"{id_},{random.randrange(rows)},{c},{pad}\n")


def measure(product: Product, server: Server, path: Path) -> Loading:
    server.query("CREATE DATABASE bulk")
    server.query(_TABLE)
    server.settle()
    start, peak = time.monotonic(), 0
    if isinstance(product, Sinter):
        with _import(product, server, path) as importer:
            own = psutil.Process(importer.pid)
            while importer.poll() is None:
                peak = max(peak, own.memory_info().rss + server.resident_bytes())
                time.sleep(SAMPLE_SECONDS)
        if importer.returncode:
            raise BenchmarkError("the import failed")
    else:
        server.query(
            f"LOAD DATA INFILE '{path}' INTO TABLE bulk.loaded FIELDS TERMINATED BY ',' "
            "IGNORE 1 LINES"
        )
        peak = server.resident_bytes()
    seconds = time.monotonic() - start
    progress(f"{server.name}: {seconds:.1f} s, {peak >> 20} MiB")
    return Loading(seconds, peak, server.query(_TALLY))


def measure_disturbance(
    product: Sinter, server: Server, path: Path, sysbench: Sysbench, cpu_percents: list[int]
) -> dict[str, list[Tally]]:
    """Point selects on another table: alone, and in runs that cover one whole import."""
    sysbench.load(server)
    server.query("CREATE DATABASE bulk")
    alone = [sysbench.tally(server, "point_select", RUN_SECONDS) for _ in range(3)]
    results = {"alone": alone[1:]}
    for percent in cpu_percents:
        server.query(f"SET GLOBAL sinter_job_cpu_percent = {percent}")
        server.query("DROP TABLE IF EXISTS bulk.loaded")
        server.query(_TABLE)
        server.settle()
        runs = results[f"during an import at {percent}% of a core"] = []
        with _import(product, server, path) as importer:
            while importer.poll() is None:
                runs.append(sysbench.tally(server, "point_select", RUN_SECONDS))
        if importer.returncode:
            raise BenchmarkError("the import failed")
        progress(f"p99 at {percent}%: {[run.p99_milliseconds for run in runs]}")
    return results


def _import(product: Sinter, server: Server, path: Path) -> subprocess.Popen[bytes]:
    url = f"--url=mysql://root@127.0.0.1:{server.port}"
    command = [str(product.program), "import", str(path), "--into=bulk.loaded", url]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)
