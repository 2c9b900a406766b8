"""Scratch cities for benchmarks, and the way that results are printed."""

import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gascity.city.load import load_city
from gascity.orchestrator.binary import temporal_binary
from gascity.store import runs
from gascity.store.bell import Listener
from gascity.work import cook
from gascity.work.sling import Terms, sling_formula
from tests.formulas import step, steps
from tests.harness import City

IDLE_AGENT = """
[providers.true]
base = "builtin:exec"
command = "true"
"""


@contextmanager
def scratch_city() -> Iterator[City]:
    """Its agent `true` does nothing, and passes."""
    with tempfile.TemporaryDirectory(prefix="gc-bench-") as directory:
        city = City(Path(directory), temporal_binary())
        city.configure(IDLE_AGENT)
        try:
            yield city
        finally:
            city.close()


def add_rigs(city: City, packs: Sequence[str] = ()) -> None:
    """Ten, each importing these packs."""
    imports = "".join(f'imports.p{n}.source = "{pack}"\n' for n, pack in enumerate(packs) if pack)
    for name in (f"rig{number}" for number in range(10)):
        (city.root / name).mkdir()
        city.configure(f'[[rigs]]\nname = "{name}"\npath = "{name}"\nprefix = "{name}"\n{imports}')


def chain(length: int) -> str:
    return steps(*(step(f"s{n}", "", *([f"s{n - 1}"] if n else [])) for n in range(length)))


def sling_many(city: City, formula: str, count: int, agent: str = "true") -> list[str]:
    """In one transaction, so that they start at once."""
    config = load_city(city.layout)
    target = config.agent(agent)
    dish = cook.prepare(config, target.rig, formula, {})
    with city.store.write() as db:
        return [sling_formula(db, config, target, dish, Terms()).runs[0] for _ in range(count)]


def seconds_until_passed(city: City, roots: Sequence[str]) -> float:
    """From the first one's sling to the last one's end, by the store's own clock."""
    waiting, ended = list(roots), []
    with Listener(city.store.directory) as listener:
        while waiting:
            time.sleep(0.25)  # Looking more often would take processor time from the run.
            listener.wait()
            with city.store.read() as db:
                while waiting and (run := runs.named(db, waiting[-1])).outcome:
                    assert run.outcome == "pass", run
                    ended.append(run)
                    waiting.pop()
    return max(run.ended_at or 0 for run in ended) - min(run.created_at for run in ended)


def report(
    work: str, ours: Sequence[float], baseline: Sequence[float], unit: str, target: str = ""
) -> None:
    """Medians, and the least and greatest ratio among the repetitions."""
    ratios = [mine / theirs for mine, theirs in zip(ours, baseline, strict=True)]
    mine, theirs = statistics.median(ours), statistics.median(baseline)
    print(
        f"{work:<58} {mine:9.1f} {unit:<7} vs {theirs:9.1f}  {mine / theirs:6.2f}x"
        f"  ({min(ratios):.2f} to {max(ratios):.2f})  {target}",
        flush=True,
    )
