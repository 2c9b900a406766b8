"""Judges the conditions of until loops and of `compose.gate` against a run as it stands."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gascity.engine.node import Kind, Outcome, Result, State
from gascity.formula.conditions import CURRENT, Aggregate, Field, holds, named_steps, parse
from gascity.formula.recipe import Guard, Until
from gascity.store import beads, definitions, keys, runs
from gascity.store.database import Db
from gascity.store.runs import STEPS, StepRow
from gascity.work import offspring
from gascity.work.outputs import output_of
from gascity.work.probe import Finding, Scene

NOT_STEPS = (Kind.RECORD, Kind.FINALIZE, Kind.GATE)


class _World:
    """`levels` are the steps that a name may mean, nearest first."""

    def __init__(self, db: Db, work_dir: Path, levels: list[list[StepRow]], current: StepRow):
        self._db, self._work_dir = db, work_dir
        shown = [[s for s in level if not s.hidden and s.kind not in NOT_STEPS] for level in levels]
        self._ids = {
            name: step.id
            for level in reversed(shown)
            for step in level
            for name in (step.label, step.name)
        }
        self._ids[CURRENT] = current.id
        self._own = [step.id for step in shown[0]]

    def count(self, steps: list[StepRow]) -> None:
        self._own = [s.id for s in steps if not s.hidden and s.kind not in NOT_STEPS]

    def id_of(self, step: str) -> str | None:
        return self._ids.get(step) or (step if beads.find(self._db, step) else None)

    def status(self, step: str) -> str | None:
        bead = self.id_of(step)
        return bead and offspring.status(self._db, bead)

    def output(self, step: str) -> Any:
        return output_of(beads.get(self._db, self.id_of(step) or step))

    def children(self, step: str) -> Sequence[str]:
        return offspring.children(self._db, self.id_of(step) or step)

    def steps(self) -> Sequence[str]:
        return self._own

    def file_exists(self, path: str) -> bool:
        return (self._work_dir / path).exists()

    def env(self, name: str) -> str:
        return os.environ.get(name, "")


def _levels(db: Db, step: StepRow) -> list[list[StepRow]]:
    """The steps beside this one, then those beside each control around it."""
    levels = []
    while step.owner:
        levels.append(runs.round_of(db, step.owner, step.round))
        step = STEPS.get(db, step.owner)
    return [*levels, STEPS.select(db, "WHERE run = ? AND owner = ''", step.run)]


def until(scene: Scene) -> Finding:
    step, work_dir = scene.step, scene.work_dir()
    with scene.store.read() as db:
        loop = definitions.get(db, step.id).control
        assert isinstance(loop, Until)
        body = runs.round_of(db, step.id, step.rounds)
        first = next((s for s in body if not s.hidden and s.kind not in NOT_STEPS), step)
        world = _World(db, work_dir, [body, *_levels(db, step)], first)
        if isinstance(counted := parse(loop.condition), Aggregate) and counted.over == "steps":
            world.count(_all_rounds(db, step))
        if not holds(loop.condition, world):
            return Finding(Result.TRANSIENT, f"{loop.condition} did not hold")
    # A failure that the condition does not ask about is a failure all the same.
    asked = named_steps(loop.condition) if "failed" in loop.condition else []
    for member in body:
        if member.outcome is Outcome.FAIL and member.name not in asked:
            return Finding(Result.HARD, f"{member.label}: {member.reason}")
    return Finding(Result.PASS)


def _all_rounds(db: Db, loop: StepRow) -> list[StepRow]:
    """For `steps.complete >= 3`: the run's own steps, and every round of this loop so far."""
    return STEPS.select(db, "WHERE run = ? AND owner IN (?, ?)", loop.run, loop.owner, loop.id)


def guard(scene: Scene, gate: Guard) -> Finding:
    condition, work_dir = parse(gate.condition), scene.work_dir()
    with scene.store.read() as db:
        held = offspring.held_step(db, scene.step)
        world = _World(db, work_dir, _levels(db, scene.step), held)
        if holds(condition, world):
            return Finding(Result.PASS)
        if isinstance(condition, Field):
            settled = world.status(condition.step) in ("complete", "failed", None)
        elif isinstance(condition, Aggregate):
            kin = world.children(condition.step) if condition.over != "steps" else ()
            settled = scene.waited > 1 and not _anything_moves(db, scene.step, kin)
        else:
            settled = False
    if settled:
        return Finding(Result.HARD, f"{gate.condition} does not hold, and no longer can")
    return Finding(reason=f"waiting until {gate.condition}", due=scene.next_poll())


def _anything_moves(db: Db, gate: StepRow, kin: Sequence[str]) -> bool:
    others = STEPS.select(db, "WHERE run = ? AND state = ?", gate.run, State.RELEASED)
    if any(not (step.hidden and step.kind is Kind.GATE) for step in others):
        return True
    outside = (beads.get(db, child) for child in kin)
    return any(b.status != beads.CLOSED and b.text(keys.ROOT_BEAD_ID) != gate.run for b in outside)
