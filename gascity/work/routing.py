"""Gives a run's steps their agents."""

from gascity.engine.node import Kind
from gascity.errors import NotFoundError, did_you_mean
from gascity.formula.keys import RUN_TARGET
from gascity.store import beads, keys, pools, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, Run, StepRow
from gascity.work import demand


def route_step(db: Db, run: Run, step: StepRow, bead: Bead) -> None:
    """Stamp `bead` with its step's own `gc.run_target`, or else the run's target."""
    if not run.target or step.kind is not Kind.WORK or step.command:
        return
    wanted = bead.text(RUN_TARGET)
    pool = pools.resolve(db, wanted, run.rig) if wanted else run.target
    if not pool:
        own = [p.name for p in pools.every(db) if p.rig == run.rig and p.name not in pools.OWN]
        raise NotFoundError(
            f'formula "{run.formula}", step "{step.name}", {RUN_TARGET}: no agent "{wanted}" in '
            + (f'rig "{run.rig}"' if run.rig else "the city")
            + did_you_mean(wanted, own)
        )
    bead.metadata[keys.ROUTED_TO] = pool


def route_run(db: Db, run: Run, pool: str) -> None:
    """Send a cooked run, or what is left of a slung one, to a pool."""
    RUNS.update(db, run, target=pool)
    for step in runs.steps_of(db, run.id):
        if step.kind is Kind.WORK and not (step.outcome or step.result or step.holder):
            before = beads.get(db, step.id)
            bead = before.copy()
            route_step(db, run, step, bead)
            beads.update(db, before, bead)
            runs.revise(db, step, pool=demand.step_pool(db, step, bead))
        elif step.kind is Kind.ITEM and not step.outcome:
            runs.revise(db, step, pool=demand.step_pool(db, step))
    runs.stir(db, run.id)
    for child in runs.children(db, run.id):
        if not child.outcome:
            route_run(db, child, pool)
