"""Each dashboard page, in a small city and a large one, against a page that does nothing."""

import statistics
import time
from dataclasses import asdict

from benchmarks.history import SCALES, age
from benchmarks.scratch import report, scratch_city
from tests.served import Client, serving

NOTHING = "nowhere"
"""It is guarded, routed and rendered like any other, and reads nothing from the store."""
PAGES = (
    *("", "agents", "orders", "orders?name=o1", "events", "events?type=order.failed"),
    *("runs", "runs?state=open", "runs?state=fail", "runs?q=absent"),
    *("runs/{ended}", "runs/{run}", "runs/{fanout}", "runs/{drain}"),
    *("steps/{step}", "steps/{last}", "steps/{spread}", "sessions/{session}"),
)


def milliseconds(site: Client, path: str) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        site.page(path, 404 if path == NOTHING else 200)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def measure(repeats: int = 3) -> None:
    for size, scale in SCALES.items():
        with scratch_city() as city, serving(city.layout) as site:
            marks = asdict(age(city, scale))
            for page in PAGES:
                path = page.format_map(marks)
                pairs = [
                    (milliseconds(site, path), milliseconds(site, NOTHING)) for _ in range(repeats)
                ]
                ours, baseline = zip(*pairs, strict=True)
                report(f"dashboard, {size} city: /{page}", ours, baseline, "ms")


if __name__ == "__main__":
    measure()
