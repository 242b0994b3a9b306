"""Prints the results as Markdown tables."""

from dataclasses import dataclass
from statistics import mean, median

from . import search
from .binlog import Following
from .bulk import Loading
from .changes import Outcome
from .cluster import Latency, Round
from .soak import Soak
from .sysbench import Course, Run, Tally, overall_p99, ratio

MEGABYTE = 1e6


@dataclass(frozen=True)
class Footprint:
    """With default settings, on an empty directory."""

    version: str
    start_seconds: float
    resident_bytes: int


@dataclass(frozen=True)
class Load:
    seconds: float
    disk_bytes: int


def print_servers(footprints: dict[str, Footprint], loads: dict[str, Load]) -> None:
    rows = [
        [
            name,
            footprint.version,
            f"{footprint.start_seconds:.2f}",
            f"{footprint.resident_bytes / MEGABYTE:,.0f}",
            f"{loads[name].seconds:.1f}",
            f"{loads[name].disk_bytes / MEGABYTE:,.0f}",
        ]
        for name, footprint in footprints.items()
    ]
    _print_table(["Server", "Version", "Start s", "Idle MB", "Load s", "Disk MB"], rows)
    print("Start and Idle: default settings, from an empty directory to the first answer.")
    print("Disk: the loaded directory, with its change log but without InnoDB's redo log.")


def print_workloads(results: dict[str, dict[str, list[Run]]]) -> None:
    """`results` holds each workload's rounds, by server."""
    rows = []
    for workload, by_server in results.items():
        for name, runs in by_server.items():
            rates = [run.events_per_second for run in runs]
            compared = name != "Sinter" and "Sinter" in by_server
            rows.append(
                [
                    workload,
                    name,
                    _rate(median(rates)),
                    f"{_rate(min(rates))} to {_rate(max(rates))}",
                    f"{median(run.p99_milliseconds for run in runs):.2f}",
                    f"{median(run.cpu_microseconds_per_event for run in runs):,.0f}",
                    f"{sum(run.retries for run in runs):,}",
                    f"{ratio(by_server['Sinter'], runs):.2f}x" if compared else "",
                ]
            )
    header = ["Workload", "Server", "Events/s", "Range", "p99 ms", "CPU µs", "Retries", "Sinter is"]
    _print_table(header, rows)
    print("Medians of the rounds. CPU: the server's for one event, background work included.")


def print_sizes(sizes: dict[str, int]) -> None:
    rows = [[name, f"{size / MEGABYTE:,.0f}"] for name, size in sizes.items()]
    _print_table(["Server", "MB of the loaded orders"], rows)


def print_changes(
    results: dict[str, dict[str, list[Outcome]]], idle_seconds: dict[str, float]
) -> None:
    """`results` holds each server's changes, and `idle_seconds` what its index took unloaded."""
    rows = [["index, idle", name, f"{it:.3f}", *[""] * 7] for name, it in idle_seconds.items()]
    for change in next(iter(results.values())):
        rows += [[change, name, *_summary(it[change])] for name, it in results.items()]
    throughput = ["Events/s before", "During", "Least"]
    writes = ["Worst ms before", "During", "Failed", "Deadlocks"]
    _print_table(["Change", "Server", "Seconds", *throughput, *writes], rows)
    print("Seconds and throughput are medians of the rounds. Worst is the longest time, in any")
    print("round, from a transaction's first write to the end of its commit.")


def print_logs(results: dict[str, Following]) -> None:
    rows = [
        [
            name,
            f"{it.loaded_rows_per_second:,.0f}",
            f"{it.single_rows_per_second:,.0f}",
            f"{it.lone_p99_milliseconds:.1f}",
            f"{it.busy_p99_milliseconds:.1f}",
            f"{median(it.kept):.0%}",
            f"{min(it.kept):.0%}",
        ]
        for name, it in results.items()
    ]
    catching_up = ["Loaded rows/s", "Single rows/s"]
    delays = ["p99 ms, one writer", "All writers"]
    _print_table(["Server", *catching_up, *delays, "Writes kept", "Least"], rows)


def print_searches(
    results: dict[str, search.Searching], memories: dict[str, search.Memory]
) -> None:
    rows = []
    for kind in search.KINDS:
        for name, it in results.items():
            time, ours = median(it.milliseconds[kind]), results.get("Sinter", it).milliseconds[kind]
            factor = (
                f"{time / median(ours):.1f}x" if name != "Sinter" and "Sinter" in results else ""
            )
            build = it.build_seconds.get(kind.split(":")[0], 0)
            rows.append([kind, name, f"{time:.2f}", factor, f"{build:.1f}"])
    _print_table(["Query", "Server", "ms", "Sinter is", "Index built in s"], rows)
    for name, memory in memories.items():
        own, mapped = memory.own_bytes / MEGABYTE, memory.mapped_bytes / MEGABYTE
        print(f"{name} peaked at {own:,.0f} MB of its own, and {mapped:,.0f} MB of mapped files.")


def print_following(results: dict[str, search.Following]) -> None:
    rows = [
        [
            workload,
            "Sinter",
            f"{it.rate_without:,.0f}",
            f"{it.rate:,.0f}",
            f"{it.worst_lag_milliseconds:,}",
            f"{it.last_lag_milliseconds:,}",
        ]
        for workload, it in results.items()
    ]
    rates, lags = ["Events/s without", "With the index"], ["Worst lag ms", "At the end"]
    _print_table(["Workload", "Server", *rates, *lags], rows)


def print_clusters(results: dict[str, dict[str, Round]]) -> None:
    """`results` holds each workload's round, by cluster."""
    rows = [
        [
            workload,
            name,
            f"{it.tally.events / it.tally.seconds:,.0f}",
            f"{it.tally.p99_milliseconds:.2f}",
            f"{it.costs.round_trips / it.tally.statements:.2f}",
            f"{it.costs.requests / it.tally.statements:.2f}",
            f"{it.costs.background_requests / it.tally.statements:.2f}",
            f"{it.costs.node_cpu_seconds * 1e6 / it.tally.statements:,.0f}",
            f"{it.costs.storage_cpu_seconds * 1e6 / it.tally.statements:,.0f}",
            f"{it.tally.retries:,}",
        ]
        for workload, by_cluster in results.items()
        for name, it in by_cluster.items()
    ]
    costs = ["Round trips", "Requests", "Background", "Node µs", "Storage µs"]
    _print_table(["Workload", "Cluster", "Events/s", "p99 ms", *costs, "Retries"], rows)
    print("Costs are for one statement. A request is a batch, or a read of one partition.")
    print("Background: all other requests of the node, whose CPU is in the last columns too.")


def print_imports(
    results: dict[str, dict[str, list[Loading]]], disturbance: dict[str, list[Tally]]
) -> None:
    rows = []
    for order, by_server in results.items():
        seconds = {name: median(it.seconds for it in rounds) for name, rounds in by_server.items()}
        for name, rounds in by_server.items():
            is_compared = name != "Sinter" and "Sinter" in seconds
            factor = f"{seconds[name] / seconds['Sinter']:.1f}x" if is_compared else ""
            peak = max(it.resident_bytes for it in rounds) / MEGABYTE
            rows.append([order, name, f"{seconds[name]:.2f}", factor, f"{peak:,.0f}"])
    _print_table(["Rows", "Server", "Seconds", "Sinter is", "Memory MB"], rows)
    rows = [
        [
            "point_select",
            name,
            f"{sum(it.seconds for it in runs):.0f}",
            f"{median(it.events / it.seconds for it in runs):,.0f}",
            f"{overall_p99(runs):.2f}",
            f"{max(it.p99_milliseconds for it in runs):.2f}",
        ]
        for name, runs in disturbance.items()
    ]
    if rows:
        _print_table(["Workload", "When", "Seconds", "Events/s", "p99 ms", "Worst run's"], rows)


def print_soak(soak: Soak) -> None:
    fifths = _fifths(soak.memory_bytes)
    figures = {
        "Transactions": f"{soak.load.events:,.0f}",
        "p99 ms": f"{soak.load.p99_milliseconds:.0f}",
        "Fewest connections": f"{soak.least_connections:,.0f}",
        "Rounds of schema changes": str(soak.changes),
        "Errors": f"{soak.errors:.0f}",
        "Peak MB in each fifth": ", ".join(f"{max(it) / MEGABYTE:,.0f}" for it in fifths),
        "Transactions that the feed lacks": str(soak.feed_backlog),
        "CHECK TABLE": soak.check,
    }
    _print_table(["", "Sinter"], [list(it) for it in figures.items()])


def print_courses(results: dict[str, dict[str, Course]]) -> None:
    """`results` holds each workload's run, by server."""
    rows = [
        [
            workload,
            name,
            str(len(it.rates)),
            *(_rate(mean(fifth)) for fifth in _fifths(it.rates)),
            _rate(min(it.rates)),
            f"{it.worst_milliseconds:,.0f}",
        ]
        for workload, by_server in results.items()
        for name, it in by_server.items()
    ]
    fifths = ["First fifth", "Second", "Third", "Fourth", "Last"]
    _print_table(["Workload", "Server", "Seconds", *fifths, "Worst second", "Worst ms"], rows)


def print_latencies(results: dict[str, Latency]) -> None:
    rows = []
    for name, it in results.items():
        direct, through = _mean_microseconds(it.direct), _mean_microseconds(it.through_node)
        factor = median(ours / theirs for ours, theirs in zip(through, direct, strict=True))
        figures = [f"{median(direct):.1f}", f"{median(through):.1f}", f"{factor:.2f}x"]
        rows.append(["point_select", name, *figures])
    _print_table(["Workload", "Cluster", "Shard µs", "Sinter µs", "Sinter takes"], rows)
    print("The mean latency for one client. Shard: an ordinary table on a storage server.")


def _fifths(series: list[float]) -> list[list[float]]:
    return [series[it * len(series) // 5 : (it + 1) * len(series) // 5] for it in range(5)]


def _mean_microseconds(rounds: list[Tally]) -> list[float]:
    return [it.seconds * 1e6 / it.events for it in rounds]


def _summary(rounds: list[Outcome]) -> list[str]:
    return [
        f"{median(it.seconds for it in rounds):.3f}",
        f"{median(it.before.commits_per_second for it in rounds):,.0f}",
        f"{median(it.throughput_kept for it in rounds):.0%}",
        f"{min(it.throughput_kept for it in rounds):.0%}",
        f"{max(it.before.worst_write_milliseconds for it in rounds):,.0f}",
        f"{max(it.during.worst_write_milliseconds for it in rounds):,.0f}",
        f"{sum(it.during.other_failures for it in rounds):,}",
        f"{sum(it.during.deadlocks for it in rounds):,}",
    ]


def _rate(events_per_second: float) -> str:
    return f"{events_per_second:,.{0 if events_per_second >= 100 else 2}f}"


def _print_table(header: list[str], rows: list[list[str]]) -> None:
    """The first two columns are names, and the rest figures."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * (width - 1) + ("-" if index < 2 else ":") for index, width in enumerate(widths)]
    print()
    for row in [header, rule, *rows]:
        cells = (
            cell.ljust(width) if index < 2 else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print(f"| {' | '.join(cells)} |")
    print()
