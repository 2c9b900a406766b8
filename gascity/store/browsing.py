"""Queries for people who are looking around. Each reads a page, or a sum, and never a history."""

from typing import NamedTuple

from gascity.store import events, runs
from gascity.store.database import Db
from gascity.store.events import Event
from gascity.store.runs import RUNS, Run
from gascity.store.sessions import SESSIONS, Session

OPEN = "open"
_OPEN = "NOT tidy AND outcome = '' AND parent = ''"


class Joint(NamedTuple):
    """As much of a step as decides its place in the graph."""

    id: str
    kind: str
    owner: str
    round: int
    rounds: int
    needs: list[str]
    after: list[str]


def joints(db: Db, run: str) -> list[Joint]:
    rows = db.rows(
        "SELECT id, kind, owner, round, rounds, needs, after FROM steps"
        " WHERE run = ? AND kind NOT IN ('record', 'finalize') ORDER BY position",
        run,
    )
    return list(map(Joint._make, rows))


def step_count(db: Db, run: str) -> int:
    return int(db.value("SELECT count(*) FROM steps WHERE run = ?", run))


def notable_steps(db: Db, run: Run) -> list[str]:
    """Those that someone holds, else those that are on offer, else those that went wrong."""
    released = "ended_at IS NULL AND state = 'released'"
    wanted = ["outcome IN ('fail', 'canceled') AND owner = ''"]
    if not run.outcome:
        wanted = [f"{released} AND holder != ''", released]
    for condition in wanted:
        if found := db.column(f"SELECT id FROM steps WHERE run = ? AND {condition}", run.id):
            return found
    return []


def runs_page(db: Db, state: str, words: str, skip: int, limit: int) -> list[Run]:
    """Newest first. `state` is an outcome, `OPEN`, or empty for any."""
    chosen, values = [_OPEN if state == OPEN else "parent = ''"], []
    if state and state != OPEN:
        chosen.append("outcome = ?")
        values.append(state)
    if words:
        chosen.append(
            "EXISTS (SELECT 1 FROM beads WHERE beads.id = runs.id AND lower(runs.id || ' ' || title"
            " || ' ' || formula || ' ' || target) LIKE lower(?) ESCAPE '!')"
        )
        values.append("%" + words.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%")
    clauses = f"WHERE {' AND '.join(chosen)} ORDER BY created_at DESC LIMIT ? OFFSET ?"
    return RUNS.select(db, clauses, *values, limit, skip)


def open_run_count(db: Db) -> int:
    return int(db.value(f"SELECT count(*) FROM runs WHERE {_OPEN}"))


def ended_since(db: Db, moment: float, outcome: str, limit: int) -> list[Run]:
    ended = "WHERE ended_at > ? AND outcome = ? AND parent = '' ORDER BY ended_at DESC LIMIT ?"
    return RUNS.select(db, ended, moment, outcome, limit)


def outcomes_since(db: Db, moment: float) -> dict[str, int]:
    sql = "SELECT outcome, count(*) FROM runs WHERE ended_at > ? AND parent = '' GROUP BY outcome"
    return dict(db.rows(sql, moment))


def queue_lengths(db: Db) -> dict[str, int]:
    """By pool, the steps on offer that nobody has taken."""
    return dict(
        db.rows(
            "SELECT pool, count(*) FROM steps"
            " WHERE state = 'released' AND holder = '' AND result = '' GROUP BY pool"
        )
    )


def ended_sessions(db: Db, limit: int) -> list[Session]:
    return SESSIONS.select(db, "WHERE ended_at IS NOT NULL ORDER BY started_at DESC LIMIT ?", limit)


def latest_events(db: Db, event_type: str, before: int, limit: int) -> list[Event]:
    """Newest first. With no type, all but those that only wake a workflow."""
    clauses = f"WHERE type {'=' if event_type else '!='} ? AND seq < ? ORDER BY seq DESC LIMIT ?"
    return events.TABLE.select(db, clauses, event_type or runs.UPDATED, before, limit)


def title(db: Db, bead: str) -> str:
    return str(db.value("SELECT title FROM beads WHERE id = ?", bead) or "")


def parts_of(db: Db, control: str, limit: int) -> list[str]:
    """The last steps of a control's rounds, oldest first."""
    sql = (
        "SELECT id FROM steps WHERE owner = ? AND owner != '' AND kind != 'record'"
        " ORDER BY position DESC LIMIT ?"
    )
    return db.column(sql, control, limit)[::-1]
