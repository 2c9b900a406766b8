"""How a command reaches the store, and as whom."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.store.database import Db, Store
from gascity.store.sessions import SESSIONS


@cache
def open_store(layout: Layout) -> Store:
    layout.prepare()
    return Store(layout.store)


@contextmanager
def acting(store: Store) -> Iterator[Db]:
    """A transaction on behalf of whoever runs this command: a person, a script or a session."""
    actor = os.environ.get("BEADS_ACTOR") or "human"
    with store.write(actor) as db:
        if session := SESSIONS.find(db, os.environ.get("GC_SESSION_ID", "")):
            if session.revoked:
                raise GasCityError(
                    f"session {session.id} was revoked ({session.stop or session.ending}); "
                    "its work is no longer its own, and nothing was written"
                )
            db.session = session.id
        yield db
