"""Prints each ratio of the speed table, measured in one run on a copy of a store.

python -m tests.benchmark STORE [--ccusage PROGRAM] [--only commands|screen|extremes]
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmark import commands, screen
from tests.benchmark.bench import Bench

PARTS = {"commands": commands.measure, "screen": screen.measure, "extremes": screen.extremes}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmark", description=__doc__)
    parser.add_argument("store", type=Path, help="a folder like ~/.claude. It is only read")
    parser.add_argument("--ccusage", type=Path, help="the ccusage program, to compare with")
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="claude-tui-benchmark-") as scratch:
        bench = Bench(arguments.store, Path(scratch), arguments.ccusage)
        for part in arguments.only or PARTS:
            PARTS[part](bench)


main()
