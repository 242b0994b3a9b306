"""Run sysbench against Sinter, MySQL and MariaDB in turn, with equal durability and memory.

The throughput suite runs its workloads, and the shop suite the kinds of event in shop.lua.
The schema suite changes the table while a workload runs.
The cluster suite runs some on one node over storage servers, by default with 20,000 rows, 256 MiB
and one round of 3 seconds. The binlog suite reads the binary log, during and after inserts. The
search suite queries orders through search indexes, and has one follow sysbench's writes. The
import suite loads a CSV file, in the order of its key and shuffled. The sustained suite runs
write_only for ten minutes, and a hot row and a queue for a fifth of that. The soak suite keeps
Sinter busy, by default with 1,000 connections, 200,000 rows and 256 MiB of cache for 15 minutes.
"""

import itertools
import os
import platform
import signal
import sys
import time
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from . import binlog, bulk, changes, chart, cluster, products, report, search, soak
from .products import Product
from .programs import ROOT, BenchmarkError, need, progress
from .report import Footprint, Load
from .server import Server, free_port, started
from .sysbench import DATABASE, SHOP, SHOP_KINDS, WORKLOADS, Course, Run, Sysbench, Tally

WARM_UP_SECONDS = 3
NEXTVAL = "nextval"
FOLLOWED_ROWS = 1_000_000
GTID_OPTIONS = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--binlog-row-metadata=FULL"]
CLUSTER_DEFAULTS = {
    "rows": [20_000],
    "seconds": 3,
    "rounds": 1,
    "memory": 256,
    "workloads": ["point_select", "update_index", "read_write", "insert"],
}
SUSTAINED_DEFAULTS = {"seconds": 600, "servers": ["sinter"]}
SMALL_SHOP_ROWS = 10_000
SOAK_DEFAULTS = {"rows": [200_000], "seconds": 900, "threads": 1000, "memory": 256}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> Namespace:
    parser = ArgumentParser(
        "scripts/bench", description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--suite", choices=SUITES, default="throughput", help="what to measure")
    add("--threads", type=positive, default=16, help="client connections")
    add("--rows", type=positive, nargs="+", default=[1_000_000], help="sizes of the table")
    add("--seconds", type=positive, default=10, help="length of one run")
    add("--rounds", type=positive, default=3, help="runs of each workload or change")
    add("--memory", type=positive, default=2048, metavar="MIB", help="each server's cache")
    for flag, names in [
        ("--servers", products.NAMES),
        ("--workloads", list(WORKLOADS)),
        ("--kinds", list(SHOP_KINDS)),
        ("--changes", [*changes.CHANGES, NEXTVAL]),
    ]:
        add(flag, nargs="+", choices=names, default=names, metavar="NAME", help="which to run")
    add("--load", choices=["read_write", "write_only"], default="read_write", help="during changes")
    add(
        "--backends",
        nargs="+",
        choices=cluster.BACKENDS,
        default=["mysql", "kvrocks"],
        help="of clusters",
    )
    add("--shards", type=positive, nargs="+", default=[1, 2, 4], help="servers in a cluster")
    orders = ["sorted", "shuffled"]
    add("--orders", nargs="+", choices=orders, default=orders, help="of the imported rows")
    add("--cpu-percents", type=positive, nargs="*", default=[45, 2], help="of imports under load")
    add("--chart", type=Path, metavar="FILE", help="draw the throughput beside MySQL's")
    add("--sinter", type=Path, metavar="BINARY", help="measure this one instead of building one")
    # Not the system's temporary directory: that may be in memory, where a sync is free.
    add("--directory", type=Path, default=ROOT / "target", help="where the data is kept meanwhile")
    defaults = {"cluster": CLUSTER_DEFAULTS, "sustained": SUSTAINED_DEFAULTS, "soak": SOAK_DEFAULTS}
    parser.set_defaults(**defaults.get(parser.parse_args().suite, {}))
    options = parser.parse_args()
    if options.chart and (options.suite != "throughput" or "mysql" not in options.servers):
        parser.error("--chart needs the throughput suite, with mysql among the servers")
    if options.suite == "sustained" and options.seconds < 30:
        parser.error("the sustained suite needs --seconds 30 or more")
    return options


def measure_footprint(product: Product, directory: Path) -> Footprint:
    start = time.monotonic()
    with started(product, directory, options=[]) as server:
        seconds = time.monotonic() - start
        return Footprint(server.query("SELECT VERSION()"), seconds, server.resident_bytes())


def measure_workload(
    measure: Callable[[Server, str, int], Run],
    servers: list[Server],
    workload: str,
    options: Namespace,
) -> dict[str, list[Run]]:
    for server in servers:
        measure(server, workload, min(WARM_UP_SECONDS, options.seconds))
    runs: dict[str, list[Run]] = {server.name: [] for server in servers}
    for number in range(options.rounds):
        first = number % len(servers)
        for server in servers[first:] + servers[:first]:
            run = measure(server, workload, options.seconds)
            runs[server.name].append(run)
            progress(f"{workload} {number + 1}, {server.name}: {run.events_per_second:,.0f}/s")
    return runs


def install_contenders(options: Namespace) -> list[Product]:
    names = [name for name in products.NAMES if name in options.servers]
    return [products.install(name, options.sinter) for name in names]


def compare_throughput(sysbench: Sysbench, options: Namespace) -> None:
    contenders, directory = install_contenders(options), options.directory
    footprints = {product.name: measure_footprint(product, directory) for product in contenders}
    with ExitStack() as running:
        servers, loads = [], {}
        for product in contenders:
            progress(f"loading {sysbench.rows:,} rows into {product.name}")
            server = running.enter_context(
                started(product, directory, product.tuning(options.memory))
            )
            loads[server.name] = Load(sysbench.load(server), server.disk_bytes())
            servers.append(server)
        results = {
            workload: measure_workload(sysbench.measure, servers, workload, options)
            for workload in WORKLOADS
            if workload in options.workloads
        }

    print_heading(sysbench, f"{options.rounds} x {options.seconds} s", options)
    report.print_servers(footprints, loads)
    report.print_workloads(results)
    if options.chart:
        chart.draw(results, options.chart)


def compare_shops(sysbench: Sysbench, options: Namespace) -> None:
    with ExitStack() as running:
        servers, sizes = [], {}
        for product in install_contenders(options):
            progress(f"loading {sysbench.rows:,} orders into {product.name}")
            tuning = product.tuning(options.memory)
            servers.append(running.enter_context(started(product, options.directory, tuning)))
            sysbench.prepare(servers[-1], script=SHOP)
            servers[-1].settle()
            sizes[product.name] = servers[-1].table_bytes(DATABASE, "orders")
        results = {
            kind: measure_workload(sysbench.measure_shop, servers, kind, options)
            for kind in options.kinds
        }

    print_heading(sysbench, f"{options.rounds} x {options.seconds} s", options)
    report.print_workloads(results)
    report.print_sizes(sizes)


def compare_changes(sysbench: Sysbench, options: Namespace) -> None:
    results, idle_seconds = {}, {}
    ids: dict[str, dict[str, list[Run]]] = {}
    for product in install_contenders(options):
        name = product.name
        progress(f"loading {sysbench.rows:,} rows into {name}")
        with started(product, options.directory, product.tuning(options.memory)) as server:
            idle_seconds[name] = changes.load(sysbench, server)
            # MySQL has no sequences.
            if NEXTVAL in options.changes and not isinstance(product, products.MySql):
                for workload, run in changes.measure_nextval(sysbench, server).items():
                    ids.setdefault(workload, {})[name] = [run]
            results[name] = changes.measure(
                sysbench, server, options.load, options.changes, options.rounds
            )

    print_heading(sysbench, f"under {options.load}", options)
    report.print_changes(results, idle_seconds)
    if ids:
        report.print_workloads(ids)


def compare_clusters(sysbench: Sysbench, options: Namespace) -> None:
    sinter = products.install_sinter(options.sinter)
    workloads = [workload for workload in WORKLOADS if workload in options.workloads]
    results: dict[str, dict[str, cluster.Round]] = {workload: {} for workload in workloads}
    latencies = {}
    for backend, shards in itertools.product(options.backends, options.shards):
        name = f"{shards} x {backend}"
        progress(f"loading {sysbench.rows:,} rows into {name}")
        with cluster.running(sinter, backend, shards, options.memory, options.directory) as it:
            it.load(sysbench)
            if backend != "kvrocks" and shards == min(options.shards):
                latencies[name] = it.compare_latency(sysbench)
            for load in workloads:
                results[load][name] = it.measure(sysbench, load, options.seconds, options.rounds)

    print_heading(sysbench, f"{options.rounds} x {options.seconds} s", options)
    report.print_clusters(results)
    if latencies:
        report.print_latencies(latencies)


def compare_logs(sysbench: Sysbench, options: Namespace) -> None:
    results = {}
    for product in install_contenders(options):
        # MariaDB's log has other events.
        if not isinstance(product, products.MariaDb):
            tuning = product.tuning(options.memory)
            tuning += GTID_OPTIONS if isinstance(product, products.MySql) else []
            with started(product, options.directory, tuning) as server:
                results[server.name] = binlog.measure(
                    sysbench, server, options.seconds, options.rounds
                )

    print_heading(sysbench, f"{options.rounds} x {options.seconds} s", options)
    report.print_logs(results)


def compare_searches(sysbench: Sysbench, options: Namespace) -> None:
    results, memories, following = {}, {}, {}
    for product in install_contenders(options):
        # MariaDB's text search is InnoDB's too.
        if isinstance(product, products.MariaDb):
            continue
        progress(f"loading {sysbench.rows:,} orders into {product.name}")
        with started(product, options.directory, product.tuning(options.memory)) as server:
            search.load(server, sysbench.rows)
            with search.watching_memory(server) as memories[server.name]:
                results[server.name] = search.measure(server, options.rounds)
                if isinstance(product, products.Sinter):
                    written = replace(sysbench, rows=min(sysbench.rows, FOLLOWED_ROWS))
                    following = search.measure_following(written, server, options.seconds)

    search.require_agreement(results)
    print_heading(sysbench, f"{options.rounds} x {search.QUERIES} queries", options)
    report.print_searches(results, memories)
    if following:
        report.print_following(following)


def compare_imports(sysbench: Sysbench, options: Namespace) -> None:
    results: dict[str, dict[str, list[bulk.Loading]]] = {}
    disturbance: dict[str, list[Tally]] = {}
    contenders = install_contenders(options)
    with TemporaryDirectory(prefix="bench-", dir=options.directory) as directory:
        path = Path(directory, "rows.csv")
        for order in options.orders:
            progress(f"writing {sysbench.rows:,} rows, {order}")
            bulk.write_file(path, sysbench.rows, is_shuffled=order == "shuffled")
            for _, product in itertools.product(range(options.rounds), contenders):
                tuning = product.tuning(options.memory)
                if not isinstance(product, products.Sinter):
                    tuning.append(f"--secure-file-priv={directory}")
                with started(product, options.directory, tuning) as server:
                    loading = bulk.measure(product, server, path)
                results.setdefault(order, {}).setdefault(server.name, []).append(loading)
            if len({it.tally for rounds in results[order].values() for it in rounds}) > 1:
                raise BenchmarkError("the servers loaded different rows")
        if isinstance(sinter := contenders[0], products.Sinter) and options.cpu_percents:
            with started(sinter, options.directory, sinter.tuning(options.memory)) as server:
                read = replace(sysbench, rows=min(sysbench.rows, FOLLOWED_ROWS))
                disturbance = bulk.measure_disturbance(
                    sinter, server, path, read, options.cpu_percents
                )

    print_heading(sysbench, f"{options.rounds} rounds", options)
    report.print_imports(results, disturbance)


def compare_courses(sysbench: Sysbench, options: Namespace) -> None:
    results: dict[str, dict[str, Course]] = {"write_only": {}, "hot_row": {}, "queue": {}}
    shop = replace(sysbench, rows=SMALL_SHOP_ROWS)
    for product in install_contenders(options):
        name, tuning = product.name, product.tuning(options.memory)
        with started(product, options.directory, tuning) as server:
            sysbench.load(server)
            results["write_only"][name] = sysbench.follow(server, "write_only", options.seconds)
        with started(product, options.directory, tuning) as server:
            shop.prepare(server, script=SHOP)
            for kind in ["hot_row", "queue"]:
                results[kind][name] = shop.follow(server, kind, options.seconds // 5)

    print_heading(sysbench, "events per second", options)
    report.print_courses(results)


def run_soak(sysbench: Sysbench, options: Namespace) -> None:
    sinter, http = products.install_sinter(options.sinter), f"127.0.0.1:{free_port()}"
    with soak.broker(options.directory) as queue:
        flags = [*sinter.tuning(options.memory), f"--queue=events={queue}", f"--http={http}"]
        with started(sinter, options.directory, flags) as server:
            result = soak.measure(sysbench, server, f"http://{http}/metrics", options.seconds)

    print_heading(sysbench, f"{options.seconds} s", options)
    report.print_soak(result)


SUITES = {
    "throughput": compare_throughput,
    "shop": compare_shops,
    "schema": compare_changes,
    "cluster": compare_clusters,
    "binlog": compare_logs,
    "search": compare_searches,
    "import": compare_imports,
    "sustained": compare_courses,
    "soak": run_soak,
}


def print_heading(sysbench: Sysbench, conditions: str, options: Namespace) -> None:
    print(
        f"\n{sysbench.rows:,} rows, {sysbench.threads} threads, {options.memory} MiB,"
        f" {conditions}, on {os.cpu_count()} {platform.machine()} cores"
    )


def compare(options: Namespace) -> None:
    program = need("need_sysbench", "sysbench")
    options.directory = options.directory.resolve()
    options.directory.mkdir(parents=True, exist_ok=True)
    for rows in options.rows:
        SUITES[options.suite](Sysbench(program, rows, options.threads), options)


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
