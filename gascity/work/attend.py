"""Start or adopt: sees to it that a step on offer has one session, and never two.

The session is recorded, and the step claimed for it, before anything is spawned. Whoever comes
second, such as an activity's retry, finds the holder and only waits.
"""

import errno
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain

from gascity.city.model import Agent, City
from gascity.city.prompts import SessionContext, render_prompt
from gascity.durations import seconds
from gascity.engine.dispatch import offered
from gascity.engine.node import Kind, Result
from gascity.errors import GasCityError
from gascity.formula.recipe import Command
from gascity.sessions.environment import process_of
from gascity.sessions.process import Process
from gascity.store import beads, definitions, pools, runs, sessions
from gascity.store.database import Db, Store, StoreError
from gascity.store.runs import OFFERS, RUNS, STEPS, Parked, Run, StepRow
from gascity.store.sessions import Mode, Origin, Session, Stop
from gascity.work import (
    checks,
    claim,
    demand,
    edit,
    enrolment,
    items,
    launchers,
    placement,
    reuse,
    workspace,
)
from gascity.work.limits import Refusal
from gascity.work.pins import AlteredScriptError
from gascity.work.workspace import Workspace

LOOK_AGAIN = 2.0
PERMANENT = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EEXIST, errno.E2BIG, errno.EROFS)


class Standing(Enum):
    OVER = auto()  # It is no longer on offer to this pool.
    HELD = auto()
    QUEUED = auto()  # It waits for some session to end.


def standing(db: Db, step_id: str, pool: str) -> Standing:
    offer = OFFERS.find(db, step_id)
    if offer is None or offered(offer) != pool:
        return Standing.OVER
    return Standing.HELD if offer.holder else Standing.QUEUED


@dataclass(frozen=True)
class Claimed:
    """A session that is recorded and holds its step, and has yet to be spawned."""

    city: City
    run: Run
    step: StepRow
    session: Session
    place: Workspace
    process: Process


def attend(city: City, store: Store, step_id: str, pool: str) -> Standing | Claimed:
    """It waits on nothing but the store. What it claims must be passed to `launch`."""
    try:
        with ExitStack() as unless_committed:
            with store.promise() as db:
                if (now := standing(db, step_id, pool)) is not Standing.QUEUED:
                    return now
                step = STEPS.get(db, step_id)
                refusal = claim.refusal(db, step) or _broken_prompt(db, city, pool)
                if refusal and refusal.lasting:
                    demand.park(db, step, Parked.LIMIT, refusal.why, refusal.until)
                    return Standing.OVER
                if reuse.take_care_of(db, step, crowded=refusal is not None) or refusal:
                    return Standing.HELD if step.holder else Standing.QUEUED
                # An activity that already has a slot must not get ahead of a more urgent one.
                step = claim.more_urgent(db, step) or step
                step_id, run = step.id, RUNS.get(db, step.run)
                session, place = _session_for(db, city, run, step)
                if place.confined:
                    placement.keep_here(db, run)
                process = process_of(city.layout, session.id)
                unless_committed.callback(process.let_go)
                process.reserve()
                enrolment.record(db, session, run.rig)
                claim.hold(db, step, session, told=session.mode is not Mode.INTERACTIVE)
            unless_committed.pop_all()
        return Claimed(city, run, step, session, place, process)
    except (GasCityError, OSError, ValueError) as error:
        _give_up(store, step_id, pool, error)
        return Standing.OVER


def launch(store: Store, claimed: Claimed) -> None:
    city, run, step, place = claimed.city, claimed.run, claimed.step, claimed.place
    try:
        store.flush()
        writable = workspace.prepare(city, store, run, place)
        checks.pin_scripts(city, store, run, place.path)
        job = launchers.Job(city, store, claimed.session, writable, (run, step))
        launchers.spawn(job, claimed.process)
    except (GasCityError, OSError, ValueError) as error:
        _give_up(store, step.id, claimed.session.pool, error)
    finally:
        claimed.process.let_go()


def _broken_prompt(db: Db, city: City, pool: str) -> Refusal | None:
    """A slip saved in the middle of the night holds an agent's steps, rather than fail them all."""
    agent = city.agents.get(pool)
    try:
        if agent and agent.prompt and not agent.problem:
            render_prompt(city, agent, SessionContext())
    except GasCityError as error:
        return Refusal(str(error), lasting=True, until=db.now + LOOK_AGAIN)
    return None


def _session_for(db: Db, city: City, run: Run, step: StepRow) -> tuple[Session, Workspace]:
    if run.rig not in city.rigs:
        raise GasCityError(f'rig "{run.rig}" is no longer in the city')
    if step.pool in pools.OWN:
        return _own_session(db, city, run, step)
    agent = city.agent(step.pool)
    session = enrolment.draft(db, city, agent, Origin.STEP)
    if agent.named and session.mode is not Mode.EXEC:
        session.origin = Origin.NAMED
    session.run, session.step, session.round, session.lane = run.id, step.id, step.rounds, step.lane
    session.options = claim.options_of(beads.get(db, step.id))
    place = workspace.locate(city, run, agent, session.name)
    templated = "{{" in agent.work_dir and not agent.named
    earlier = _predecessor(db, run, step) if templated or session.mode is Mode.HEADLESS else None
    if earlier and templated:
        # A directory that is named after a session holds the work that this one goes on with.
        for each in (*sessions.of_run(db, run.id), earlier):
            theirs = workspace.locate(city, run, agent, each.name)
            if str(theirs.path) == earlier.work_dir and ".." not in each.name:
                place = theirs
    session.work_dir, session.confined = str(place.path), place.confined
    if session.mode is Mode.INTERACTIVE:
        session.conversation = enrolment.last_conversation(db, agent, session)
    elif earlier and session.mode is Mode.HEADLESS and _resumes(agent, earlier, session):
        session.conversation = earlier.conversation
    return session, place


def _own_session(db: Db, city: City, run: Run, step: StepRow) -> tuple[Session, Workspace]:
    mode = Mode.COMMAND if step.command else Mode.CHECK
    name = f"{step.id}.{mode}.{len(sessions.of_step(db, step.id)) + 1}"
    session = Session(
        id=name,
        name=name,
        pool=step.pool,
        mode=mode,
        run=run.id,
        step=step.id,
        round=step.rounds,
        lane=step.lane,
    )
    place = workspace.locate(city, run, None, name)
    session.work_dir, session.confined = str(place.path), place.confined
    if mode is Mode.CHECK:
        session.work_dir = str(checks.work_dir(db, city, run, step, place.path))
        session.deadline = db.now + checks.timeout(checks.check_of(db, step))
    elif isinstance(command := definitions.get(db, step.id).control, Command) and command.timeout:
        session.deadline = db.now + seconds(command.timeout)
    return session, place


def _predecessor(db: Db, run: Run, step: StepRow) -> Session | None:
    """The session that was cut short on this step, or else the last of its continuation group."""
    earlier = [s for s in sessions.of_step(db, step.id) if s.pool == step.pool]
    if earlier:
        return earlier[-1]
    homes = chain([run.id], items.shared_before(db, run)) if step.lane else ()
    found = (sessions.last_in_lane(db, home, step.lane, step.pool) for home in homes)
    return next(filter(None, found), None)


def _resumes(agent: Agent, earlier: Session, session: Session) -> bool:
    afresh = agent.wake_mode == "fresh" and earlier.ending != "finished"
    alike = all(getattr(earlier, f) == getattr(session, f) for f in ("host", "base", "work_dir"))
    return alike and not afresh and earlier.stop is not Stop.RESTART


def _give_up(store: Store, step_id: str, pool: str, error: Exception) -> None:
    """Fail the step, or raise the error again if trying again may mend it."""
    if isinstance(error, StoreError) or (
        isinstance(error, OSError) and error.errno not in PERMANENT
    ):
        raise error
    with store.write() as db:
        if standing(db, step_id, pool) is Standing.OVER:
            return
        step = STEPS.get(db, step_id)
        if isinstance(error, AlteredScriptError):
            checks.record(db, step, "fail", str(error), str(error))
        elif step.kind is Kind.WORK:
            edit.fail(db, beads.get(db, step.id), Result.HARD, str(error))
        else:
            runs.report(db, step, result=Result.HARD, reason=str(error), holder="")
