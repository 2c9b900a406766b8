"""When an order will fire next, and why not now."""

from gascity.city.orders.model import Order
from gascity.city.orders.triggers.table import TRIGGERS
from gascity.durations import spell
from gascity.store import events, orders
from gascity.store.database import Db
from gascity.store.orders import Standing
from gascity.work.orders import firing
from gascity.work.orders.conditions import Answer


def next_times(order: Order, standing: Standing, now: float, count: int = 3) -> list[float]:
    """If a slot has passed unserved, the first is `now`."""
    times: list[float] = []
    slot = firing.next_slot(order, standing)
    while slot is not None and len(times) < count:
        times.append(max(slot, now))
        slot = TRIGGERS[order.trigger].slot_after(order, times[-1])
    return times


def held(order: Order, standing: Standing) -> str:
    return "paused" if standing.paused else "suspended" if order.suspended else ""


def _hindrance(db: Db, order: Order, standing: Standing) -> str:
    """What keeps it from firing, whatever its trigger says."""
    if why := held(order, standing):
        return why
    last = None if order.may_overlap else orders.unfinished(db, order.key)
    return f"its last run, {firing.label(last)}, is still open" if last else ""


def due(db: Db, order: Order, standing: Standing) -> Answer | None:
    """None if only running its check can tell."""
    if why := _hindrance(db, order, standing):
        return Answer(False, why)
    if order.check:
        return None
    if order.on:
        waiting = orders.backlog_size(db, standing)
        return Answer(bool(waiting), f"event: {waiting or 'no'} {order.on} waiting")
    slot = firing.next_slot(order, standing)
    if slot is None:
        return Answer(False, "manual trigger — use gc order run")
    if slot > db.now:
        return Answer(False, f"{order.trigger}: {spell(slot - db.now)} remaining")
    since = f"{order.trigger}: due since {events.timestamp(slot)}"
    return Answer(True, since if slot else "never run")
