"""Usage: python -m benchmarks [ROW...] [--repeats N] [--upstream PATH]"""

import argparse
import importlib
import os
import platform

ROWS = ("handoff", "throughput", "startup")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for row in arguments.rows or ROWS:
        importlib.import_module(f"benchmarks.{row}").measure(arguments.repeats)


main()
