"""Which agent or session a command is about: the one that it names, or the one that runs it."""

import os

from gascity.cli import place
from gascity.errors import GasCityError, NotFoundError
from gascity.store import sessions
from gascity.store.database import Db
from gascity.store.sessions import SESSIONS, Session


def own_session(db: Db) -> Session | None:
    return SESSIONS.find(db, os.environ.get("GC_SESSION_ID", ""))


def names(db: Db, name: str) -> tuple[str, str]:
    """The full name that `name` stands for, and its agent's."""
    from gascity.work import mail

    found = mail.mailboxes(db, name, place.scope().rig, lambda: place.city().agents)
    if found == [mail.HUMAN]:
        raise GasCityError("a person has no session; use `gc mail send human`")
    return found[0], found[-1]


def session(db: Db, name: str | None) -> Session:
    """An agent's name stands for its newest live session, or else for its last."""
    if not name:
        if own := own_session(db):
            return own
        raise GasCityError("this is not inside a session (GC_SESSION_ID names none); name one")
    if found := SESSIONS.find(db, name):
        return found
    full, _ = names(db, name)
    newest = "WHERE pool = ? ORDER BY ended_at IS NULL DESC, started_at DESC"
    if found := sessions.called(db, full) or SESSIONS.first(db, newest, full):
        return found
    raise NotFoundError(f"{full} has had no session yet; `gc sling` gives it work")
