"""Puts a session on record, which comes before its spawn."""

from gascity.city.model import Agent, City
from gascity.store import beads, events, pools
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.excerpts import EXCERPTS, Excerpt
from gascity.store.sessions import SESSIONS, Mode, Origin, Session, Stop
from gascity.work import launchers

QUICK_DEATH = 30


def draft(db: Db, city: City, agent: Agent, origin: Origin, name: str = "") -> Session:
    session_id = beads.new_ids(db, city.rigs[agent.rig].prefix)[0]
    session = Session(
        id=session_id,
        name=name or (agent.name if agent.named else f"{agent.name}-{session_id}"),
        pool=agent.name,
        mode=launchers.mode_of(agent, standing=origin is not Origin.STEP),
        origin=origin,
        host=db.host,
    )
    if provider := agent.provider:
        session.provider, session.base = provider.name, provider.base
        session.prices = provider.prices
    return session


def last_conversation(db: Db, agent: Agent, session: Session) -> str:
    """The one that an interactive session of this name left off in this directory."""
    earlier = SESSIONS.select(
        db,
        "WHERE name = ? AND work_dir = ? AND base = ? AND mode = ? AND ending != ?"
        " ORDER BY started_at DESC LIMIT 2",
        *(session.name, session.work_dir, session.base, Mode.INTERACTIVE, launchers.UNSTARTED),
    )
    if not earlier or agent.wake_mode == "fresh" or earlier[0].stop is Stop.RESTART:
        return ""
    # A CLI that has lost a conversation says so only on its screen, and exits.
    lost = len(earlier) == 2 and all(map(_refused_to_start, earlier))
    return "" if lost else earlier[0].conversation


def _refused_to_start(session: Session) -> bool:
    failed = session.ending.startswith("exited") and session.ending != "exited 0"
    quick = (session.ended_at or 0) - session.started_at < QUICK_DEATH
    return failed and quick and not session.prompted_at


def record(db: Db, session: Session, rig: str) -> None:
    session.started_at, session.host = db.now, db.host
    SESSIONS.insert(db, session)
    if db.host:
        EXCERPTS.insert(db, Excerpt(session=session.id, host=db.host))
    if session.pool in pools.OWN:
        events.emit(
            db, f"{session.mode}.started", session.step, run=session.run, session=session.id
        )
        return
    metadata = {"template": session.pool, "session_name": session.name, "state": "active"}
    bead = Bead(
        id=session.id,
        rig=rig,
        title=session.name,
        type="session",
        ephemeral=True,
        metadata=metadata,
    )
    beads.insert(db, bead)
    events.emit(db, "session.woke", session.name, run=session.run, session=session.id)
