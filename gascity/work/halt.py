"""Calling work off. It is recorded here, and carried out from the store."""

from gascity.engine.node import Halt
from gascity.store import events, runs, sessions
from gascity.store.database import Db
from gascity.store.runs import RUNS, Run, StepRow
from gascity.store.sessions import SESSIONS, Mode, Session, Stop


def stop_session(db: Db, session: Session, why: Stop) -> None:
    """Ask for a session to be ended.

    When the whole city stops, nobody is waiting to take its place, so what it still manages to
    write counts. In every other case it is revoked first.
    """
    if session.ended_at is None and not session.revoked:
        SESSIONS.update(db, session, stop=why, revoked=why is not Stop.CITY)
        events.emit(db, "session.draining", session.id, message=why, run=session.run)


def halt_run(db: Db, run: Run) -> None:
    """Cancel a run and those under it. Its teardown still runs, until it is cancelled again."""
    _halt(db, run, Halt.ALL if run.halt or not run.target else Halt.WORK)


def _halt(db: Db, run: Run, halt: Halt) -> None:
    if run.outcome:
        return
    RUNS.update(db, run, halt=halt)
    runs.stir(db, run.id)
    for session in sessions.live(db):
        held = runs.held_by(db, session.id)
        if held:
            doomed = any(step.run == run.id and not is_spared(db, run, step) for step in held)
        else:
            doomed = session.run == run.id and session.mode is not Mode.INTERACTIVE
        if doomed:
            stop_session(db, session, Stop.CANCELED)
    for child in runs.children(db, run.id):
        _halt(db, child, halt)


def is_spared(db: Db, run: Run, step: StepRow) -> bool:
    """Whether a step may go on, given how much of its run is called off."""
    if run.halt is not Halt.WORK:
        return not run.halt
    while not step.teardown and (step.scope or step.owner):
        step = runs.STEPS.get(db, step.scope or step.owner)
    return step.teardown
