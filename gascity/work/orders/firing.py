"""The record of a firing, from the decision to fire to its end."""

from collections.abc import Mapping
from typing import Any

from gascity.city.orders.model import Order
from gascity.city.orders.triggers.table import TRIGGERS
from gascity.city.orders.triggers.trigger import GRACE
from gascity.errors import GasCityError, did_you_mean
from gascity.store import events, orders
from gascity.store.database import Db
from gascity.store.orders import FIRINGS, ORDERS, Firing, Standing, State
from gascity.store.runs import RUNS
from gascity.work import halt
from gascity.work.orders import lineage

MANUAL = "manual"


def fire(db: Db, order: Order, cause: str, before: Firing | None = None, **facts: Any) -> Firing:
    """Record a firing, or that it was skipped. `before` is the firing whose work led to it."""
    new = Firing(key=order.key, name=order.name, cause=cause, **facts)
    new.lineage = list(dict.fromkeys([*(before.lineage if before else ()), order.name]))
    new.quiet = order.action == "hook" or (order.action == "builtin" and cause != MANUAL)
    if not order.may_overlap and (last := orders.unfinished(db, order.key)):
        return pass_over(db, new, State.SKIPPED, f"its last run, {label(last)}, is still open")
    orders.insert(db, new)
    ORDERS.update(db, ORDERS.get(db, order.key), overdue="")
    if not new.quiet:
        announce(db, "order.fired", new, cause)
    return new


def pass_over(db: Db, firing: Firing, state: State, reason: str) -> Firing:
    last = orders.latest(db, firing.key)
    if last and (last.state, last.reason) == (state, reason):
        FIRINGS.update(db, last, times=last.times + 1, ended_at=db.now)
        return last
    firing.state, firing.reason, firing.ended_at = state, reason, db.now
    orders.insert(db, firing)
    return firing


def fire_if_due(db: Db, order: Order, standing: Standing, workflow: str = "") -> Firing | None:
    """However many slots have passed, and however often this is asked, it fires once."""
    slot = next_slot(order, standing)
    if slot is None or slot > db.now:
        return None
    ORDERS.update(db, standing, mark=TRIGGERS[order.trigger].mark_after_slot(slot, db.now))
    late = slot and db.now - slot > 2 * GRACE
    cause = f"{order.trigger}, catching up {events.timestamp(slot)}" if late else order.trigger
    return fire(db, order, cause, workflow=workflow)


def next_slot(order: Order, standing: Standing) -> float | None:
    if standing.paused or order.suspended:
        return None
    return TRIGGERS[order.trigger].slot_after(order, standing.mark)


def fire_by_hand(
    db: Db, order: Order, standing: Standing, given: Mapping[str, str], workflow: str = ""
) -> Firing:
    if order.action == "hook":
        raise GasCityError(f"{order.source} runs only when a bead changes")
    before = lineage.behind_actor(db, db.actor, db.session, db.now)
    firing = fire(db, order, MANUAL, before, vars=dict(given), workflow=workflow)
    if firing.state is State.PENDING:
        mark = TRIGGERS[order.trigger].mark_after_manual_run(standing.mark, db.now)
        ORDERS.update(db, standing, mark=mark)
    return firing


def check_params(order: Order, given: Mapping[str, str]) -> None:
    """A script's author says what callers may put in its environment."""
    for name in given if order.action != "formula" else ():
        if name not in order.params:
            raise GasCityError(
                f'{order.source}: [order.params] does not declare "{name}"'
                + did_you_mean(name, order.params)
            )
    for name, required in order.params.items():
        if required and name not in {*given, *order.vars, *order.env}:
            raise GasCityError(
                f"{order.source}: order.params.{name} is required; "
                f"pass it with `gc order run {order.name} --var {name}=VALUE`"
            )


class NotReadyError(GasCityError):
    """An order cannot act for a reason that is not its event's, so the event has to wait."""


def hold(db: Db, number: int, why: str) -> None:
    """The firing stays pending, which keeps the events after it waiting too."""
    if (firing := orders.firing(db, number)) and firing.state is State.PENDING:
        FIRINGS.update(db, firing, reason=why)
        ORDERS.update(db, ORDERS.get(db, firing.key), trouble=why)


def is_held(firing: Firing) -> bool:
    return firing.state is State.PENDING and bool(firing.reason)


def begin(db: Db, firing: Firing, **facts: Any) -> None:
    _release(db, firing)
    FIRINGS.update(db, firing, state=State.RUNNING, reason="", **facts)


def _release(db: Db, firing: Firing) -> None:
    if is_held(firing):
        ORDERS.update(db, ORDERS.get(db, firing.key), trouble="")


def end(db: Db, number: int, state: State, reason: str = "") -> None:
    """Ending a firing twice changes nothing."""
    firing = orders.firing(db, number)
    if firing is None or firing.ended_at:
        return
    _release(db, firing)
    FIRINGS.update(db, firing, state=state, reason=reason, ended_at=db.now)
    if firing.quiet and state is State.FAILED:
        FIRINGS.update(db, firing, quiet=False)
        announce(db, "order.fired", firing, firing.cause)
    if not firing.quiet:
        announce(db, f"order.{state}", firing, reason)


def call_off(db: Db, firing: Firing, why: str) -> None:
    """Recorded here, and carried out from the store."""
    if firing.state is State.PENDING:
        end(db, firing.id, State.FAILED, why)
    elif firing.state is State.RUNNING and not firing.stop:
        FIRINGS.update(db, firing, stop=why)
        if (run := RUNS.find(db, firing.run)) and not run.halt:
            halt.halt_run(db, run)


def announce(db: Db, event_type: str, firing: Firing, message: str) -> None:
    payload = {"order": firing.name, "firing": firing.id}
    events.emit(db, event_type, firing.key, message=message, payload=payload, run=firing.run)


def label(firing: Firing) -> str:
    return firing.run or f"#{firing.id}"
