"""Every command that needs no model, terminal or network, in a small city and a large one."""

import re
import shlex
import statistics
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

from benchmarks.commands import BASELINE, milliseconds
from benchmarks.history import SCALES, Landmarks, age
from benchmarks.scratch import chain, scratch_city
from gascity.engine.node import Result
from gascity.store import beads
from gascity.store.beads import Bead
from tests import repos
from tests.formulas import step, steps
from tests.harness import City, unique
from tests.staged import stage, work

SCRIPT = Path(__file__).with_name("wide.txt")


def paragraphs() -> list[list[str]]:
    text = re.sub(r"(?m)^#.*\n", "", SCRIPT.read_text()).strip()
    return [re.split(r"; |\n", paragraph) for paragraph in text.split("\n\n")]


class Targets(dict[str, str]):
    """What each `{name}` of the script stands for in one pass. It is made when first named."""

    def __init__(self, city: City, marks: Landmarks, scale: int) -> None:
        super().__init__(asdict(marks), new=unique("new"), outside=str(city.root.parent))
        self._city, self._many = city, 5 * scale

    def __missing__(self, name: str) -> str:
        self[name] = getattr(self, "_" + name.rstrip("0123456789"))()
        return self[name]

    def _formula(self) -> str:
        return self._city.formula(chain(8))

    def _pack(self) -> str:
        manifest = '[pack]\nname = "empty"\nschema = 2\n'
        return str(self._city.write(f"packs/{self['new']}/pack.toml", manifest).parent)

    def _task(self, *more: str) -> str:
        return self._city.bd("create", "Task", "--silent", *more).stdout.strip()

    def _tasks(self) -> str:
        with self._city.store.write() as db:
            ids = beads.new_ids(db, "mc", self._many)
            beads.insert(db, *(Bead(id=one, rig="", title="Task") for one in ids))
        return " ".join(ids)

    def _batch(self) -> str:
        return self._city.json("convoy", "create", "Batch", *self._tasks().split())["convoy_id"]

    def _long(self) -> str:
        return self._city.formula(chain(self._many))

    def _stranded(self) -> str:
        """A long run that failed at its first step."""
        work(self._city, root := stage(self._city, chain(self._many)), "s0", Result.HARD)
        return root

    def _owned(self) -> str:
        return self._city.json("convoy", "create", "Batch", self._task(), "--owned")["convoy_id"]

    def _message(self) -> str:
        return self._city.json("mail", "send", "worker", "Hello")["id"]

    def _molecule(self) -> str:
        return self._city.json("formula", "cook", self["formula"])["root_id"]

    def _cooked(self) -> str:
        return self._city.json("formula", "cook", self["long"])["root_id"]

    def _gate(self) -> str:
        root = stage(self._city, steps(step("ship", gate={"type": "human"})))
        return next(row.id for row in self._city.steps(root).values() if row.kind == "gate")

    def _finished(self, result: Result = Result.PASS) -> str:
        work(self._city, root := stage(self._city, chain(1)), "s0", result)
        return root

    def _failed(self) -> str:
        return self._finished(Result.HARD)

    def _live(self) -> str:
        return work(self._city, stage(self._city, chain(1)), "s0", None).directory.name

    def _wait(self) -> str:
        on = ["--on-beads", self._task()]
        return self._city.json("session", "wait", self._live(), *on)["wait_id"]

    def _checkout(self) -> str:
        """On a branch with a commit to hand in."""
        checkout = repos.repository(self._city.root / "checkouts" / self["new"])
        repos.git(checkout, "switch", "-qc", "work")
        repos.commit(checkout, {"b.txt": "two\n"}, "Second")
        return str(checkout)

    def _git(self) -> str:
        return repos.add_rig(self._city, self["checkout"])

    def _handed(self) -> str:
        return self._task("--rig", self["git"])

    def _passed(self) -> str:
        formula = self._city.formula(steps(step("edit", "touch c; git add c; git commit -m C")))
        root = self._city.sling(formula, agent=f"{self['git']}/script")
        self._city.outcome(root)
        return root


def call(command: str, targets: Targets) -> tuple[list[str], dict[str, str]]:
    """A line of the script as arguments, and the environment that it starts with."""
    argv, env = shlex.split(command.format_map(targets)), {}
    while "=" in argv[0]:
        env.update([argv.pop(0).split("=")])
    return argv, env


def ratios(scale: int, repeats: int) -> dict[str, float]:
    found = defaultdict(list)
    with scratch_city() as city:
        marks = age(city, scale)
        for commands in paragraphs():
            for _ in range(repeats):
                targets = Targets(city, marks, scale)
                for command in commands:
                    took = milliseconds(city, *call(command, targets))
                    found[command].append(took / milliseconds(city, BASELINE))
    return {command: statistics.median(each) for command, each in found.items()}


def measure(repeats: int) -> None:
    small, large = ratios(SCALES["small"], repeats), ratios(SCALES["large"], repeats)
    print(f"{'Against `import typer`':<70} {'small':>6} {'large':>6}")
    for command in sorted(large, key=large.__getitem__, reverse=True):
        print(f"{command:<70} {small[command]:6.1f} {large[command]:6.1f}")
