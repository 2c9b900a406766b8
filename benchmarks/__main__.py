"""Usage: python -m benchmarks [ROW...] [--repeats N] [--upstream PATH]"""

import argparse
import os
import platform
from pathlib import Path

from benchmarks import (
    commands,
    compile,
    dashboard,
    events,
    handoff,
    idle,
    size,
    startup,
    throughput,
    upstream,
    wide,
)


def against_upstream(repeats: int, binary: Path | None) -> None:
    if binary:
        upstream.measure(repeats, binary.resolve())
    else:
        print("Against upstream: skipped; give its `gc` with --upstream")


ROWS = {
    "handoff": lambda given: handoff.measure(given.repeats),
    "throughput": lambda given: throughput.measure(given.repeats),
    "upstream": lambda given: against_upstream(given.repeats, given.upstream),
    "commands": lambda given: commands.measure(given.repeats),
    "wide": lambda given: wide.measure(given.repeats),
    "startup": lambda given: startup.measure(given.repeats),
    "events": lambda given: events.measure(),
    "compile": lambda given: compile.print_growth(),
    "dashboard": lambda given: dashboard.measure(),
    "idle": lambda given: idle.measure(),
    "size": lambda given: size.measure(),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--upstream", type=Path, help="the Go Gas City's gc, beside bd and dolt")
    given = parser.parse_args()
    if unknown := set(given.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for row in given.rows or ROWS:
        ROWS[row](given)


main()
