"""How the city's sessions stand, for people and for `--json`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gascity.city.layout import Layout
from gascity.sessions.environment import process_of
from gascity.store import events, nudges, pools, runs, sessions
from gascity.store.database import Db
from gascity.store.sessions import SESSIONS, Session
from gascity.work import restarts

STATES = ("active", "asleep", "closed")
SLOW_START = 60

# The last of a name that can be called back: a named session, or a person's chat.
_ASLEEP = (
    "origin IN ('named', 'manual') AND ended_at IS NOT NULL AND NOT EXISTS (SELECT 1 FROM sessions"
    " AS later WHERE later.name = sessions.name AND later.started_at > sessions.started_at)"
)
_WHERE = {
    "active": "ended_at IS NULL",
    "asleep": _ASLEEP,
    "closed": f"ended_at IS NOT NULL AND NOT ({_ASLEEP})",
}


@dataclass(frozen=True)
class SessionView:
    session: Session
    state: str
    steps: list[str]
    last_active: float

    def as_json(self) -> dict[str, Any]:
        session = self.session
        return {
            "id": session.id,
            "name": session.name,
            "session_name": session.name,
            "alias": session.alias,
            "template": session.pool,
            "provider": session.provider,
            "mode": session.mode,
            "host": session.host,
            "state": self.state,
            "closed": self.state == "closed",
            "ending": session.ending,
            "work_dir": session.work_dir,
            "run": session.run,
            "beads": self.steps,
            "conversation": session.conversation,
            "created_at": events.timestamp(session.started_at),
            "last_active": events.timestamp(self.last_active),
        }


def call(db: Db, layout: Layout, states: list[str], pool: str, limit: int) -> list[SessionView]:
    """Agents' sessions in these states, newest first. `limit` is for each state."""
    views = []
    for state in states:
        for session in SESSIONS.select(
            db,
            f"WHERE {_WHERE[state]} AND pool NOT IN (?, ?) AND ? IN ('', pool)"
            " ORDER BY started_at DESC LIMIT ?",
            *(*pools.OWN, pool, limit or 1 << 62),
        ):
            active = session.ended_at or process_of(layout, session.id).last_output()
            held = [step.id for step in runs.held_by(db, session.id)]
            views.append(SessionView(session, state, held, max(active, session.started_at)))
    return views


def troubles(db: Db) -> Iterator[tuple[str, str]]:
    """The name of each standing session that needs the user, and what to tell them."""
    for name, why in restarts.quarantined(db).items():
        last = sessions.called(db, name)
        if pools.POOLS.find(db, last.pool if last else name):
            yield name, why
    called = {nudge.target for nudge in nudges.pending(db)}
    in_demand = sessions.pools_in_demand(db)
    for session in sessions.live_terminals(db):
        wanted = session.name in called or session.pool in in_demand
        slow = not session.prompted_at and db.now > session.started_at + SLOW_START
        if slow and (wanted or sessions.untold(db, session.id)):
            advice = f"see what it shows with `gc session attach {session.name}`"
            yield session.name, f"{session.name} has not come to its prompt; {advice}"
