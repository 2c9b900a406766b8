"""A step's children, and `waits_for`, which waits for them."""

from gascity.engine.node import Outcome, Result
from gascity.formula.recipe import WaitsFor
from gascity.store import beads, definitions, dependencies, keys, runs
from gascity.store.database import Db
from gascity.store.runs import STEPS, StepRow
from gascity.work import fanout
from gascity.work.probe import Finding, Scene

STATUSES = {Outcome.PASS: "complete", Outcome.FAIL: "failed", Outcome.CANCELED: "failed"}


def children(db: Db, bead_id: str) -> list[str]:
    """The steps written under it or fanned out from it, and beads made with `--parent`."""
    found = dependencies.sources(db, bead_id, dependencies.PARENT_CHILD)
    if step := STEPS.find(db, bead_id):
        under = STEPS.select(
            db,
            "WHERE run = ? AND ref > ? AND ref < ? AND kind NOT IN ('record', 'gate')",
            *(step.run, step.ref + ".", step.ref + "/"),
        )
        for row in under:
            defined = definitions.find(db, row.id)
            if row.owner == step.id:
                found += dependencies.sources(db, row.id, dependencies.PARENT_CHILD)
            elif defined and defined.parent == step.ref and row.owner == step.owner:
                found.append(row.id)
        if spread := fanout_of(db, step):
            found += [row.id for row in fanout.sinks(db, spread)]
    return list(dict.fromkeys(found))


def fanout_of(db: Db, step: StepRow) -> StepRow | None:
    return STEPS.first(
        db, "WHERE run = ? AND ref = ? AND kind = 'fanout'", step.run, f"{step.ref}-fanout"
    )


def status(db: Db, bead_id: str) -> str:
    """As conditions spell it."""
    step = STEPS.find(db, bead_id)
    if step and step.id != step.run:
        if step.outcome:
            return STATUSES.get(step.outcome, "failed" if step.blocks else "complete")
        return "in_progress" if step.holder or step.result else "pending"
    bead = beads.get(db, bead_id)
    if bead.status == beads.CLOSED:
        failed = bead.text(keys.OUTCOME) in (Outcome.FAIL, Outcome.CANCELED)
        return "failed" if failed else "complete"
    return "in_progress" if bead.status == beads.IN_PROGRESS else "pending"


def held_step(db: Db, gate: StepRow) -> StepRow:
    return runs.step_at(db, gate.run, definitions.get(db, gate.id).parent)


def probe(scene: Scene, wait: WaitsFor) -> Finding:
    with scene.store.read() as db:
        spawner, held = runs.step_at(db, scene.run.id, wait.spawner), held_step(db, scene.step)
        found = {child: status(db, child) for child in children(db, spawner.id) if child != held.id}
        spread = fanout_of(db, spawner)
    if spread and not spread.rounds and not spread.outcome:
        return Finding(reason=f"waiting for {spread.label}", due=scene.next_poll())
    failed = [child for child, state in found.items() if state == "failed"]
    unfinished = [child for child, state in found.items() if state not in ("failed", "complete")]
    if wait.any_child and "complete" in found.values():
        return Finding(Result.PASS)
    if unfinished:
        return Finding(
            reason=f"waiting for children of {spawner.label}: {', '.join(unfinished[:5])}"
        )
    if failed:
        return Finding(Result.HARD, f"children of {spawner.label} failed: {', '.join(failed[:5])}")
    return Finding(Result.PASS)
