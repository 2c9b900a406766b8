"""A session's leave-taking: it takes no more work, and is ended if it does not exit soon."""

from gascity.store import events
from gascity.store.database import Db
from gascity.store.sessions import SESSIONS, Drain, Mode, Session

# A model is given time to end its turn, since only then does it report what the turn cost.
GRACE = {Mode.PROGRAM: 5.0, Mode.HEADLESS: 60.0, Mode.INTERACTIVE: 60.0}


def drain(db: Db, session: Session, why: Drain) -> None:
    if session.ended_at or session.draining in (why, Drain.ACKED):
        return
    SESSIONS.update(db, session, draining=why)
    # One that is only in the way may be talking to someone, so it is ended when it is idle.
    if session.mode in GRACE and (why is Drain.ACKED or session.mode is Mode.PROGRAM):
        SESSIONS.update(db, session, deadline=db.now + GRACE[session.mode])
    events.emit(db, "session.draining", session.id, message=why, run=session.run)
