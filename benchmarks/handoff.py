"""The time from one step to the next, in a chain whose agent is `true`."""

from benchmarks import plain
from benchmarks.scratch import chain, report, scratch_city, seconds_until_passed

LENGTH = 100


def measure(repeats: int) -> None:
    ours, stock, tuned = [], [], []
    with scratch_city() as city, plain.stock_server() as slow, plain.tuned_server() as fast:
        city.gc("start")
        city.run(chain(3), agent="true")
        formula = city.formula(chain(LENGTH))
        for _ in range(repeats):
            ours.append(seconds_until_passed(city, [city.sling(formula, agent="true")]))
            stock.append(plain.seconds_for_chains(slow, LENGTH))
            tuned.append(plain.seconds_for_chains(fast, LENGTH))
    ours, stock, tuned = ([1000 * s / LENGTH for s in one] for one in (ours, stock, tuned))
    report(
        "Hand-off, against empty activities on a stock server", ours, stock, "ms/step", "<= 0.33"
    )
    report("Hand-off, against empty activities on our server", ours, tuned, "ms/step", "<= 2")
