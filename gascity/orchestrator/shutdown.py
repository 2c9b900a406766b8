"""Ends what an orchestrator or a worker leaves running, once it launches nothing more."""

from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.orchestrator.control import server_of
from gascity.sessions import trees
from gascity.store import events, hosts, sessions
from gascity.store.shared import SharedStore
from gascity.work import presence, settle, tidy
from gascity.work.access import open_store
from gascity.work.excerpting import Copyist
from gascity.work.orders import scripts


def wind_down(layout: Layout) -> bool:
    """Open work stays open, and resumes at the next start. False if nothing was running."""
    server = server_of(layout)
    try:
        return _stop_on_record(layout, server.process.alive())
    except GasCityError as error:
        end_processes(layout)
        raise GasCityError(
            f"this host's sessions have been ended, but that could not be recorded: {error}"
        ) from None
    finally:
        server.stop()


def end_processes(layout: Layout) -> None:
    """All that the city has started on this host. It needs neither the store nor any file."""
    trees.end(trees.marked_under(layout.runtime))


def _stop_on_record(layout: Layout, active: bool) -> bool:
    store = open_store(layout)
    presence.leave(store)  # First, so that no worker starts again what is about to be stopped.
    with store.read() as db:
        in_charge = not db.host or not (hosts.is_worker(db) or hosts.orchestrator(db))
        active |= bool(sessions.live_stops(db))
    active |= in_charge and scripts.stop_all(layout, store)
    settle.stop_all(layout, store, on_every_host=in_charge)
    tidy.tidy_runs(layout, store)
    if isinstance(store, SharedStore):
        Copyist(layout, store).copy()
    if active and in_charge:
        with store.write() as db:
            events.emit(db, "controller.stopped")
    return active
