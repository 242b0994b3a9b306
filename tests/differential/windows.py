"""Window functions."""

from .constructs import Construct
from .expressions import Expressions
from .templates import (
    WINDOW_AGGREGATES,
    WINDOW_PEER_RANKINGS,
    WINDOW_ROW_RANKINGS,
    WINDOW_VALUES,
)
from .values import ORDERED, Kind

BOUNDS = [
    "UNBOUNDED PRECEDING", "{far} PRECEDING", "{near} PRECEDING", "CURRENT ROW",
    "{near} FOLLOWING", "{far} FOLLOWING", "UNBOUNDED FOLLOWING",
]  # fmt: skip
DISTANCES = {
    Kind.INT: {"near": "1", "far": "3"},
    Kind.DECIMAL: {"near": "0.5", "far": "2"},
    Kind.DATETIME: {"near": "INTERVAL 1 HOUR", "far": "INTERVAL 2 MONTH"},
}


def window_call(expressions: Expressions, ids: list[str]) -> str:
    """`ids` tell the rows apart, which breaks ties where a function would show them."""
    dice = expressions.dice
    key = expressions.column(ORDERED)
    order = key.sql + dice.choice(["", " DESC"])
    total_order = "ORDER BY " + ", ".join([order, *ids])
    rows = f"{total_order} {_frame(expressions, 'ROWS', Kind.INT)}"
    peers = f"ORDER BY {order}"
    ranges = f"{peers} {_frame(expressions, 'RANGE', key.kind)}"
    construct, templates, windows = dice.choice(
        [
            (Construct.WINDOW_RANKING, WINDOW_PEER_RANKINGS, ["", peers, peers]),
            (Construct.WINDOW_RANKING, WINDOW_ROW_RANKINGS, [total_order]),
            (Construct.WINDOW_VALUE, WINDOW_VALUES, [total_order, rows]),
            (Construct.WINDOW_AGGREGATE, WINDOW_AGGREGATES, ["", peers, rows]),
            (Construct.WINDOW_AGGREGATE, WINDOW_AGGREGATES, [rows, ranges, ranges]),
        ]
    )
    window = dice.choice(windows)
    dice.use(construct)
    if window in (rows, ranges):
        dice.use(Construct.WINDOW_FRAME)
    if dice.chance(0.5):
        window = f"PARTITION BY {expressions.column(ORDERED).sql} {window}"
    return f"{expressions.fill(dice.choice(templates), 0)} OVER ({window})"


def _frame(expressions: Expressions, unit: str, key: Kind) -> str:
    dice = expressions.dice
    bounds = [bound for bound in BOUNDS if key in DISTANCES or "{" not in bound]
    start = dice.randrange(len(bounds) - 1)
    end = dice.randrange(max(start, 1), len(bounds))
    return f"{unit} BETWEEN {bounds[start]} AND {bounds[end]}".format_map(DISTANCES.get(key, {}))
