"""Steps per second, with many short runs at once."""

import psutil

from benchmarks import plain
from benchmarks.scratch import chain, report, scratch_city, seconds_until_passed, sling_many
from tests.harness import City

RUNS, LENGTH = 200, 5
STEPS = RUNS * LENGTH


def processor_seconds(city: City) -> dict[str, float]:
    status = city.json("status")
    own, server = (
        psutil.Process(status[name]["pid"]).cpu_times() for name in ("orchestrator", "temporal")
    )
    return {
        "server": server.user + server.system,
        "orchestrator": own.user + own.system,
        "agent": own.children_user + own.children_system,
    }


def measure(repeats: int) -> None:
    ours, stock, tuned = [], [], []
    with scratch_city() as city, plain.stock_server() as slow, plain.tuned_server() as fast:
        city.gc("start")
        city.run(chain(3), agent="true")
        formula = city.formula(chain(LENGTH))
        before = processor_seconds(city)
        for _ in range(repeats):
            ours.append(STEPS / seconds_until_passed(city, sling_many(city, formula, RUNS)))
            stock.append(STEPS / plain.seconds_for_chains(slow, LENGTH, RUNS))
            tuned.append(STEPS / plain.seconds_for_chains(fast, LENGTH, RUNS))
        after = processor_seconds(city)
    work = f"Throughput, {RUNS} five-step runs"
    report(f"{work}, against a stock server", ours, stock, "steps/s", ">= 2")
    report(f"{work}, against our server", ours, tuned, "steps/s")
    each = (f"{name} {1000 * (after[name] - before[name]) / STEPS / repeats:.1f}" for name in after)
    print(f"Processor time for each step, in ms: {', '.join(each)}")
