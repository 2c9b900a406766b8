"""What a step on offer has to do with its pool's free sessions: use one, or make one give way."""

from gascity.store import beads, runs, sessions
from gascity.store.database import Db
from gascity.store.pools import POOLS
from gascity.store.runs import StepRow
from gascity.store.sessions import SESSIONS, Drain, Mode, Origin, Session
from gascity.work import claim, leaving

START_UP = 60


def take_care_of(db: Db, step: StepRow, *, crowded: bool) -> bool:
    """True if no session should be launched for it. `crowded` says that none can be just now."""
    lasting = SESSIONS.select(
        db,
        "WHERE ended_at IS NULL AND pool = ? AND mode IN (?, ?) AND origin != ?",
        *(step.pool, Mode.PROGRAM, Mode.INTERACTIVE, Origin.MANUAL),
    )
    free = [session for session in lasting if not runs.held_by(db, session.id)]
    if not free:
        return False
    staying = [session for session in free if not (session.draining or session.stop)]
    able = [session for session in staying if claim.refusal(db, step, session) is None]
    for session in able:
        if session.mode is Mode.PROGRAM and session.origin is not Origin.STEP:
            return _hand_over(db, step, session)
    # A terminal takes its next step itself, once it is idle.
    if terminals := sum(_is_about_to_take_work(db, session) for session in able):
        return step.id in [offered.id for offered in claim.on_offer(db, step.pool)[:terminals]]
    if crowded and len(staying) == len(free):
        _displace(db, step, [s for s in staying if claim.misfit(db, step, s)], any_will_do=not able)
    return False


def _hand_over(db: Db, step: StepRow, session: Session) -> bool:
    # One that has assigned a bead to itself is polling for it to be ready, not to be in progress.
    if beads.get(db, step.id).assignee != session.name or session.alias:
        first = next(claim.within_reach(db, session), step)
        claim.hold(db, step if first.id == step.id else first, session, told=False)
        if not step.holder:  # A more urgent step went first, so this one has to look again.
            runs.report(db, step)
    return True


def _is_about_to_take_work(db: Db, session: Session) -> bool:
    """A pool does not wait for a terminal that has left a step on offer for long."""
    if session.mode is not Mode.INTERACTIVE:
        return False
    oldest = min(
        (step.released_at or db.now for step in claim.on_offer(db, session.pool)), default=0
    )
    return db.now - max(oldest, session.started_at, session.prompted_at) < START_UP


def _displace(db: Db, step: StepRow, unfit: list[Session], *, any_will_do: bool) -> None:
    in_its_lane = [s for s in unfit if step.lane and (s.run, s.lane) == (step.run, step.lane)]
    full = sessions.count_in(db, step.pool) >= POOLS.get(db, step.pool).cap
    for session in (in_its_lane or (unfit if full and any_will_do else []))[:1]:
        leaving.drain(db, session, Drain.DISPLACED)
