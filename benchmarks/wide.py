"""Every command that needs no running city, in a small city and a large one."""

import statistics

from benchmarks.commands import BASELINE, milliseconds
from benchmarks.dashboard import SIZES, fill
from benchmarks.scratch import chain, scratch_city

COMMANDS = """
gc agent list; gc config show; gc convoy list; gc convoy create Batch mc-b1; gc costs; gc doctor
gc event emit ping; gc events --seq; gc events --type ping; gc formula list
gc formula show mol-scoped-work; gc formula cook {formula}; gc gate list; gc import list; gc lint
gc mail send worker -s Hello -m There; gc mail inbox worker; gc order list; gc order check
gc order history; gc prime worker; gc provider list; gc rig list; gc run list; gc run show {run}
gc session list; gc sling worker Something; gc status; gc version; gc wait list; gc why {run}
bd blocked; bd comment mc-b1 Seen; bd comments mc-b1; bd create Task; bd dep list mc-b1
bd dep tree {run}; bd formula list; bd gate list; bd label list mc-b1; bd list --all
bd list --metadata-field gc.root_bead_id={run}; bd mol current; bd mol list; bd prime; bd ready
bd search absent; bd show {run}; gt mq list
"""


def measure(repeats: int) -> None:
    commands = [one.strip() for one in COMMANDS.replace("\n", ";").split(";") if one.strip()]
    ratios: dict[str, list[float]] = {command: [] for command in commands}
    for counts in SIZES.values():
        with scratch_city() as city:
            names = {"run": fill(city, *counts), "formula": city.formula(chain(8))}
            for command in commands:
                argv = command.format(**names).split()
                ratios[command].append(
                    statistics.median(
                        milliseconds(city, argv) / milliseconds(city, BASELINE)
                        for _ in range(repeats)
                    )
                )
    print(f"{'Against `import typer`':<58} {'small':>6} {'large':>6}")
    for command, (small, large) in sorted(ratios.items(), key=lambda row: -row[1][1]):
        print(f"{command:<58} {small:6.1f} {large:6.1f}")
