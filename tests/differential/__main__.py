"""The command line. The servers are on 127.0.0.1, at SINTER_PORT and MYSQL_PORT."""

import argparse
import math
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from . import trial
from .constructs import Construct
from .scenario import Scenario


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="differential")
    parser.add_argument("--queries", type=int, default=3000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="the first scenario's; default: 1")
    parser.add_argument("--jobs", type=int, default=2, help="scenarios at once; default: 2")
    parser.add_argument("--contradictions", action="store_true", help="list MySQL's own")
    parser.add_argument("--setup", action="store_true", help="only print the seed's tables as SQL")
    return parser.parse_args()


def report(tally: trial.Tally) -> bool:
    """Print the counts, and return whether the test passed."""
    print(f"{'construct':<26}{'ran':>8}{'gave rows':>11}")
    for construct in Construct:
        print(f"{construct:<26}{tally.ran[construct]:>8}{tally.gave_rows[construct]:>11}")
    unreached = [construct for construct in Construct if not tally.gave_rows[construct]]
    if unreached:
        print(f"not reached: {', '.join(unreached)}")
    print(
        f"{tally.statements} statements, of which MySQL refused {tally.errors}: "
        f"{len(tally.differences)} differences, and {len(tally.contradictions)} "
        "where MySQL gave Sinter's answer only under another plan"
    )
    return not tally.differences and not unreached


def main() -> int:
    options = arguments()
    if options.setup:
        for sql in Scenario(options.seed).setup(f"seed_{options.seed}", with_indexes=True):
            print(f"{sql};")
        return 0
    scenarios = math.ceil(options.queries / trial.STATEMENTS_PER_SCENARIO)
    run = partial(trial.run, int(os.environ["SINTER_PORT"]), int(os.environ["MYSQL_PORT"]))
    total = trial.Tally()
    with ProcessPoolExecutor(options.jobs) as pool:
        for tally in pool.map(run, range(options.seed, options.seed + scenarios)):
            for difference in tally.differences:
                print(difference, flush=True)
            for contradiction in tally.contradictions if options.contradictions else []:
                print(f"(by plan) {contradiction}", flush=True)
            total.add(tally)
    return 0 if report(total) else 1


if __name__ == "__main__":
    sys.exit(main())
