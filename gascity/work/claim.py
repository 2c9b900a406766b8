"""The claim: the one way that a step gets a holder, whether by a launch or by a pull."""

from collections.abc import Iterator

from gascity.engine.dispatch import offered
from gascity.engine.node import Kind
from gascity.errors import GasCityError
from gascity.store import beads, keys, runs, sessions
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.pools import OWN, POOLS
from gascity.store.runs import RUNS, STEPS, StepRow
from gascity.store.sessions import SESSIONS, Mode, Origin, Session
from gascity.work import demand, edit, halt, limits, placement
from gascity.work.limits import Refusal


def refusal(db: Db, step: StepRow, puller: Session | None = None) -> Refusal | None:
    """Why a step that is on offer cannot go to `puller`, or else to a new session, just now."""
    run, pool = RUNS.get(db, step.run), POOLS.get(db, step.pool)
    if not halt.is_spared(db, run, step):
        return Refusal("its run is being cancelled")
    if limit := limits.in_force(db, run, pool):
        return limit
    # A turn's cost is known only when it ends, so under a budget each step waits for that.
    counted = pool.name not in OWN and limits.dollars_left(db, run) is not None
    if counted and puller and puller.mode is Mode.HEADLESS:
        return Refusal("under a budget, a model takes one step per turn")
    if puller and (unfit := misfit(db, step, puller)):
        return Refusal(unfit)
    others = [s for s in sessions.live(db) if puller is None or s.id != puller.id]
    assignee = db.value("SELECT assignee FROM beads WHERE id = ?", step.id) if others else ""
    for other in others:
        if other.stop and other.run == run.id:
            return Refusal(f"session {other.id} has yet to end")
        if counted and other.run == run.id and _owes_its_cost(db, other):
            return Refusal(f"the cost of session {other.id} is not in yet")
        if step.lane and (other.run, other.pool, other.lane) == (run.id, pool.name, step.lane):
            return Refusal(f"session {other.id} has its continuation group")
        if other.name == assignee and other.mode is not Mode.EXEC:
            return Refusal(f"it waits on the hook of {other.name}")
    members = [s for s in others if s.pool == pool.name and s.origin is not Origin.MANUAL]
    if puller is None and len(members) >= pool.cap:
        if members and members[0].origin is Origin.NAMED:
            return Refusal(f"it waits on the hook of {pool.name} until that session is idle")
        return Refusal(f"{pool.name} is at its max_active_sessions of {pool.cap}")
    objection = placement.objection(db, run, pool.name, puller.host if puller else db.host)
    return Refusal(objection) if objection else None


def _owes_its_cost(db: Db, session: Session) -> bool:
    in_a_turn = session.mode is Mode.HEADLESS or session.prompted_at > session.idle_at
    return in_a_turn and not runs.held_by(db, session.id)


def misfit(db: Db, step: StepRow, session: Session) -> str:
    """Why a session of the step's pool can never take it; empty if it can."""
    run, isolated = RUNS.get(db, step.run), POOLS.get(db, step.pool).isolated
    if session.confined:
        in_place = session.run == run.id
    else:
        # One that was launched for no step stands in a worktree of its own, not in the checkout.
        in_place = not isolated or (run.in_place and bool(session.step))
    if not in_place:
        return "it belongs in another working directory"
    if session.mode is not Mode.PROGRAM and options_of(beads.get(db, step.id)) != session.options:
        return "it asks for other provider options"
    return ""


def options_of(bead: Bead) -> dict[str, str]:
    return {
        key.removeprefix(keys.OPTION_PREFIX): bead.text(key)
        for key in bead.metadata
        if key.startswith(keys.OPTION_PREFIX) and bead.text(key)
    }


def hold(db: Db, step: StepRow, session: Session, *, told: bool = True) -> None:
    sessions.record_claim(db, session.id, step.id, step.run, told=told)
    if (session.run, session.lane) != (step.run, step.lane):
        SESSIONS.update(db, session, run=step.run, lane=step.lane)
    if step.kind is not Kind.WORK:
        STEPS.update(db, step, holder=session.id)
        return
    before = beads.get(db, step.id)
    STEPS.update(db, step, holder=session.id, assigned=before.assignee)
    bead = before.copy()
    bead.assignee = session.name
    if bead.status != beads.HOOKED:
        bead.status = beads.IN_PROGRESS
    beads.update(db, before, bead)


def release(db: Db, step: StepRow) -> None:
    """Take a step from its holder and put it back as it was."""
    STEPS.update(db, step, holder="")
    if step.kind is Kind.WORK:
        before = beads.get(db, step.id)
        bead = before.copy()
        bead.assignee = step.assigned
        if bead.status != beads.HOOKED:
            bead.status = beads.OPEN
        beads.update(db, before, bead)
    runs.report(db, step, pool=demand.step_pool(db, step))


def on_offer(db: Db, pool: str, run: str = "") -> list[StepRow]:
    """A pool's unheld work, most urgent first."""
    return STEPS.select(
        db,
        "WHERE state = 'released' AND pool = ? AND result = '' AND holder = '' AND ? IN ('', run)"
        " ORDER BY priority, position LIMIT 200",
        pool,
        run,
    )


def more_urgent(db: Db, step: StepRow) -> StepRow | None:
    """A step of higher priority that a new session of the same pool could be given instead."""
    ahead = STEPS.select(
        db,
        "WHERE state = 'released' AND pool = ? AND priority < ? AND result = '' AND holder = ''"
        " ORDER BY priority, position LIMIT 20",
        step.pool,
        step.priority,
    )
    return next((other for other in ahead if refusal(db, other) is None), None)


def within_reach(db: Db, session: Session) -> Iterator[StepRow]:
    """What a session may take now: its continuation group and its own work before the pool's."""
    if session.ended_at or session.stop or session.draining or session.mode is Mode.EXEC:
        return
    candidates = on_offer(db, session.pool, session.run if session.confined else "")
    sql = "SELECT id FROM beads WHERE assignee = ? AND assignee != '' AND status = 'open'"
    own = set(db.column(sql, session.name)) if session.name != session.pool else set()
    own |= {s.id for s in candidates if s.lane and (s.run, s.lane) == (session.run, session.lane)}
    candidates.sort(key=lambda step: step.id not in own)
    yield from (step for step in candidates if refusal(db, step, session) is None)


def pull(db: Db, session: Session) -> StepRow | None:
    """The step that a session holds, or else the next that it may take."""
    if held := runs.held_by(db, session.id):
        sessions.mark_told(db, session.id, held[0].id)
        return held[0]
    if step := next(within_reach(db, session), None):
        hold(db, step, session)
    return step


def claim_bead(db: Db, bead_id: str) -> None:
    """Take one named bead for whoever is acting."""
    bead, step = beads.get(db, bead_id), STEPS.find(db, bead_id)
    session = SESSIONS.find(db, db.session)
    if bead.status == beads.CLOSED:
        raise GasCityError(f"cannot claim {bead_id}: it is closed")
    if step and step.holder:
        if step.holder != db.session:
            raise GasCityError(f"cannot claim {bead_id}: already claimed by {bead.assignee}")
        sessions.mark_told(db, step.holder, step.id)
        return
    mine = (db.actor, session.pool if session else "")
    if bead.assignee and bead.assignee not in mine:
        raise GasCityError(f"cannot claim {bead_id}: already claimed by {bead.assignee}")
    if step and step.id != step.run and (step.kind is not Kind.WORK or not step.released_at):
        raise GasCityError(f"cannot claim {bead_id}: run {step.run} has not released it")
    if step and session and offered(step) == session.pool:
        if refused := refusal(db, step, session):
            raise GasCityError(f"cannot claim {bead_id}: {refused.why}")
        hold(db, step, session)
        return
    bead.assignee, bead.status = db.actor, beads.IN_PROGRESS
    edit.save(db, bead)
    # A named session acts as its pool, so the assignment has just made the bead demand for it.
    if session and (step := STEPS.find(db, bead_id)) and step.pool == session.pool:
        hold(db, step, session)
