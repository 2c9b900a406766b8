"""Each dashboard page, in a small city and a large one, against a page that does nothing."""

import statistics
import time

from benchmarks.scratch import chain, report, scratch_city, sling_many
from gascity.city.load import load_city
from gascity.store import beads
from gascity.store.beads import Bead
from gascity.work.publish import publish
from tests.harness import City
from tests.served import Client, serving
from tests.staged import advance, stage, work

SIZES = {"small": (100, 10, 10), "large": (100_000, 1_000, 1_000)}
"""Beads, runs, and steps in the longest run."""
NOTHING = "nowhere"
"""It is guarded, routed and rendered like any other, and reads nothing from the store."""


def fill(city: City, bead_count: int, run_count: int, step_count: int) -> str:
    """Half of the short runs have ended. Returns the long one, which is under way."""
    with city.store.write(durable=False) as db:
        publish(db, load_city(city.layout))
        beads.insert(db, *(Bead(id=f"mc-b{n}", rig="", title=f"{n}") for n in range(bead_count)))
    for root in sling_many(city, city.formula(chain(1)), run_count, "worker")[::2]:
        advance(city, root)
        work(city, root, "s0", cost=0.01)
    root = stage(city, chain(step_count))
    for n in range(min(step_count // 2, 40)):
        work(city, root, f"s{n}", said="a line of output\n" * 100_000 * (n == 0), cost=0.01)
    return root


def milliseconds(site: Client, path: str) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        site.page(path, 404 if path == NOTHING else 200)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def measure(repeats: int = 3) -> None:
    for size, counts in SIZES.items():
        with scratch_city() as city, serving(city.layout) as site:
            root = fill(city, *counts)
            pages = {name: name for name in ("runs", "agents", "orders", "events")}
            pages = {"overview": "", **pages, "search": "runs?q=absent", "run": f"runs/{root}"}
            pages["step"] = f"steps/{city.steps(root)['s0'].id}"
            for name, path in pages.items():
                pairs = [
                    (milliseconds(site, path), milliseconds(site, NOTHING)) for _ in range(repeats)
                ]
                ours, baseline = zip(*pairs, strict=True)
                report(f"dashboard, {size} city: {name}", ours, baseline, "ms")


if __name__ == "__main__":
    measure()
