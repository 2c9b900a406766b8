"""Gives an event order its events: one at a time, in order, and none twice."""

from gascity.city.model import City
from gascity.city.orders.model import Catalog, Order
from gascity.store import events, orders
from gascity.store.database import Db, Store
from gascity.store.events import Event
from gascity.store.orders import ORDERS, Firing, Standing, State
from gascity.store.sessions import SESSIONS
from gascity.work.orders import firing, lineage

PAGE = 200
REMINDER = 24 * 3600
"""How long a loop that has been reported goes unreported."""


def ready(db: Db, catalog: Catalog) -> list[tuple[Order, Standing]]:
    """The orders that have events waiting, and are free to take the next."""
    waiting = ((catalog.orders.get(row.key), row) for row in orders.with_backlog(db))
    return [
        (order, row)
        for order, row in waiting
        if order and order.on and not order.suspended and not orders.unfinished(db, order.key)
    ]


def feed(store: Store, city: City, catalog: Catalog) -> None:
    with store.write(durable=False) as db:
        for order, standing in ready(db, catalog):
            for event in orders.backlog(db, standing, PAGE):
                ORDERS.update(db, standing, cursor=event.seq)
                if _concerns(db, city, order, event) and _offer(db, order, event):
                    break


def _concerns(db: Db, city: City, order: Order, event: Event) -> bool:
    """A rig's orders and a scope's hooks hear only of that scope's beads.

    None hears of a session's bead, which is bookkeeping and has `session.*` events of its own.
    """
    if event.type.startswith("bead.") and SESSIONS.find(db, event.subject):
        return False
    if not event.type.startswith("bead.") or not (order.rig or order.action == "hook"):
        return True
    rig = db.value("SELECT rig FROM beads WHERE id = ?", event.subject)
    if rig is None:  # It has been deleted.
        return event.subject.rpartition("-")[0] == city.rigs[order.rig].prefix
    return bool(rig == order.rig)


def _offer(db: Db, order: Order, event: Event) -> bool:
    before = lineage.behind(db, event)
    cause = f"event {event.seq}"
    if before is None or order.name not in before.lineage:
        firing.fire(db, order, cause, before, event=event.seq)
        return True
    if before.name != order.name:
        _break_loop(db, order, before, cause)
    elif order.action != "hook":
        own = Firing(key=order.key, name=order.name, cause=cause, lineage=before.lineage)
        firing.pass_over(db, own, State.SKIPPED, "the event came from its own work")
    return False


def put_back(db: Db, unstarted: Firing) -> None:
    """Its order has gone, but may return."""
    standing = ORDERS.get(db, unstarted.key)
    ORDERS.update(db, standing, cursor=min(standing.cursor, unstarted.event - 1))


def _break_loop(db: Db, order: Order, before: Firing, cause: str) -> None:
    circle = [*before.lineage[before.lineage.index(order.name) :], order.name]
    reason = f"orders feed each other ({' → '.join(circle)}), so the chain was stopped"
    last = orders.latest_in(db, order.key, State.LOOP)
    told = last and last.fired_at > db.now - REMINDER
    stopped = Firing(key=order.key, name=order.name, cause=cause, lineage=before.lineage)
    stopped = firing.pass_over(db, stopped, State.LOOP, reason)
    if not told:  # The report is an event too, and must not become a loop of its own.
        firing.announce(db, "order.failed", stopped, reason)
        events.emit(db, "city.attention", order.key, message=reason)
