"""Whether the cost of a step grows with its run, or with the number of runs."""

from collections.abc import Callable

import psutil

from benchmarks.scratch import chain, report, scratch_city, seconds_until_passed, sling_many
from gascity.store import beads, convoys
from gascity.store.beads import Bead
from tests.formulas import step, steps
from tests.harness import City

Load = Callable[[City, int], list[str]]


def long_run(city: City, count: int) -> list[str]:
    return sling_many(city, city.formula(chain(count)), 1)


def many_runs(city: City, count: int) -> list[str]:
    return sling_many(city, city.formula(chain(1)), count)


def wide_fan_out(city: City, count: int) -> list[str]:
    template = '[[template]]\nid = "{target}.do"\ntitle = "Do"\n'
    bond = city.formula(template, head='type = "expansion"')
    listing = {"gc.output_json": f'{{"items": {list(range(count))}}}'}
    fan = step("fan", metadata=listing, on_complete={"for_each": "output.items", "bond": bond})
    return sling_many(city, city.formula(steps(fan, step("after", "", "fan"))), 1)


def drain(city: City, count: int) -> list[str]:
    with city.store.write() as db:
        convoy, *members = beads.new_ids(db, "mc", count + 1)
        beads.insert(db, *(Bead(id=member, rig="", title="Member") for member in members))
        convoys.insert(db, Bead(id=convoy, rig="", title="All", type=convoys.TYPE), members)
    each = step("each", drain={"formula": city.formula(chain(1)), "max_units": count})
    return [city.json("sling", "true", convoy, "--on", city.formula(steps(each)))["workflow_id"]]


LOADS: dict[str, tuple[Load, int]] = {
    "steps in a chain": (long_run, 10_000),
    "open runs": (many_runs, 2000),
    "items in a fan-out": (wide_fan_out, 5000),
    "members in a drain": (drain, 1000),
}


def cost(load: Load, count: int) -> tuple[float, float]:
    """Milliseconds, and kilobytes that the orchestrator grew by, for each of `count`."""
    with scratch_city() as city:
        city.gc("start")
        city.run(chain(3), agent="true")
        orchestrator = psutil.Process(city.json("status")["orchestrator"]["pid"])
        before = orchestrator.memory_info().rss
        seconds = seconds_until_passed(city, load(city, count))
        return 1000 * seconds / count, (orchestrator.memory_info().rss - before) / 1024 / count


def measure() -> None:
    """Once each: every figure is already a mean of hundreds of steps."""
    for name, (load, count) in LOADS.items():
        small, large = cost(load, count // 10), cost(load, count)
        work = f"{count:,} {name}, against {count // 10:,}"
        report(f"{work}: time", [large[0]], [small[0]], "ms each", "<= 1.3")
        report(f"{work}: memory", [large[1]], [small[1]], "kB each", "<= 1.3")
