"""The rules for changing a bead, and everything that follows from a change.

Every write to an existing bead goes through `save`, whoever makes it, so that a plain `bd update`
routes, hands over or finishes work exactly as the orchestrator's own writes do.
"""

from gascity.engine.node import Kind, Outcome, State
from gascity.errors import GasCityError
from gascity.store import (
    beads,
    convoys,
    definitions,
    dependencies,
    events,
    keys,
    lookouts,
    messages,
    pools,
    runs,
)
from gascity.store.beads import CLOSED, Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS, Parked, Run, StepRow
from gascity.store.sessions import SESSIONS, Mode, Stop
from gascity.work import closing, demand, halt, routing

WORKED_BY_HAND = (Kind.WORK, Kind.GATE)


def create(db: Db, bead: Bead) -> None:
    """Store a new bead, as a child of `bead.parent` if that is set."""
    validate(bead)
    _permit_status(db, bead.status)
    beads.insert(db, bead)
    if bead.parent:
        dependencies.insert(db, [(bead.id, bead.parent, dependencies.PARENT_CHILD)])
    demand.refresh(db, bead)
    if bead.type == messages.TYPE:
        lookouts.rouse(db, lookouts.MAIL)


def save(db: Db, bead: Bead, *, force: bool = False) -> None:
    """Store a bead that was read in this transaction and then changed."""
    validate(bead)
    before = beads.get(db, bead.id)
    if bead.status != before.status:
        _permit_status(db, bead.status)
    step = STEPS.find(db, bead.id)
    run = RUNS.find(db, bead.id) if step is None else None
    closes = bead.status == CLOSED and before.status != CLOSED
    reopens = before.status == CLOSED and bead.status != CLOSED
    if closes:
        _permit_close(db, bead, step, run, force)
    if reopens:
        _permit_reopen(bead, step, run)
        for key in keys.RESULT_KEYS:
            bead.metadata.pop(key, None)
    beads.update(db, before, bead)

    if step and closes and step.state is not State.DONE:
        result, reason = closing.result_of(db, step, bead)
        runs.report(db, step, result=result, reason=reason, holder="", parked=Parked.NO, due=None)
    elif step and step.holder and _let_go(before, bead):
        _take_from_holder(db, step, bead)
    elif step and step.parked is Parked.HELD and bead.status != before.status:
        demand.unpark(db, step)
    if run and closes:
        if not _is_worked_through(db, run.id):
            halt.halt_run(db, run)
    elif run and not run.outcome and demand.addressee(bead) != demand.addressee(before):
        pool = pools.resolve(db, demand.addressee(bead), bead.rig)
        if pool:
            routing.route_run(db, run, pool)
    demand.refresh(db, bead)
    if closes or reopens or bead.text(keys.OUTCOME) != before.text(keys.OUTCOME):
        for waiting in dependencies.held_up_by(db, bead.id):
            demand.reconsider(db, beads.get(db, waiting))
    if closes:
        _land(db, bead)
    if closes and (parent := STEPS.find(db, bead.parent)):
        for spawner in (parent.id, parent.owner):
            lookouts.rouse(db, spawner)


def close(db: Db, bead: Bead, reason: str = "", *, force: bool = False) -> None:
    """Closing a closed bead changes nothing."""
    if bead.status != CLOSED:
        bead.status, bead.close_reason = CLOSED, reason
    save(db, bead, force=force)


def fail(db: Db, bead: Bead, failure_class: str, reason: str) -> None:
    """Close a bead as failed, on its worker's behalf."""
    bead.metadata |= {
        keys.OUTCOME: Outcome.FAIL,
        keys.FAILURE_CLASS: failure_class,
        keys.FAILURE_REASON: reason,
    }
    close(db, bead, reason, force=True)


def validate(bead: Bead) -> None:
    if not bead.title.strip():
        raise GasCityError("a bead needs a title")
    if bead.priority not in range(5):
        raise GasCityError(f"priority {bead.priority} is not between 0 (highest) and 4")


def _permit_status(db: Db, status: str) -> None:
    if status in beads.STATUSES:
        return
    # Whoever writes one of these believes that the bead is closed, whatever an import brought.
    if status.lower() in ("done", "complete", "completed", "finished"):
        raise GasCityError(f'unknown status "{status}"; did you mean "{CLOSED}"?')
    beads.require_status(db, status)


def _is_worked_through(db: Db, run_id: str) -> bool:
    """Whether all that is left of a run is for its workflow to end it."""
    return all(
        step.outcome or step.kind is Kind.FINALIZE or (step.result and step.kind in WORKED_BY_HAND)
        for step in runs.steps_of(db, run_id)
    )


def _permit_close(db: Db, bead: Bead, step: StepRow | None, run: Run | None, force: bool) -> None:
    if step and step.state is not State.DONE and (step.kind not in WORKED_BY_HAND):
        raise GasCityError(
            f"{bead.id} is a {step.kind} bead, which run {step.run} closes itself; "
            f"to end the run, use `gc run cancel {step.run}`"
        )
    if step and step.kind is Kind.GATE and db.session and _is_human_gate(db, step):
        raise GasCityError(f"{bead.id} is a human gate: a person must approve or reject it")
    if force:
        return
    if run and not run.outcome and not _is_worked_through(db, run.id):
        raise GasCityError(
            f"{bead.id} is the root of a run that is still open, and closes when its steps have; "
            f"to end it now, use `gc run cancel {bead.id}`"
        )
    if step and step.holder and db.session not in ("", step.holder):
        holder = SESSIONS.get(db, step.holder).name
        raise GasCityError(f"{bead.id} is held by {holder}; use --force to close it anyway")
    waiting = step.state is State.WAITING if step else run is None
    if blockers := dependencies.blockers(db, bead.id, planned=waiting):
        raise GasCityError(
            f"cannot close {bead.id}: blocked by open {', '.join(blockers[:10])}; "
            "use --force to close it anyway"
        )


def _is_human_gate(db: Db, step: StepRow) -> bool:
    return getattr(definitions.get(db, step.id).control, "type", "") == "human"


def _permit_reopen(bead: Bead, step: StepRow | None, run: Run | None) -> None:
    if run or (step and step.id != step.run):
        owner = step.run if step else bead.id
        raise GasCityError(
            f"{bead.id} belongs to run {owner}, which has taken its result; "
            f"to rerun what failed, use `gc run resume {owner}`"
        )


def _let_go(before: Bead, bead: Bead) -> bool:
    """Whether a change to a held bead takes it from its holder."""
    working = (beads.IN_PROGRESS, beads.HOOKED)
    return bead.assignee != before.assignee or (bead.status not in (*working, before.status))


def _take_from_holder(db: Db, step: StepRow, bead: Bead) -> None:
    holder = SESSIONS.get(db, step.holder)
    same_pool = demand.wanted_pool(db, bead) == holder.pool
    if db.session != holder.id:
        # A terminal is left to its user; it can no longer close the bead without --force.
        if holder.mode is not Mode.INTERACTIVE:
            halt.stop_session(db, holder, Stop.CANCELED)
    elif same_pool and bead.status == beads.IN_PROGRESS:
        return  # It has only put its agent's name on its own work.
    runs.report(db, step, holder="")
    if db.session == holder.id and bead.status in demand.STUCK and bead.assignee == holder.name:
        demand.park(db, step, Parked.HELD, f"{holder.name} marked it {bead.status}")
    elif db.session == holder.id and same_pool:
        why = f"{holder.name} put it back"
        if not demand.back_off(db, step, why):
            demand.park(db, step, Parked.HELD, f"{why}, as did those before it")


def _land(db: Db, bead: Bead) -> None:
    if bead.type == convoys.TYPE:
        events.emit(db, "convoy.closed", bead.id)
    for convoy in convoys.completed_by(db, bead.id):
        close(db, convoy, "all members closed", force=True)
