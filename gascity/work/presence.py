"""Hosts joining the city, leaving it and getting lost."""

from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.store import events, hosts, sessions
from gascity.store.database import Db, Store
from gascity.store.hosts import HOSTS, Presence
from gascity.work import limits, settle


def join(db: Db, pools: list[str], lease: float) -> None:
    """As a worker for these pools, or with none as the orchestrator."""
    other = None if pools else hosts.orchestrator(db)
    if other and other.name != db.host:
        raise GasCityError(f"the city is running already, on host {other.name}")
    hosts.lease(db, pools, lease)
    events.emit(db, "city.host_joined", db.host, message=" ".join(pools))
    limits.reconsider(db)


def leave(store: Store) -> None:
    with store.read() as db:
        host = hosts.here(db)
    if host and host.state is Presence.UP:
        with store.write() as db:
            HOSTS.update(db, host, state=Presence.STOPPED)
            events.emit(db, "city.host_stopped", host.name)


def fence_lost(layout: Layout, store: Store) -> None:
    """A lost host's sessions are revoked in the transaction that frees their steps."""
    with store.read() as db:
        if not hosts.any_lapsed(db):
            return
    with store.write() as db:
        for name in hosts.give_up_lapsed(db):
            events.emit(db, "city.host_lost", name)
            for session in sessions.live(db):
                if session.host == name:
                    settle.write_off(db, layout, session, f"was lost with host {name}")
