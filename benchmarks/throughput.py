"""Steps per second, with many short runs at once."""

from benchmarks import plain
from benchmarks.scratch import chain, report, scratch_city, seconds_until_passed, sling_many

RUNS, LENGTH = 200, 5


def measure(repeats: int) -> None:
    ours, stock = [], []
    with scratch_city() as city, plain.stock_server() as address:
        city.gc("start")
        city.run(chain(3), agent="true")
        formula = city.formula(chain(LENGTH))
        for _ in range(repeats):
            ours.append(RUNS * LENGTH / seconds_until_passed(city, sling_many(city, formula, RUNS)))
            stock.append(RUNS * LENGTH / plain.seconds_for_chains(address, LENGTH, RUNS))
    report(
        f"Throughput, {RUNS} five-step runs, against a stock server", ours, stock, "steps/s", ">= 2"
    )
