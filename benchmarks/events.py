"""From an event's commit to the start of its handler. Run: python -m benchmarks.events"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from gascity.city.layout import Layout
from gascity.orchestrator import control
from gascity.store import events
from gascity.work.access import open_store

TARGET = 0.25
PAUSE = 0.1
"""Between events, so that each finds the order idle."""
ORDER = '[order]\ntrigger = "event"\non = "bench.ping"\nexec = "echo > started"\n'


def latencies(count: int) -> list[float]:
    with tempfile.TemporaryDirectory() as directory:
        layout = Layout(Path(directory).resolve())
        layout.config.write_text('[workspace]\nname = "bench"\n')
        (layout.root / "orders").mkdir()
        (layout.root / "orders" / "pong.toml").write_text(ORDER)
        os.mkfifo(started := layout.root / "started")
        store, times = open_store(layout), []
        control.start(layout)
        try:
            for _ in range(count + 1):
                begun = time.perf_counter()
                with store.write() as db:
                    events.emit(db, "bench.ping")
                started.read_text()
                times.append(time.perf_counter() - begun)
                time.sleep(PAUSE)
        finally:
            control.stop(layout)
    return times[1:]  # The first waits for the city to read its orders.


def measure(count: int = 50) -> float:
    times = sorted(latencies(count))
    median = statistics.median(times)
    print(
        f"event to handler: median {median * 1000:.0f} ms, slowest {times[-1] * 1000:.0f} ms "
        f"of {count} (target: a median under {TARGET * 1000:.0f} ms)"
    )
    return median


if __name__ == "__main__":
    measure()
