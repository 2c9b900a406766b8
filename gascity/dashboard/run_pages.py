"""What the pages about runs, their steps and their sessions show."""

from typing import Any

from gascity.dashboard import approvals, drawing
from gascity.dashboard.logs import Output, failure_of, output_of
from gascity.dashboard.visit import Visit
from gascity.engine.node import Kind, Outcome, child_of
from gascity.errors import NotFoundError
from gascity.orchestrator import control
from gascity.store import beads, browsing, keys, sessions, settings
from gascity.store.runs import RUNS, STEPS, named
from gascity.store.sessions import SESSIONS
from gascity.store.worktrees import WORKTREES
from gascity.work.outline import Outline
from gascity.work.overview import view_run
from gascity.work.why import explain

RUNS_A_PAGE, STEPS_A_PAGE, SESSIONS_A_PAGE = 50, 100, 6


def runs(visit: Visit) -> dict[str, Any]:
    state, words = visit.query.get("state", ""), visit.query.get("q", "").strip()[:200]
    skip = visit.number("from") or 0
    found = browsing.runs_page(visit.db, state, words, skip, RUNS_A_PAGE + 1)
    return {
        "views": [view_run(visit.db, run) for run in found[:RUNS_A_PAGE]],
        "state": state,
        "words": words,
        "newer": max(0, skip - RUNS_A_PAGE) if skip else None,
        "older": skip + RUNS_A_PAGE if len(found) > RUNS_A_PAGE else None,
    }


def run(visit: Visit) -> dict[str, Any]:
    db = visit.db
    found = named(db, visit.subject)
    outline, start = Outline(db, found.id), visit.number("from")
    if start is None or start >= len(outline.order):
        start = outline.start_of_window(db, found, STEPS_A_PAGE)
    boxes = outline.boxes(db, start, STEPS_A_PAGE)
    temporal = control.server_of(visit.layout).endpoint()
    asking = any(box.kind is Kind.GATE and box.ticking for box in boxes)
    gates = [gate for gate in approvals.waiting(db) if gate.run == found.id] if asking else []
    return {
        "view": view_run(db, found),
        "worktree": WORKTREES.find(db, found.id),
        "inspector": temporal and temporal.page_of(settings.identity(db), found.id),
        "approvals": approvals.approvals(db, gates),
        "failure": found.outcome is Outcome.FAIL and failure_of(visit.layout, db, found),
        "boxes": boxes,
        "graph": drawing.graph(boxes),
        "timeline": drawing.timeline(boxes),
        "start": start,
        "size": STEPS_A_PAGE,
        "total": len(outline.order),
    }


def step(visit: Visit) -> dict[str, Any]:
    db = visit.db
    if (row := STEPS.find(db, visit.subject)) is None:
        raise NotFoundError(f'no step "{visit.subject}"')
    outline, bead = Outline(db, row.run), beads.find(db, row.id)
    parts = [STEPS.get(db, part) for part in (*outline.attempts(row.id), row.id)]
    worked = [(session, part) for part in parts for session in sessions.of_step(db, part.id)]
    worked.sort(key=lambda pair: pair[0].started_at, reverse=True)
    outputs = [output_of(visit.layout, db, *pair) for pair in worked[:SESSIONS_A_PAGE]]
    waiting = not row.outcome and not row.hidden and not any(part.holder for part in parts)
    rounds = [] if len(parts) > 1 else browsing.parts_of(db, row.id, STEPS_A_PAGE)
    box, *boxes = outline.boxes_of(db, [row.id, *rounds])
    return {
        "box": box,
        "bead": bead,
        "result": bead.text(keys.OUTPUT_JSON) if bead else "",
        "view": view_run(db, RUNS.get(db, row.run)),
        "child": RUNS.find(db, child_of(row.id)) if row.kind is Kind.ITEM else None,
        "why": explain(db, row.id, running=control.running(visit.layout)) if waiting else [],
        "parts": boxes,
        "earlier": [session for session, _ in worked[SESSIONS_A_PAGE:]],
        **_of_outputs(outputs),
    }


def session(visit: Visit) -> dict[str, Any]:
    db = visit.db
    if (found := SESSIONS.find(db, visit.subject)) is None:
        raise NotFoundError(f'no session "{visit.subject}"')
    worked = [STEPS.find(db, step) for step, _, _ in sessions.claims_of(db, found.id)[-20:]]
    return {
        "session": found,
        "steps": list(filter(None, worked)),
        **_of_outputs([output_of(visit.layout, db, found)]),
    }


def _of_outputs(outputs: list[Output]) -> dict[str, Any]:
    """A log grows with no commit to the store, so a page that shows a live one has to ask."""
    return {"outputs": outputs, "poll": any(o.session.ended_at is None for o in outputs)}
