"""Why a bead is not running, and what would unblock it. It reads only the store."""

from gascity.engine.node import Kind, State, child_of
from gascity.store import beads, dependencies, pools, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.pools import POOLS
from gascity.store.runs import RUNS, STEPS, Parked, Run, StepRow
from gascity.store.sessions import SESSIONS
from gascity.work import claim, demand
from gascity.work.gates.human import WAITING

MOST = 8


def explain(db: Db, bead_id: str, *, running: bool) -> list[str]:
    """Lines: how it stands, and then how whatever it is waiting for does."""
    bead = beads.get(db, bead_id)
    step, run = STEPS.find(db, bead.id), RUNS.find(db, bead.id)
    if session := SESSIONS.find(db, bead.id):
        held = ", ".join(step.id for step in runs.held_by(db, session.id)) or "nothing"
        return [f"{bead.id} is a session that " + (session.ending or f"holds {held}")]
    if step and not step.outcome and (step.id != step.run or bead.status != beads.CLOSED):
        lines = _causes(db, [step])
    elif run and not run.outcome:
        steps = [s for s in runs.steps_of(db, run.id) if not s.outcome and not s.owner]
        lines = [f"{bead.id} is the root of a run, and closes when its steps have"]
        lines += _causes(
            db, [s for s in steps if s.kind not in (Kind.FINALIZE, Kind.RECORD)], all_=False
        )
    elif bead.status == beads.CLOSED:
        return _closed(db, bead, step, run)
    else:
        return [f"{bead.id} {_unwanted(db, bead)}"]
    return lines if running else [*lines, "The city is stopped: `gc start` starts it."]


def _closed(db: Db, bead: Bead, step: StepRow | None, run: Run | None) -> list[str]:
    ended = run or step
    if ended is None or not ended.outcome:
        return [f"{bead.id} is closed" + (f": {bead.close_reason}" if bead.close_reason else "")]
    lines = [
        f"{bead.id} ended with {ended.outcome}" + (f": {ended.reason}" if ended.reason else "")
    ]
    run = run or (RUNS.get(db, step.run) if step else None)
    if run and ended.outcome != "pass" and run.outcome not in ("", "pass"):
        lines.append(f"`gc run resume {run.id}` reruns what is unfinished.")
    return lines


def _causes(db: Db, steps: list[StepRow], all_: bool = True) -> list[str]:
    """What these steps wait for directly, if `all_`, and then the steps at the bottom of it."""
    lines, seen, asked = [], {step.id for step in steps}, len(steps) if all_ else 0
    for index, step in enumerate(steps):
        ahead = [STEPS.get(db, other) for other in (*step.needs, *step.after)]
        ahead += runs.round_of(db, step.id, step.rounds) if step.rounds else []
        ahead = [other for other in ahead if not other.outcome and other.kind is not Kind.RECORD]
        if not ahead:
            lines.append(f"{_name(step)} {_standing(db, step)}")
        elif index < asked:
            lines.append(f"{_name(step)} waits for {', '.join(map(_name, ahead[:MOST]))}")
        steps += [other for other in ahead if other.id not in seen]
        seen.update(other.id for other in ahead)
        if len(lines) > MOST:
            return [*lines, f"… and more: `gc run show {step.run}`"]
    return lines


def _name(step: StepRow) -> str:
    return step.label if step.hidden or step.id == step.label else f"{step.id} ({step.label})"


def _standing(db: Db, step: StepRow) -> str:
    if step.holder:
        return f"is being worked by session {step.holder}: `gc session peek {step.holder}`"
    if step.result:
        return "is finished, and its run has yet to take the result"
    if step.parked is Parked.HELD:
        return f"is on hold: {step.reason}; close it, or run `gc run resume {step.run}`"
    if step.parked:
        return f"is paused: {step.reason}"
    if step.kind in (Kind.WORK, Kind.ITEM) and (above := demand.blockers_above(db, step)):
        return f"is part of something that is blocked by {', '.join(above[:MOST])}"
    if step.kind is Kind.ITEM:
        if RUNS.find(db, child := child_of(step.id)):
            return f"is being worked by run {child}: `gc why {child}`"
        if blockers := demand.item_blockers(db, step):
            return f"is for {step.awaits}, which is blocked by {', '.join(blockers[:MOST])}"
        return "is queued" if step.pool else f"is only cooked: `gc sling AGENT {step.run}`"
    if step.kind is Kind.GATE and step.reason:
        advice = f": `gc gate approve {step.id}`" if step.reason == WAITING else ""
        return f"is {step.reason}{advice}"
    if step.kind is Kind.WORK and not step.pool:
        run = RUNS.get(db, step.run)
        if not run.target and not demand.addressee(bead := beads.get(db, step.id)):
            return f"is only cooked: `gc sling AGENT {run.id}`, or `bd close {bead.id}`"
        return _unwanted(db, beads.get(db, step.id))
    if step.state is State.WAITING or not step.pool:
        return "is next, and its run has yet to release it"
    refusal = claim.refusal(db, step) if POOLS.find(db, step.pool) else None
    return f"is queued: {refusal.why}" if refusal else f"is about to be launched on {step.pool}"


def _unwanted(db: Db, bead: Bead) -> str:
    """Why no pool is asked to work an open bead."""
    if not demand.is_work(bead):
        return f"is a {bead.type}, which no agent works"
    if blockers := dependencies.blockers(db, bead.id, planned=False):
        return f"is blocked by {', '.join(blockers[:MOST])}: `gc why {blockers[0]}`"
    if failed := dependencies.let_down_by(db, bead.id):
        advice = f"`gc run resume {failed[0]}`, or `bd dep remove {bead.id} {failed[0]}`"
        return f"needs {failed[0]}, which did not pass: {advice}"
    addressee = demand.addressee(bead)
    if bead.status == beads.IN_PROGRESS and bead.assignee:
        return f"is in progress with {bead.assignee}"
    if bead.status not in (beads.OPEN, beads.HOOKED):
        return f"is {bead.status}: `bd update {bead.id} --status open`"
    advice = f"`gc sling AGENT {bead.id}`"
    if not addressee:
        return f"is ready, but routed to no agent: {advice}"
    if pools.resolve(db, addressee, bead.rig):
        return f"is about to be offered to {addressee}"
    scope = f'rig "{bead.rig}"' if bead.rig else "the city"
    return f'is for "{addressee}", which is not an agent of {scope}: {advice}'
