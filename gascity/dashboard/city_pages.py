"""What the pages about the whole city show."""

from collections import Counter
from typing import Any

from gascity.city.load import load_city
from gascity.city.orders.catalog import load_catalog
from gascity.dashboard import approvals
from gascity.dashboard.logs import failure_of
from gascity.dashboard.visit import Visit
from gascity.engine.node import Outcome
from gascity.errors import GasCityError
from gascity.store import browsing, pools, runs, sessions, settings, spending
from gascity.store import orders as firings
from gascity.store.runs import STEPS
from gascity.store.sessions import Session
from gascity.work import attention, limits
from gascity.work.orders import outlook, scripts
from gascity.work.orders.standing import foreseen
from gascity.work.overview import view_run

FEW, MANY = 8, 100


def overview(visit: Visit) -> dict[str, Any]:
    db = visit.db
    since, gates = db.now - attention.RECENT, approvals.waiting(db)
    # Gates and failed runs have places of their own on the page.
    asked = {gate.bead.id for gate in gates}
    concerns = [
        c for c in attention.concerns(db) if c.kind != "failed_run" and c.subject not in asked
    ]
    try:
        load_city(visit.layout)
    except GasCityError as error:
        others = [concern for concern in concerns if concern.kind != "config"]
        concerns = [
            attention.Concern("config", "", f"the configuration is broken: {error}"),
            *others,
        ]
    failed = browsing.ended_since(db, since, Outcome.FAIL, FEW)
    return {
        "needs_you": len(gates) + len(concerns),
        "approvals": approvals.approvals(db, gates),
        "concerns": concerns[:FEW],
        "outcomes": Counter(browsing.outcomes_since(db, since)),
        "open_count": browsing.open_run_count(db),
        "spent": spending.totals(db, "''", "at >= ?", since).get(""),
        "spent_today": spending.since(db, limits.midnight(db.now)),
        "budget": settings.get(db, limits.DAILY_BUDGET),
        "failed": [(view_run(db, run), failure_of(visit.layout, db, run)) for run in failed],
        "open": [view_run(db, run) for run in browsing.runs_page(db, browsing.OPEN, "", 0, FEW)],
        "passed": [view_run(db, r) for r in browsing.ended_since(db, since, Outcome.PASS, FEW)],
    }


def agents(visit: Visit) -> dict[str, Any]:
    db, live = visit.db, sessions.live(visit.db)

    def with_step(session: Session) -> tuple[Session, runs.StepRow | None]:
        held = runs.held_by(db, session.id)
        return session, held[0] if held else STEPS.find(db, session.step)

    return {
        "pools": [pool for pool in pools.every(db) if pool.name not in pools.OWN],
        "active": Counter(session.pool for session in live),
        "queued": Counter(browsing.queue_lengths(db)),
        "pauses": limits.pauses(db),
        "spent": spending.totals(db, "pool", "at >= ?", db.now - attention.RECENT),
        "live_count": len(live),
        "live": [with_step(session) for session in live[:MANY]],
        "ended": [with_step(session) for session in browsing.ended_sessions(db, 20)],
    }


def orders(visit: Visit) -> dict[str, Any]:
    db, city = visit.db, load_city(visit.layout)
    catalog, rows = load_catalog(city), []
    for order in sorted(catalog.listed(), key=lambda order: order.action == "builtin"):
        standing = foreseen(db, city, order)
        rows.append(
            {
                "order": order,
                "held": outlook.held(order, standing),
                "trouble": standing.trouble or standing.overdue,
                "coming": outlook.next_times(order, standing, db.now, 1),
                "last": firings.last_fired(db, order.key),
            }
        )
    history = firings.history(db, visit.query.get("name", ""), None, 0, 25)
    return {
        "rows": rows,
        "faults": dict.fromkeys([*catalog.faults, *catalog.broken.values()]),
        "name": visit.query.get("name", ""),
        "history": [(firing, scripts.output(visit.layout, firing.id)) for firing in history],
    }


def events(visit: Visit) -> dict[str, Any]:
    db, wanted, before = visit.db, visit.query.get("type", ""), visit.number("before")
    found = browsing.latest_events(db, wanted, before or 1 << 62, MANY + 1)
    return {
        "events": [(e, e.message or browsing.title(db, e.subject)) for e in found[:MANY]],
        "type": wanted,
        "before": before,
        "older": found[MANY - 1].seq if len(found) > MANY else None,
    }
