"""A session's wait for beads to close. Its step waits too, at no cost and using no attempt."""

from gascity.errors import GasCityError
from gascity.store import beads, events, runs, waits
from gascity.store.database import Db
from gascity.store.runs import STEPS, Parked, StepRow
from gascity.store.sessions import SESSIONS, Mode, Session
from gascity.store.waits import WAITS, Wait
from gascity.work import demand, nudging

LONGEST_LIST = 10


def register(db: Db, session: Session, on: list[str], note: str, *, any_one: bool) -> Wait:
    if session.ended_at:
        raise GasCityError(f"session {session.id} has ended, so it cannot wait")
    if not on:
        raise GasCityError("name what to wait for: --on-beads ID,ID")
    held = [step.id for step in runs.held_by(db, session.id)]
    for bead in on:
        beads.require(db, bead)
        if bead in held:
            raise GasCityError(f"{session.name} holds {bead}, so it would wait for itself")
    number = db.value("SELECT count(*) + 1 FROM waits")
    wait = Wait(
        id=f"wait-{number}",
        session=session.id,
        name=session.name,
        step=held[0] if held else "",
        beads=on,
        any_one=any_one,
        note=note,
        created_at=db.now,
    )
    WAITS.insert(db, wait)
    events.emit(db, "session.waiting", session.name, message=awaited(wait), session=session.id)
    return wait


def awaited(wait: Wait) -> str:
    return (" or " if wait.any_one else " and ").join(wait.beads[:LONGEST_LIST])


def pending_for(db: Db, step: StepRow) -> Wait | None:
    return next((wait for wait in waits.of_step(db, step.id) if wait.state == "pending"), None)


def news_for(db: Db, step: StepRow) -> str:
    """What the session that takes a step over should know of the last wait on it."""
    over = [wait for wait in waits.of_step(db, step.id) if wait.state == "ready"]
    return _news(over[-1]) if over else ""


def fulfil(db: Db) -> None:
    for wait in waits.pending(db):
        if waits.is_over(db, wait):
            WAITS.update(db, wait, state="ready")
            events.emit(db, "session.wait_over", wait.name, message=awaited(wait))
            session = SESSIONS.find(db, wait.session)
            if not _free_step(db, wait) and session and session.mode is Mode.INTERACTIVE:
                nudging.request(db, wait.name, _news(wait))


def cancel(db: Db, wait: Wait) -> None:
    if wait.state == "pending":
        WAITS.update(db, wait, state="canceled")
        _free_step(db, wait)


def _free_step(db: Db, wait: Wait) -> bool:
    step = STEPS.find(db, wait.step)
    if step and step.parked is Parked.BACK_OFF and not step.due and not pending_for(db, step):
        demand.unpark(db, step)
        return True
    return False


def _news(wait: Wait) -> str:
    return f"The wait for {awaited(wait)} to close is over. {wait.note}".strip()
