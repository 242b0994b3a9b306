"""Runs the checks, or the named ones. Each starts the servers that it needs, on loopback."""

import signal
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import ExitStack

from . import encoding, feeds, formats, imports, replica
from .servers import Rig

CHECKS: dict[str, Callable[[Rig], None]] = {
    "encoding": encoding.matches_mysql,
    "changes": replica.follows_each_kind_of_change,
    "random": replica.follows_a_random_workload,
    "import": imports.reach_a_replica,
    "debezium": formats.debezium,
    "canal": formats.canal,
    "binlog": formats.binlog,
    "nats": feeds.survives_kills_on_nats,
    "refusal": feeds.is_held_by_a_refusal,
    "kafka": feeds.keeps_order_on_kafka,
    "kafka-refusal": feeds.is_held_by_a_refusal_on_kafka,
    "limit": feeds.fails_past_the_space_limit,
}
HANG_SECONDS = 900


def main() -> None:
    parser = ArgumentParser("scripts/test-replication", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=", ".join(CHECKS))
    parser.add_argument("--seed", type=int, default=1, help="of the random workload")
    parser.add_argument("--steps", type=int, default=150, help="its schema changes")
    options = parser.parse_args()
    # Unwinds as Ctrl-C does, which stops the servers.
    for ending in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    with ExitStack() as lasting:
        rig = Rig(lasting, options.seed, options.steps)
        for name in options.checks or CHECKS:
            signal.alarm(HANG_SECONDS)
            began = time.monotonic()
            with rig.check():
                CHECKS[name](rig)
            print(f"{name}: passed in {time.monotonic() - began:.0f} s", file=sys.stderr)


main()
