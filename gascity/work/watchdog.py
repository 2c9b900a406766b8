"""Finds the live sessions that should not go on: out of time, hung, idle or turned away."""

import time

from gascity.city.layout import Layout
from gascity.city.model import Agent, City
from gascity.sessions.environment import process_of
from gascity.sessions.providers.adapter import Report
from gascity.sessions.transcript import Transcript
from gascity.store import runs, sessions
from gascity.store.database import Db, Store
from gascity.store.sessions import SESSIONS, Mode, Session, Stop
from gascity.work import halt, settle

SUSPECT_GAP = 30.0
GRACE_AFTER_GAP = 60.0
DEFAULT_HANG_TIMEOUT = 7200.0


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
            live = [session for session in sessions.live(db) if not session.stop]
            overdue = {s.id: self._overdue(db, s, city.agents.get(s.pool)) for s in live}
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
                    paused = settle.pause_provider(db, session, report)
                    why = Stop.PROVIDER if paused else overdue[session.id]
                    halt.stop_session(db, SESSIONS.get(db, session.id), why)

    def _overdue(self, db: Db, session: Session, agent: Agent | None) -> Stop:
        if session.deadline:
            return Stop.TIMEOUT if db.now > session.deadline else Stop.NONE
        limit, verdict = agent.hang_timeout if agent else DEFAULT_HANG_TIMEOUT, Stop.HUNG
        if not runs.held_by(db, session.id) and agent and agent.idle_timeout:
            limit, verdict = agent.idle_timeout, Stop.IDLE
        claims = [claimed for _, _, claimed in sessions.claims_of(db, session.id)]
        active = max(
            session.started_at, process_of(self._layout, session.id).last_output(), *claims
        )
        watched = db.now - self._awake_since >= min(limit, GRACE_AFTER_GAP)
        return verdict if watched and db.now - active > limit else Stop.NONE
