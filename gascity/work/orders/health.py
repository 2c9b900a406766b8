"""The part of health patrol that needs only the store. Each duty says what it found."""

from gascity.city.layout import Layout
from gascity.city.orders.model import Catalog, Order
from gascity.sessions.environment import process_of
from gascity.store import beads, events, orders, pools, sessions
from gascity.store.database import Db, Store
from gascity.store.orders import ORDERS, Standing, State
from gascity.store.runs import STEPS
from gascity.work import claim, edit, settle
from gascity.work.orders import firing

PATIENCE = 600
"""How long an order may be kept from firing before it is overdue."""


def free_claims(layout: Layout, store: Store) -> list[str]:
    with store.read() as db:
        live = list(sessions.live_stops(db))
    for session in live:
        if not process_of(layout, session).alive():
            settle.settle(layout, store, session)
    with store.write() as db:
        freed = [*_free_steps(db), *_free_beads(db)]
        for bead_id in freed:
            events.emit(db, "bead.dead_assignee_reopened", bead_id)
    return [f"freed {bead_id}, whose session had ended" for bead_id in freed]


def _free_steps(db: Db) -> list[str]:
    stranded = STEPS.select(
        db,
        "WHERE holder != '' AND holder NOT IN (SELECT id FROM sessions WHERE ended_at IS NULL)"
        " AND result = '' AND state != 'done'",
    )
    for step in stranded:
        claim.release(db, step)
    return [step.id for step in stranded]


def _free_beads(db: Db) -> list[str]:
    """Those that a session claimed by name. No run knows of them, so its end did not free them."""
    claimed = beads.select(
        db,
        "WHERE status = 'in_progress' AND assignee != ''"
        " AND EXISTS (SELECT 1 FROM sessions WHERE name = assignee)"
        " AND assignee NOT IN (SELECT name FROM sessions WHERE ended_at IS NULL)"
        " AND NOT EXISTS (SELECT 1 FROM steps WHERE steps.id = beads.id)",
    )
    stranded = [bead for bead in claimed if not pools.resolve(db, bead.assignee, bead.rig)]
    for bead in stranded:
        bead.assignee, bead.status = "", beads.OPEN
        edit.save(db, bead)
    return [bead.id for bead in stranded]


def report_overdue(db: Db, catalog: Catalog, running_since: float) -> list[str]:
    news = []
    for key, standing in orders.standings(db).items():
        order = catalog.orders.get(key)
        why = _overdue(db, order, standing, running_since) if order else ""
        if why and not standing.overdue:
            news.append(f"order {key} is overdue: {why}")
            events.emit(db, "city.attention", key, message=news[-1])
        if why != standing.overdue:
            ORDERS.update(db, standing, overdue=why)
    return news


def _overdue(db: Db, order: Order, standing: Standing, running_since: float) -> str:
    if standing.paused or order.suspended:
        return ""
    long_ago = db.now - PATIENCE
    slot = firing.next_slot(order, standing)
    if slot and max(slot, running_since) < long_ago:
        return f"it has not fired for {events.timestamp(slot)}"
    blocker = orders.unfinished(db, order.key)
    if blocker is None:
        return ""
    last, waiting = orders.latest(db, order.key), orders.backlog(db, standing, 1)
    since = db.now
    if waiting:
        since = max(waiting[0].ts, blocker.fired_at)
    elif last and last.state is State.SKIPPED and last.cause != firing.MANUAL:
        since = last.fired_at
    if since >= long_ago:
        return ""
    return f"since {events.timestamp(since)} it has waited for its run {firing.label(blocker)}"
