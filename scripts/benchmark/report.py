"""Prints the results as Markdown tables."""

from dataclasses import dataclass
from statistics import median

from .changes import Outcome
from .sysbench import Run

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
                    f"{median(rates):,.0f}",
                    f"{min(rates):,.0f} to {max(rates):,.0f}",
                    f"{median(run.p99_milliseconds for run in runs):.2f}",
                    f"{median(run.cpu_microseconds_per_event for run in runs):,.0f}",
                    f"{sum(run.retries for run in runs):,}",
                    f"{_ratio(by_server['Sinter'], runs):.2f}x" if compared else "",
                ]
            )
    header = ["Workload", "Server", "Events/s", "Range", "p99 ms", "CPU µs", "Retries", "Sinter is"]
    _print_table(header, rows)
    print("Medians of the rounds. CPU: the server's for one event, background work included.")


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


def _ratio(ours: list[Run], theirs: list[Run]) -> float:
    """Round by round, so that a slow spell of the machine falls on both sides."""
    pairs = zip(ours, theirs, strict=True)
    return median(our.events_per_second / their.events_per_second for our, their in pairs)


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
