"""Finds the live sessions that should not go on: out of time, hung, idle or turned away."""

import time

from gascity.city.layout import Layout
from gascity.city.model import Agent, City
from gascity.sessions.environment import process_of
from gascity.sessions.providers.adapter import Report
from gascity.sessions.transcript import Transcript
from gascity.store import runs, sessions
from gascity.store.database import Db, Store
from gascity.store.sessions import SESSIONS, Mode, Origin, Session, Stop
from gascity.work import halt, settle, standing

SUSPECT_GAP = 30.0
GRACE_AFTER_GAP = 60.0
DEFAULT_HANG_TIMEOUT = 7200.0
CAN_IDLE = (Mode.PROGRAM, Mode.INTERACTIVE, Mode.HEADLESS)


class Watchdog:
    def __init__(self, layout: Layout, store: Store) -> None:
        self._layout, self._store = layout, store
        self._transcripts: dict[str, Transcript] = {}
        self._last_round = 0.0
        self._awake_since = 0.0

    def inspect(self, city: City) -> None:
        # After a suspend, every session looks as if it had been silent for all that time.
        if time.time() - self._last_round > SUSPECT_GAP:
            self._awake_since = time.time()
        self._last_round = time.time()
        with self._store.read() as db:
            live = [s for s in sessions.live(db) if s.host == db.host and not s.stop]
            holders = sessions.holders(db)
            overdue = {
                s.id: self._overdue(db, s, city.agents.get(s.pool), s.id in holders) for s in live
            }
        self._transcripts = {
            session.id: self._transcripts.get(session.id)
            or Transcript(session, process_of(self._layout, session.id))
            for session in live
            if session.mode is Mode.HEADLESS
        }
        for session in live:
            transcript = self._transcripts.get(session.id)
            report = transcript.report() if transcript else Report()
            if not (overdue[session.id] or report.ending in settle.TURNED_AWAY):
                continue
            if process_of(self._layout, session.id).alive():
                with self._store.write() as db:
                    self._stop(db, city, SESSIONS.get(db, session.id), report)

    def _stop(self, db: Db, city: City, session: Session, report: Report) -> None:
        if settle.pause_provider(db, session, report):
            halt.stop_session(db, session, Stop.PROVIDER)
            return
        # It may have taken a step since, and stopping another may have left it the last one.
        busy = bool(runs.held_by(db, session.id))
        if why := self._overdue(db, session, city.agents.get(session.pool), busy):
            halt.stop_session(db, session, why)

    def _overdue(self, db: Db, session: Session, agent: Agent | None, busy: bool) -> Stop:
        if session.deadline:
            verdict = Stop.DRAINED if session.draining else Stop.TIMEOUT
            allowed = 0 if session.draining else session.deadline - session.started_at
            watched = db.now - self._awake_since >= min(allowed, GRACE_AFTER_GAP)
            return verdict if watched and db.now > session.deadline else Stop.NONE
        limit, verdict = agent.hang_timeout if agent else DEFAULT_HANG_TIMEOUT, Stop.HUNG
        if not busy and agent and agent.idle_timeout and session.mode in CAN_IDLE:
            limit, verdict = agent.idle_timeout, Stop.IDLE
        elif not busy and session.origin is not Origin.STEP:
            return Stop.NONE
        watched = db.now - self._awake_since >= min(limit, GRACE_AFTER_GAP)
        if not watched or db.now - session.started_at <= limit:
            return Stop.NONE
        if agent and verdict is Stop.IDLE and _holds_up_the_floor(db, agent, session):
            return Stop.NONE
        output = process_of(self._layout, session.id).last_output()
        if db.now - max(output, session.prompted_at) <= limit:
            return Stop.NONE
        return Stop.NONE if sessions.last_worked(db, session.id) > db.now - limit else verdict


def _holds_up_the_floor(db: Db, agent: Agent, session: Session) -> bool:
    """Ending such a session would only start another."""
    if session.origin is Origin.MANUAL:
        return False
    staying = [other for other in sessions.live_in(db, agent.name) if not other.stop]
    return len(staying) <= standing.floor(agent)
