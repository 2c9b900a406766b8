"""Keeps what the store remembers of each order in line with the files, and with its pauses."""

from gascity.city.model import City
from gascity.city.orders.catalog import changed_at
from gascity.city.orders.model import Catalog, Order
from gascity.city.orders.triggers.table import TRIGGERS
from gascity.store import events, orders
from gascity.store.database import Db
from gascity.store.orders import ORDERS, Firing, Standing, State
from gascity.work.orders import firing

SHORT_ABSENCE = 3600
"""An event order whose file is back within this, as after a rebase, has kept its place."""


def register(db: Db, city: City, catalog: Catalog) -> None:
    """An order whose file is broken keeps its place, so that mending it loses no event."""
    known = orders.standings(db)
    for key, order in catalog.orders.items():
        if key not in known or known[key].timing != _timing(order):
            _begin(db, city, order)
    for key in known.keys() - catalog.orders.keys() - catalog.broken.keys():
        gone = 0 if key in catalog.disabled else db.now
        ORDERS.update(db, known[key], retired=True, mark=gone, trouble="", overdue="")


def standing_of(db: Db, city: City, order: Order) -> Standing:
    """For a command, which may come before the orchestrator has seen the file."""
    found = ORDERS.find(db, order.key)
    return found if found and not found.retired else _begin(db, city, order)


def foreseen(db: Db, city: City, order: Order) -> Standing:
    """How an order stands, or will once the orchestrator has seen its file. It writes nothing."""
    found = ORDERS.find(db, order.key)
    if found and not found.retired and found.timing == _timing(order):
        return found
    trigger = TRIGGERS[order.trigger]
    mark = trigger.first_mark(db.now)
    if last := orders.last_fired(db, order.key):
        mark = trigger.mark_after_manual_run(mark, last.fired_at)
    return Standing(
        key=order.key,
        timing=_timing(order),
        paused=bool(found and found.paused),
        pause_unsent=bool(found and found.pause_unsent),
        mark=mark,
        event_type=order.on,
        cursor=_first_cursor(db, city, order, found) if order.on else 0,
    )


def _first_cursor(db: Db, city: City, order: Order, before: Standing | None) -> int:
    if before and _went_missing(before, order) and db.now - before.mark < SHORT_ABSENCE:
        return before.cursor
    configured = changed_at(*city.sources)
    if before is None and not order.rig and order.source.parent.parent == city.layout.root:
        # No import brought it in. An edit counts only if a running city had passed the file over.
        configured = orders.stopped_since(db, configured)
    return events.last_before(db, max(changed_at(order.source), configured))


def _went_missing(before: Standing, order: Order) -> bool:
    return before.retired and bool(before.mark and order.on) and before.event_type == order.on


def set_paused(db: Db, order: Order, standing: Standing, paused: bool, *, unsent: bool) -> None:
    ORDERS.update(db, standing, pause_unsent=unsent)
    if paused == standing.paused:
        return
    mark = standing.mark
    if not paused:
        mark = TRIGGERS[order.trigger].mark_after_pause(mark, db.now)
    ORDERS.update(db, standing, paused=paused, mark=mark, overdue="")
    events.emit(db, "order.paused" if paused else "order.resumed", order.key)


def _timing(order: Order) -> str:
    return " ".join(filter(None, (order.trigger, order.schedule, order.tz, order.on)))


def _begin(db: Db, city: City, order: Order) -> Standing:
    fresh, before = foreseen(db, city, order), ORDERS.find(db, order.key)
    if before is None:
        ORDERS.insert(db, fresh)
        return fresh
    fresh.cursor = max(fresh.cursor, before.cursor)
    if _went_missing(before, order) and (
        lost := orders.backlog_size(db, before) - orders.backlog_size(db, fresh)
    ):
        dropped = Firing(key=order.key, name=order.name, cause="event")
        firing.pass_over(db, dropped, State.SKIPPED, f"{lost} event(s) lapsed while it was away")
    ORDERS.update(db, before, **ORDERS.differences(before, fresh))
    return fresh
