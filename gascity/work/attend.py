"""Start or adopt: sees to it that a step on offer has one session, and never two.

The session is recorded, and the step claimed for it, before anything is spawned. Whoever comes
second, such as an activity's retry, finds the holder and only waits.
"""

import errno
from enum import Enum, auto

from gascity.city.model import Agent, City
from gascity.durations import seconds
from gascity.engine.dispatch import offered
from gascity.engine.node import Kind, Result
from gascity.errors import GasCityError
from gascity.formula.recipe import Command
from gascity.sessions.environment import process_of
from gascity.sessions.process import Process
from gascity.store import beads, definitions, events, pools, runs, sessions
from gascity.store.beads import Bead
from gascity.store.database import Db, Store, StoreError
from gascity.store.runs import RUNS, STEPS, Parked, Run, StepRow
from gascity.store.sessions import SESSIONS, Mode, Session, Stop
from gascity.work import checks, claim, demand, edit, launchers, workspace
from gascity.work.workspace import Workspace

PERMANENT = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EEXIST, errno.E2BIG, errno.EROFS)


class Standing(Enum):
    OVER = auto()  # It is no longer on offer to this pool.
    HELD = auto()
    QUEUED = auto()  # It waits for some session to end.


def standing(db: Db, step_id: str, pool: str) -> Standing:
    step = STEPS.find(db, step_id)
    if step is None or offered(step) != pool:
        return Standing.OVER
    return Standing.HELD if step.holder else Standing.QUEUED


def attend(city: City, store: Store, step_id: str, pool: str) -> Standing:
    process = None
    try:
        with store.write() as db:
            if (now := standing(db, step_id, pool)) is not Standing.QUEUED:
                return now
            step = STEPS.get(db, step_id)
            if refusal := claim.refusal(db, step):
                if not refusal.lasting:
                    return Standing.QUEUED
                demand.park(db, step, Parked.LIMIT, refusal.why, refusal.until)
                return Standing.OVER
            run = RUNS.get(db, step.run)
            session, place = _session_for(db, city, run, step)
            process = process_of(city.layout, session.id)
            process.reserve()
            record(db, session, run.rig)
            claim.hold(db, step, session)
        _spawn(city, store, run, step, session, place, process)
        return Standing.HELD
    except StoreError:
        raise
    except (GasCityError, OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno not in PERMANENT:
            raise
        _give_up(store, step_id, pool, error)
        return Standing.OVER
    finally:
        if process:
            process.let_go()


def _session_for(db: Db, city: City, run: Run, step: StepRow) -> tuple[Session, Workspace]:
    if run.rig not in city.rigs:
        raise GasCityError(f'rig "{run.rig}" is no longer in the city')
    agent = None if step.pool in pools.OWN else city.agent(step.pool)
    mode = launchers.mode_of(agent) if agent else Mode.COMMAND if step.command else Mode.CHECK
    if agent:
        session_id = beads.new_ids(db, city.rigs[run.rig].prefix)[0]
    else:
        session_id = f"{step.id}.{mode}.{len(sessions.of_step(db, step.id)) + 1}"
    session = Session(
        id=session_id,
        name=session_id
        if not agent
        else agent.name
        if agent.named
        else f"{agent.name}-{session_id}",
        pool=step.pool,
        mode=mode,
        run=run.id,
        step=step.id,
        round=step.rounds,
        lane=step.lane,
    )
    place = workspace.locate(city, run, agent, session.name)
    session.work_dir, session.confined = str(place.path), place.confined
    if agent:
        session.options = claim.options_of(beads.get(db, step.id))
        if provider := agent.provider:
            session.provider, session.base, session.prices = (
                provider.name,
                provider.base,
                provider.prices,
            )
        if mode is Mode.HEADLESS:
            session.conversation = _conversation(db, agent, step, session)
    elif mode is Mode.CHECK:
        session.work_dir = str(checks.work_dir(db, city, run, step, place.path))
        session.deadline = db.now + checks.timeout(checks.check_of(db, step))
    elif isinstance(command := definitions.get(db, step.id).control, Command) and command.timeout:
        session.deadline = db.now + seconds(command.timeout)
    return session, place


def _conversation(db: Db, agent: Agent, step: StepRow, session: Session) -> str:
    """The conversation that was cut short on this step, or else that of its continuation group."""
    earlier = next(reversed(sessions.of_step(db, step.id)), None)
    if earlier:
        afresh = agent.wake_mode == "fresh" and earlier.ending != "finished"
        if afresh or earlier.stop is Stop.RESTART:
            return ""
    elif step.lane:
        earlier = sessions.last_in_lane(db, step.run, step.lane, step.pool)
    if earlier and (earlier.pool, earlier.base) == (session.pool, session.base):
        if earlier.work_dir != session.work_dir and "Session" in agent.work_dir:
            session.work_dir = earlier.work_dir
        return earlier.conversation if earlier.work_dir == session.work_dir else ""
    return ""


def record(db: Db, session: Session, rig: str) -> None:
    session.started_at = db.now
    SESSIONS.insert(db, session)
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


def _spawn(
    city: City,
    store: Store,
    run: Run,
    step: StepRow,
    session: Session,
    place: Workspace,
    process: Process,
) -> None:
    writable = workspace.prepare(city, store, run, place)
    checks.pin_scripts(city, store, run, place.path)
    job = launchers.Job(city, store, run, step, session, writable)
    launch = launchers.launch_for(job)
    process.spawn(launch.argv, launch.env, job.directory, launch.prompt)


def _give_up(store: Store, step_id: str, pool: str, error: Exception) -> None:
    with store.write() as db:
        if standing(db, step_id, pool) is Standing.OVER:
            return
        step = STEPS.get(db, step_id)
        if isinstance(error, checks.AlteredScriptError):
            checks.record(db, step, "fail", str(error), str(error))
        elif step.kind is Kind.WORK:
            edit.fail(db, beads.get(db, step.id), Result.HARD, str(error))
        else:
            runs.report(db, step, result=Result.HARD, reason=str(error), holder="")
