"""Run sysbench against Sinter, MySQL and MariaDB in turn, with equal durability and memory."""

import os
import platform
import signal
import sys
import time
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from . import products
from .products import Product
from .programs import ROOT, BenchmarkError, need
from .report import Footprint, Load, print_servers, print_workloads
from .server import Server, started
from .sysbench import WORKLOADS, Run, Sysbench

WARM_UP_SECONDS = 3


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> Namespace:
    parser = ArgumentParser(
        "scripts/bench", description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--threads", type=positive, default=16, help="client connections")
    add("--rows", type=positive, default=1_000_000, help="size of the table")
    add("--seconds", type=positive, default=10, help="length of one run")
    add("--rounds", type=positive, default=3, help="runs of each workload on each server")
    add("--memory", type=positive, default=2048, metavar="MIB", help="each server's cache")
    for flag, names in [("--workloads", list(WORKLOADS)), ("--servers", products.NAMES)]:
        add(flag, nargs="+", choices=names, default=names, metavar="NAME", help="which to run")
    add("--sinter", type=Path, metavar="BINARY", help="measure this one instead of building one")
    # Not the system's temporary directory: that may be in memory, where a sync is free.
    add("--directory", type=Path, default=ROOT / "target", help="where the data is kept meanwhile")
    return parser.parse_args()


def progress(message: str) -> None:
    print(message, file=sys.stderr)


def measure_footprint(product: Product, directory: Path) -> Footprint:
    start = time.monotonic()
    with started(product, directory, options=[]) as server:
        seconds = time.monotonic() - start
        return Footprint(server.query("SELECT VERSION()"), seconds, server.resident_bytes())


def measure_workload(
    sysbench: Sysbench, servers: list[Server], workload: str, options: Namespace
) -> dict[str, list[Run]]:
    for server in servers:
        sysbench.measure(server, workload, min(WARM_UP_SECONDS, options.seconds))
    runs: dict[str, list[Run]] = {server.name: [] for server in servers}
    for number in range(options.rounds):
        first = number % len(servers)
        for server in servers[first:] + servers[:first]:
            run = sysbench.measure(server, workload, options.seconds)
            runs[server.name].append(run)
            progress(f"{workload} {number + 1}, {server.name}: {run.events_per_second:,.0f}/s")
    return runs


def compare(options: Namespace) -> None:
    sysbench = Sysbench(need("need_sysbench", "sysbench"), options.rows, options.threads)
    names = [name for name in products.NAMES if name in options.servers]
    contenders = [products.install(name, options.sinter) for name in names]
    directory = options.directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)

    footprints = {product.name: measure_footprint(product, directory) for product in contenders}
    with ExitStack() as running:
        servers, loads = [], {}
        for product in contenders:
            progress(f"loading {options.rows:,} rows into {product.name}")
            server = running.enter_context(
                started(product, directory, product.tuning(options.memory))
            )
            loads[server.name] = Load(sysbench.load(server), server.disk_bytes())
            servers.append(server)
        results = {
            workload: measure_workload(sysbench, servers, workload, options)
            for workload in WORKLOADS
            if workload in options.workloads
        }

    print(
        f"\n{options.rows:,} rows, {options.threads} threads, {options.memory} MiB,"
        f" {options.rounds} x {options.seconds} s, on {os.cpu_count()} {platform.machine()} cores"
    )
    print_servers(footprints, loads)
    print_workloads(results)


def main() -> None:
    # Unwinds as Ctrl-C does, which stops the servers and removes their data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        compare(parse_options())
    except BenchmarkError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")


if __name__ == "__main__":
    main()
