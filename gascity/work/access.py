"""How a command reaches the store, and as whom."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from gascity.city import services
from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.store.database import BINDING, Db, Store
from gascity.store.sessions import SESSIONS


@cache
def open_store(layout: Layout) -> Store:
    layout.prepare()
    bound = layout.store.with_name(BINDING).exists()
    try:
        table = services.table(layout, "store")
    except GasCityError:
        if not bound:
            raise
        table = None  # While city.toml is broken, the store is where it last was.
    if not (table or bound):
        return Store(layout.store)

    from gascity.sessions.process import MARK
    from gascity.store import location
    from gascity.store.shared import SharedStore

    if table:
        place = location.Location(table["url"], table.get("schema", services.DEFAULT_SCHEMA))
    else:
        if table is not None:
            location.require_same(layout.store, None, None)
        binding = location.recall(layout.store)
        assert binding is not None
        place = binding.location
    in_session = os.environ.get(MARK, "").startswith(f"{layout.runtime}/")
    return SharedStore(layout.store, place, in_session=in_session)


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
