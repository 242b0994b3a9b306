"""Draws each server's throughput as a multiple of MySQL's."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .sysbench import Run, ratio

COLOURS = {"Sinter": "#c2410c", "MySQL": "#94a3b8", "MariaDB": "#475569"}
BAR = 0.27


def draw(results: dict[str, dict[str, list[Run]]], path: Path) -> None:
    """`results` holds each workload's rounds, by server."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for place, name in enumerate(next(iter(results.values()))):
        ratios = [ratio(it[name], it["MySQL"]) for it in results.values()]
        rows = [row + (place - 1) * BAR for row in range(len(results))]
        axes.barh(rows, ratios, BAR, label=name, color=COLOURS[name])
    axes.set_yticks(range(len(results)), list(results))
    axes.set_xlabel("Events per second, as a multiple of MySQL's")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
