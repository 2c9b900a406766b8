"""Does the typing for an interactive session: its steps, its nudges and its reminders.

The screen is read only when there is something to deliver or a turn to see out, and only if the
session has printed since the last reading. So a session that stands idle costs no process.
"""

import time
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.model import Agent, City
from gascity.city.prompts import SessionContext, render_prompt
from gascity.errors import GasCityError
from gascity.sessions.terminal import Terminal
from gascity.sessions.transcript import adapter_of
from gascity.store import events, nudges, runs, sessions
from gascity.store.database import Db, Store
from gascity.store.nudges import Delivery, Nudge
from gascity.store.pools import POOLS
from gascity.store.runs import RUNS, StepRow
from gascity.store.sessions import SESSIONS, Drain, Origin, Session, Stop
from gascity.work import (
    briefing,
    claim,
    costs,
    halt,
    leaving,
    limits,
    mail,
    nudging,
    settle,
    waiting,
)
from gascity.work.nudging import DELIVERED, UNDELIVERED

STEADY = 0.4
"""How long a screen must look idle: a CLI shows its prompt for an instant between two steps."""
BUSY_LOOK = 2.0
"""How often a screen that keeps changing is read."""
TURN_START = 1.0
START_UP = 20.0
RELEASE = 10.0
"""How long a nudge waits for the work that it announces to be released."""
COUNT_EVERY = 15.0

GREETING = "A person is about to talk to you. Say in one line that you are ready, and wait."
BEGIN = "Begin as your instructions say."


class Courier:
    def __init__(self, layout: Layout, store: Store, session: Session) -> None:
        self._layout, self._store, self._id = layout, store, session.id
        self._terminal, self._adapter = Terminal(layout, session.id), adapter_of(session)
        self._read_output = self._read_at = self._counted_at = 0.0
        self._idle_since: float | None = None
        self._screen = ""
        self._typing = self._terminal.process.directory / "typing"

    def has_errands(self, session: Session, *, called: bool) -> bool:
        """Quick to ask. `called` says whether any step or nudge may be for it."""
        turning = session.prompted_at > session.idle_at
        settled = not (called or turning or session.draining or self._has_uncounted_use())
        return not session.stop and not settled

    def visit(self, city: City) -> None:
        with self._store.read() as db:
            session = SESSIONS.get(db, self._id)
            calls = _calls(db, session)
            work = bool(_untold(db, session) or _next_step(db, session))
        if session.ended_at or session.stop or self._terminal.process.pid() is None:
            return
        turning = session.prompted_at > session.idle_at
        wanted = bool(calls or work or turning or session.draining)
        idle = wanted and self._is_idle(session)
        if (idle and (turning or work)) or self._has_uncounted_use():
            self._count(ends_turn=idle and turning)
        agent = city.agents.get(session.pool)
        if self._is_left_with_a_draft(idle=idle) or (idle and (session.draining or agent is None)):
            self._dismiss()
        elif agent and (idle or calls):
            self._deliver(city, agent, idle=idle)

    def _is_idle(self, session: Session) -> bool:
        now, output = time.time(), self._terminal.process.last_output()
        if now < session.prompted_at + TURN_START:
            return False
        # Some CLIs' own records say whether they are busy, and those may lag behind the screen.
        if output != self._read_output or self._read_at < output + BUSY_LOOK < now:
            flowing = now - output < STEADY and self._idle_since is None
            if flowing and now - self._read_at < BUSY_LOOK:
                return False
            self._read_output, self._read_at = output, now
            self._screen = self._terminal.screen()
            idle = self._adapter.idle(self._screen, self._terminal.process.directory)
            self._idle_since = (self._idle_since or now) if idle else None
        return self._idle_since is not None and now - min(self._idle_since, output) >= STEADY

    def _is_left_with_a_draft(self, *, idle: bool) -> bool:
        """An orchestrator that ended between a paste and its Enter has left it waiting for ever."""
        if idle:
            self._typing.unlink(missing_ok=True)
        silent = time.time() - self._terminal.process.last_output() > START_UP
        return silent and self._typing.exists()

    def _has_uncounted_use(self) -> bool:
        """A person may be talking to it. A CLI may write its record a little after its screen."""
        due = time.time() > self._counted_at + COUNT_EVERY
        return due and self._terminal.process.last_output() > self._counted_at - TURN_START

    def _count(self, *, ends_turn: bool) -> None:
        self._counted_at = time.time()
        scratch = self._terminal.process.directory
        report = self._adapter.recall(scratch)
        rebuff = self._adapter.rebuff(self._screen, scratch) if ends_turn else report
        with self._store.write() as db:
            session = SESSIONS.get(db, self._id)
            if session.ended_at:
                return
            costs.catch_up(db, session, report)
            if not ends_turn or session.stop:
                return
            SESSIONS.update(db, session, idle_at=db.now)
            events.emit(db, "session.idle", session.name, run=session.run, session=session.id)
            if settle.pause_provider(db, session, rebuff):
                halt.stop_session(db, session, Stop.PROVIDER)
            elif session.origin is not Origin.MANUAL:
                settle.end_turn(db, session)

    def _dismiss(self) -> None:
        with self._store.write() as db:
            halt.stop_session(db, SESSIONS.get(db, self._id), Stop.DRAINED)

    def _deliver(self, city: City, agent: Agent, *, idle: bool) -> None:
        try:
            with self._store.write() as db:
                session = SESSIONS.get(db, self._id)
                calls, steps = _gather(db, session, idle=idle)
                text = _compose(db, city, agent, session, calls, steps)
                if not text:
                    _conclude(db, session, calls, DELIVERED)
                    return
                before = session.prompted_at
                SESSIONS.update(db, session, prompted_at=db.now)
        except GasCityError as error:
            with self._store.write() as db:
                _give_up(db, SESSIONS.get(db, self._id), error)
            return
        self._typing.touch()
        taken = self._terminal.submit(text)
        self._typing.unlink()
        self._idle_since, self._read_output = None, 0
        with self._store.write() as db:
            session = SESSIONS.get(db, self._id)
            SESSIONS.update(db, session, prompted_at=db.now if taken else before)
            if taken:
                _conclude(db, session, calls, DELIVERED)
                return
            _conclude(
                db, session, calls, UNDELIVERED, f"{session.name} did not take what was typed"
            )
            if steps and idle:
                halt.stop_session(db, session, Stop.DEAF)
            elif steps:
                for step in runs.held_by(db, session.id):
                    if step.id in {tried.id for tried in steps}:
                        sessions.mark_told(db, session.id, step.id, told=False)


def has_outstayed(db: Db, session: Session) -> bool:
    """Whether it stands in a run's worktree, or in the user's checkout, after that run's end."""
    pool = POOLS.find(db, session.pool)
    if session.draining or not (session.confined or (session.step and pool and pool.isolated)):
        return False
    run = RUNS.find(db, session.run)
    return (run is None or bool(run.outcome)) and not runs.held_by(db, session.id)


def move_on(db: Db, session_id: str) -> None:
    session = SESSIONS.get(db, session_id)
    if has_outstayed(db, session):
        leaving.drain(db, session, Drain.UNNEEDED)


def _calls(db: Db, session: Session) -> list[Nudge]:
    return [nudge for nudge in nudges.pending(db) if nudge.target == session.name]


def _untold(db: Db, session: Session) -> list[StepRow]:
    untold = sessions.untold(db, session.id)
    return [step for step in runs.held_by(db, session.id) if step.id in untold]


def _next_step(db: Db, session: Session, *, even_if_busy: bool = False) -> StepRow | None:
    if session.origin is Origin.MANUAL or (runs.held_by(db, session.id) and not even_if_busy):
        return None
    return next(claim.within_reach(db, session), None)


def _gather(db: Db, session: Session, *, idle: bool) -> tuple[list[Nudge], list[StepRow]]:
    """The nudges and the steps to deliver now. The other nudges are told why they wait."""
    if session.stop or session.draining or session.ended_at:
        return [], []
    pool = POOLS.find(db, session.pool)
    limit = pool and limits.in_force(db, None, pool)
    started = bool(session.prompted_at) or db.now > session.started_at + START_UP
    calls = []
    for nudge in _calls(db, session):
        opened = nudge.delivery is Delivery.OPEN and session.prompted_at
        if limit and not opened:
            nudging.delay(db, nudge, limit.why)
        elif idle or opened or (started and nudge.delivery is Delivery.IMMEDIATE):
            calls.append(nudge)
        elif started and (db.now > nudge.taken_at + 2 * BUSY_LOOK or runs.held_by(db, session.id)):
            nudging.delay(db, nudge, f"{session.name} is busy")
    urged = any(nudge.is_for_hook for nudge in calls)
    steps = _untold(db, session) if idle or urged else []
    if (idle or urged) and not steps and (step := _next_step(db, session, even_if_busy=urged)):
        claim.hold(db, step, session)
        steps = [step]
    for step in steps:
        sessions.mark_told(db, session.id, step.id)
    if urged and not steps:
        calls = [n for n in calls if not n.is_for_hook or _has_waited(db, session, n)]
    return calls, steps


def _has_waited(db: Db, session: Session, nudge: Nudge) -> bool:
    just_told = session.prompted_at > nudge.taken_at - TURN_START and runs.held_by(db, session.id)
    return bool(just_told) or db.now > nudge.taken_at + RELEASE


def _compose(
    db: Db, city: City, agent: Agent, session: Session, calls: list[Nudge], steps: list[StepRow]
) -> str:
    """A conversation's first message starts with the agent's prompt. Empty if there is no news."""
    primed = bool(session.prompted_at or session.conversation)
    parts = []
    for step in steps:
        others = [s for s in sessions.of_step(db, step.id) if s.id != session.id]
        parts += [
            briefing.REMINDER.format(id=step.id) if step.reminded else "",
            briefing.INTERRUPTED if others and not step.reminded else "",
            briefing.for_step(db, city.layout, step),
            waiting.news_for(db, step),
            briefing.closing(step),
        ]
    parts += [nudge.text for nudge in calls if nudge.text]
    ways = {nudge.delivery for nudge in calls}
    if not parts and Delivery.WAKE in ways and not session.prompted_at:
        parts = [agent.nudge or BEGIN]
    elif not parts and Delivery.OPEN in ways and not primed:
        parts = [GREETING]
    if not parts:
        return ""
    context = SessionContext(session.name, Path(session.work_dir))
    prompt = "" if primed else render_prompt(city, agent, context)
    return briefing.join(prompt, *parts, mail.for_prompt(db, [session.name, session.pool]))


def _conclude(db: Db, session: Session, calls: list[Nudge], outcome: str, why: str = "") -> None:
    for nudge in calls:
        nudging.conclude(db, nudge, outcome, why, session.id)


def _give_up(db: Db, session: Session, error: GasCityError) -> None:
    """Its prompt does not render. A launch for its step finds that too, and fails the step."""
    _conclude(db, session, _calls(db, session), UNDELIVERED, str(error))
    halt.stop_session(db, session, Stop.DEAF)
