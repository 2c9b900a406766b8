"""The claim: the one way that a step gets a holder, whether by a launch or by a pull."""

from gascity.engine.dispatch import offered
from gascity.engine.node import Kind
from gascity.errors import GasCityError
from gascity.store import beads, keys, runs, sessions
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.pools import OWN, POOLS
from gascity.store.runs import RUNS, STEPS, StepRow
from gascity.store.sessions import SESSIONS, Mode, Session
from gascity.work import demand, edit, halt, limits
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
    others = [s for s in sessions.live(db) if puller is None or s.id != puller.id]
    for other in others:
        if other.stop and other.run == run.id:
            return Refusal(f"session {other.id} has yet to end")
        ending = counted and other.mode is Mode.HEADLESS and other.run == run.id
        if ending and not runs.held_by(db, other.id):
            return Refusal(f"the cost of session {other.id} is not in yet")
        if step.lane and (other.run, other.pool, other.lane) == (run.id, pool.name, step.lane):
            return Refusal(f"session {other.id} has its continuation group")
    if puller is None:
        if sum(other.pool == pool.name for other in others) >= pool.cap:
            return Refusal(f"{pool.name} is at its max_active_sessions of {pool.cap}")
    elif puller.mode is not Mode.INTERACTIVE:
        confined = pool.isolated and not run.in_place
        if (confined or puller.confined) and not (puller.confined and puller.run == run.id):
            return Refusal("it belongs in another working directory")
        if options_of(beads.get(db, step.id)) != puller.options:
            return Refusal("it asks for other provider options")
    return None


def options_of(bead: Bead) -> dict[str, str]:
    return {
        key.removeprefix(keys.OPTION_PREFIX): bead.text(key)
        for key in bead.metadata
        if key.startswith(keys.OPTION_PREFIX) and bead.text(key)
    }


def hold(db: Db, step: StepRow, session: Session) -> None:
    sessions.record_claim(db, session.id, step.id, step.run)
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


def pull(db: Db, session: Session) -> StepRow | None:
    """The step that a session holds, or else the next that it may take."""
    if held := runs.held_by(db, session.id):
        return held[0]
    if session.ended_at or session.stop or session.draining or session.mode is Mode.EXEC:
        return None
    candidates = on_offer(db, session.pool, session.run if session.confined else "")
    candidates.sort(key=lambda s: not (s.lane and (s.run, s.lane) == (session.run, session.lane)))
    for step in candidates:
        if refusal(db, step, session) is None:
            hold(db, step, session)
            return step
    return None


def claim_bead(db: Db, bead_id: str) -> None:
    """Take one named bead for whoever is acting."""
    bead, step = beads.get(db, bead_id), STEPS.find(db, bead_id)
    session = SESSIONS.find(db, db.session)
    if bead.status == beads.CLOSED:
        raise GasCityError(f"cannot claim {bead_id}: it is closed")
    if step and step.holder:
        if step.holder != db.session:
            raise GasCityError(f"cannot claim {bead_id}: already claimed by {bead.assignee}")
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
