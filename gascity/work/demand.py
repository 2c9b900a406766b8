"""Which pool, if any, is asked to work a bead.

Any ready bead that is assigned or routed to an agent is demand, however it got that way. A bead
that is not a step of some run becomes a run of its own, so that all work is driven alike.
"""

from gascity.engine.dispatch import ITEMS
from gascity.engine.node import Halt, Kind, Outcome, Result, State
from gascity.formula.keys import FORMULA_NAME, KIND
from gascity.store import beads, dependencies, events, inputs, keys, lookouts, pools, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, SNAPSHOTS, STEPS, Parked, Run, Snapshot, StepRow
from gascity.store.sessions import SESSIONS

WISP = "wisp"
_DEFERRED = "it is deferred until "

MOST_REPLACEMENTS = 3
FIRST_BACK_OFF = 0.5
STUCK = ("blocked", "escalated")
"""Statuses with which a worker says that it cannot go on."""


def is_wisp(bead: Bead) -> bool:
    """Whether it is a whole formula in one bead."""
    return bead.text(KIND) == WISP and FORMULA_NAME in bead.metadata


def is_work(bead: Bead) -> bool:
    return bead.type not in beads.NOT_WORK or is_wisp(bead)


def addressee(bead: Bead) -> str:
    return bead.assignee or bead.text(keys.ROUTED_TO)


def wanted_pool(db: Db, bead: Bead) -> str:
    workable = (beads.OPEN, beads.HOOKED, *([beads.IN_PROGRESS] if bead.assignee else []))
    if not addressee(bead) or bead.status not in workable:
        return ""
    if dependencies.blockers(db, bead.id, planned=False) or dependencies.let_down_by(db, bead.id):
        return ""
    pool = pools.resolve(db, addressee(bead), bead.rig) or _pool_of_session(db, bead)
    if pool and keys.ROOT_BEAD_ID not in bead.metadata:
        # While a formula works a bead, its agent taking the bead up is no second demand for it.
        return "" if any(run.target == pool for run in inputs.drivers(db, bead.id)) else pool
    return pool


def _pool_of_session(db: Db, bead: Bead) -> str:
    """A session's name stands for its pool, unless that session has taken the bead up itself."""
    session = SESSIONS.first(db, "WHERE name = ?", addressee(bead))
    if session is None:
        return ""
    step = STEPS.find(db, bead.id)
    if bead.status == beads.IN_PROGRESS and (step is None or step.outcome):
        return ""
    return pools.resolve(db, session.pool, bead.rig)


def step_pool(db: Db, step: StepRow, bead: Bead | None = None) -> str:
    """What `step.pool` should be."""
    if step.holder:
        return step.pool
    if step.parked:
        return ""
    if step.kind is Kind.CHECK:
        return pools.CHECKS
    if step.kind in (Kind.WORK, Kind.ITEM) and blockers_above(db, step):
        return ""
    if step.kind is Kind.ITEM:
        return ITEMS if RUNS.get(db, step.run).target and not item_blockers(db, step) else ""
    if step.command:
        free = RUNS.get(db, step.run).target and not dependencies.blockers(
            db, step.id, planned=False
        )
        return pools.COMMANDS if free else ""
    return wanted_pool(db, bead or beads.get(db, step.id)) if step.kind is Kind.WORK else ""


def blockers_above(db: Db, step: StepRow) -> list[str]:
    """What someone has made its run's root, or a control around it, wait for."""
    above = [step.run] * (step.id != step.run)
    owner = step.owner
    while owner:
        above.append(owner)
        stored = STEPS.find(db, owner)  # None while its run is being cooked.
        owner = stored.owner if stored else ""
    return [
        blocker
        for bead in above
        if dependencies.has_own_edges(db, bead)
        for blocker in dependencies.blockers(db, bead, planned=False)
        + dependencies.let_down_by(db, bead)
    ]


def reconsider(db: Db, bead: Bead) -> None:
    """What a bead waits for has changed. If it is a root or a control, so has what its steps do."""
    refresh(db, bead)
    step = STEPS.find(db, bead.id)
    if step is None or step.kind is not Kind.WORK:
        for part in runs.steps_of(db, step.run if step else bead.id):
            if not (part.outcome or part.result) and (pool := step_pool(db, part)) != part.pool:
                runs.report(db, part, pool=pool)


def item_blockers(db: Db, item: StepRow) -> list[str]:
    """What a drain's member waits for, other than its fellow members and the drain's own run."""
    return [
        blocker
        for blocker in dependencies.blockers(db, item.awaits)
        if blocker != item.run and not lookouts.is_item(db, item.owner, blocker)
    ]


def refresh(db: Db, bead: Bead) -> None:
    """Bring the demand for a bead into line with the bead."""
    if bead.status == beads.CLOSED:
        return
    for item in lookouts.awaiting(db, bead.id):
        if item.kind is Kind.ITEM and not item.pool and (pool := step_pool(db, item)):
            runs.report(db, item, pool=pool)
    step = STEPS.find(db, bead.id)
    if step is None:
        pool = wanted_pool(db, bead) if is_work(bead) else ""
        if pool and not RUNS.find(db, bead.id) and not beads.is_dormant(db, bead):
            enrol(db, bead, Run(id=bead.id, rig=bead.rig, target=pool))
    elif step.state is State.DONE or step.result:
        if step.id == step.run and wanted_pool(db, bead):
            restart(db, RUNS.get(db, step.run), [step])
    else:
        _heed_deferral(db, step, bead)
        if (pool := step_pool(db, step, bead), bead.priority) != (step.pool, step.priority):
            runs.report(db, step, pool=pool, priority=bead.priority)


def _heed_deferral(db: Db, step: StepRow, bead: Bead) -> None:
    until, deferred = beads.deferred_until(bead), step.reason.startswith(_DEFERRED)
    if until > db.now and step.kind is Kind.WORK and not step.holder:
        if not step.parked or (deferred and step.due != until):
            park(db, step, Parked.BACK_OFF, _DEFERRED + events.timestamp(until), until)
    elif step.parked and deferred:
        unpark(db, step)


def begin(db: Db, run: Run, snapshot: Snapshot | None = None) -> None:
    run.created_at = db.now
    RUNS.insert(db, run)
    SNAPSHOTS.insert(db, snapshot or Snapshot(run=run.id))
    if not run.parent:  # A drain item's run is made by its own workflow.
        runs.stir(db, run.id)


def enrol(db: Db, bead: Bead, run: Run, snapshot: Snapshot | None = None) -> None:
    """Start a run whose only step is its root."""
    run.revision = 1
    if is_wisp(bead):
        run.formula = bead.text(FORMULA_NAME)
    begin(db, run, snapshot)
    step = StepRow(id=bead.id, run=run.id, ref=bead.id, name=bead.id, label=bead.id, revision=1)
    step.pool, step.priority = wanted_pool(db, bead), bead.priority
    STEPS.insert(db, step)
    _heed_deferral(db, step, bead)


def restart(db: Db, run: Run, steps: list[StepRow]) -> None:
    """Put a run back in motion with these steps, whose beads are open, as good as new."""
    RUNS.update(
        db,
        run,
        halt=Halt.NONE,
        outcome=Outcome.NONE,
        reason="",
        ended_at=None,
        tidy=False,
        epoch=run.epoch + 1,
    )
    for step in steps:
        STEPS.update(
            db,
            step,
            state=State.WAITING,
            outcome=Outcome.NONE,
            blocks=False,
            result=Result.NONE,
            reason="",
            parked=Parked.NO,
            due=None,
            holder="",
            crashes=0,
            reminded=False,
            released_at=None,
            ended_at=None,
        )
        runs.revise(db, step, pool=step_pool(db, step))
    runs.stir(db, run.id)


def park(db: Db, step: StepRow, why: Parked, reason: str, until: float | None = None) -> None:
    """Keep a step from its pool, so that it waits without an activity."""
    runs.report(db, step, parked=why, reason=reason, due=until, pool="")


def back_off(db: Db, step: StepRow, why: str) -> bool:
    """Park a step whose session came to nothing. False once it has had all its replacements."""
    if step.crashes >= MOST_REPLACEMENTS:
        return False
    park(db, step, Parked.BACK_OFF, why, db.now + FIRST_BACK_OFF * 2**step.crashes)
    STEPS.update(db, step, crashes=step.crashes + 1)
    return True


def unpark(db: Db, step: StepRow) -> None:
    STEPS.update(db, step, parked=Parked.NO, reason="", due=None)
    runs.report(db, step, pool=step_pool(db, step))
