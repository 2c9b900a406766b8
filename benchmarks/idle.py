"""What a city costs while 1,000 runs wait at gates."""

import time
from pathlib import Path

import psutil

from benchmarks.scratch import add_rigs, scratch_city, sling_many
from gascity.work.gates.decisions import waiting
from tests.formulas import step, steps

RUNS, SETTLE, WINDOW = 1000, 45, 60


def measure() -> None:
    with scratch_city() as city:
        add_rigs(city)
        city.gc("start")
        sling_many(city, city.formula(steps(step("ship", gate={"type": "human"}))), RUNS)
        while True:
            with city.store.read() as db:
                if len(waiting(db)) == RUNS:
                    break
            time.sleep(1)
        time.sleep(SETTLE)
        status = city.json("status")
        processes = [psutil.Process(status[part]["pid"]) for part in ("orchestrator", "temporal")]
        before = [process.cpu_times() for process in processes]
        faults = _children_faults(processes)
        time.sleep(WINDOW)
        shares = [
            100 * (sum(process.cpu_times()[:2]) - sum(earlier[:2])) / WINDOW
            for process, earlier in zip(processes, before, strict=True)
        ]
        sizes = [process.memory_full_info().pss / 1e6 for process in processes]
        spawned = _children_faults(processes) != faults or len(processes[0].children()) > 1
    print(
        f"Idle, 10 rigs, {len(status['agents'])} agents, {RUNS:,} waiting runs: "
        f"{sum(shares):.1f}% of a core ({shares[0]:.1f} + {shares[1]:.1f} for Temporal; < 2), "
        f"{sum(sizes):.0f} MB ({sizes[0]:.0f} + {sizes[1]:.0f}; < 500), "
        f"{'some' if spawned else 'no'} processes spawned in {WINDOW} s"
    )


def _children_faults(processes: list[psutil.Process]) -> list[str]:
    """Linux adds a child's page faults to its parent's count, however briefly the child lived."""
    stats = (Path(f"/proc/{process.pid}/stat").read_text() for process in processes)
    return [stat.rpartition(")")[2].split()[8] for stat in stats]
