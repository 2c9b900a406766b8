"""Traces an event back to the firing whose work it is, if there is one.

A firing's work is what its script writes, its run, what that run's sessions write, and the runs of
any beads that those create. What a person then does to such a bead is that person's own.
"""

import json

from gascity.store import beads, orders, runs, sessions
from gascity.store.database import ORCHESTRATOR, Db
from gascity.store.events import Event
from gascity.store.orders import Firing
from gascity.store.runs import RUNS, STEPS
from gascity.store.sessions import SESSIONS, Mode, Origin

ACTOR = "order:"
CHECK_ACTOR = "check:"
FURTHEST = 20
"""How many runs, each made by the one before, are followed."""
AFTERMATH = 10.0
"""How long after a step has ended a session that lives on is taken to be still about it."""
_ONE_TURN = (Mode.EXEC, Mode.HEADLESS)


def behind(db: Db, event: Event) -> Firing | None:
    if event.type.startswith("order.") and isinstance(payload := _payload(event), dict):
        number = payload.get("firing")
        if type(number) is int and 0 < number < 2**63:
            return orders.firing(db, number)
    if found := behind_actor(db, event.actor, event.session_id, event.ts):
        return found
    run = event.run_id or _run_of(db, event.subject)
    if event.actor != ORCHESTRATOR and not event.session_id:
        return orders.of_run(db, _top(db, run))
    return behind_bead(db, run or event.subject, FURTHEST)


def behind_actor(
    db: Db, actor: str, session_id: str, moment: float, reach: int = FURTHEST
) -> Firing | None:
    if actor.startswith(ACTOR):
        return orders.current_at(db, actor.removeprefix(ACTOR), moment)
    if actor.startswith(CHECK_ACTOR):
        return behind_bead(db, _run_of(db, actor.removeprefix(CHECK_ACTOR)), reach)
    session = SESSIONS.find(db, session_id) or SESSIONS.first(
        db, "WHERE name = ? AND started_at <= ? ORDER BY started_at DESC", actor, moment
    )
    if session is None:
        return None
    claimed = [(step, run) for step, run, at in sessions.claims_of(db, session.id) if at <= moment]
    step_id, run = claimed[-1] if claimed else (session.step, session.run)
    found = behind_bead(db, run, reach)
    if found is None or (session.origin is Origin.STEP and session.mode in _ONE_TURN):
        return found
    step = STEPS.find(db, step_id)
    ended = step.ended_at if step else found.ended_at
    return None if ended and moment > ended + AFTERMATH else found


def behind_bead(db: Db, bead_id: str, reach: int = FURTHEST) -> Firing | None:
    root = _top(db, bead_id)
    if found := orders.of_run(db, root):
        return found
    bead = beads.find(db, root) if root and reach else None
    return behind_actor(db, bead.created_by, "", bead.created_at, reach - 1) if bead else None


def _top(db: Db, bead_id: str) -> str:
    run = RUNS.find(db, bead_id)
    return runs.top(db, run).id if run else bead_id


def _run_of(db: Db, bead_id: str) -> str:
    if RUNS.find(db, bead_id):
        return bead_id
    member = STEPS.find(db, bead_id) or SESSIONS.find(db, bead_id)
    return member.run if member else ""


def _payload(event: Event) -> object:
    return json.loads(event.payload or "null")
