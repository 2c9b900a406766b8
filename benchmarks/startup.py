"""How much longer `gc start` takes than the bare server does."""

import statistics
import time

from benchmarks import plain
from benchmarks.scratch import report, scratch_city


def measure(repeats: int) -> None:
    ours, bare = [], []
    for _ in range(repeats):
        with scratch_city() as city:
            start = time.perf_counter()
            city.gc("start")
            ours.append(1000 * (time.perf_counter() - start))
        start = time.perf_counter()
        with plain.stock_server():
            bare.append(1000 * (time.perf_counter() - start))
    more = (statistics.median(ours) - statistics.median(bare)) / 1000
    report(
        "gc start, against the bare server's start", ours, bare, "ms", f"{more:+.2f} s; <= +1.5 s"
    )
