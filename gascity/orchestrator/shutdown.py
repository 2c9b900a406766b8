"""Ends what an orchestrator leaves running, once it launches nothing more."""

from gascity.city.layout import Layout
from gascity.orchestrator.control import server_of
from gascity.store import events, sessions
from gascity.work import settle, tidy
from gascity.work.access import open_store
from gascity.work.orders import scripts


def wind_down(layout: Layout) -> bool:
    """Open work stays open, and resumes at the next start. False if nothing was running."""
    store, server = open_store(layout), server_of(layout)
    try:
        with store.read() as db:
            active = bool(sessions.live_stops(db)) or server.process.alive()
        active |= scripts.stop_all(layout, store)
        settle.stop_all(layout, store)
        tidy.tidy_runs(layout, store)
    finally:
        server.stop()
    if active:
        with store.write() as db:
            events.emit(db, "controller.stopped")
    return active
