"""Starts the sessions that no step asks for: named ones, a pool's floor, a person's chats."""

from pathlib import Path

from gascity.city.model import Agent, City
from gascity.errors import GasCityError
from gascity.sessions.environment import process_of
from gascity.store import runs, sessions
from gascity.store.database import Db, Store, StoreError
from gascity.store.pools import POOLS
from gascity.store.sessions import Origin, Session
from gascity.work import claim, enrolment, homes, launchers, limits, restarts
from gascity.work.limits import Refusal


def can_stand(agent: Agent) -> bool:
    """An exec provider's process lasts for one bead, so it has nothing to stand by for."""
    runs_per_bead = agent.provider is not None and agent.provider.base == "exec"
    return not agent.problem and (bool(agent.start_command) or not runs_per_bead)


def floor(agent: Agent) -> int:
    """How many of an agent's sessions are kept running."""
    if not can_stand(agent):
        return 0
    least = max(agent.min_active_sessions, agent.named == "always")
    return min(least, 1, agent.max_active_sessions) if agent.named else least


def spare_demand(db: Db, agent: Agent, count: int) -> int:
    """How much of a `scale_check`'s count neither a free session nor a step on offer covers."""
    free = [s for s in sessions.live_in(db, agent.name) if not runs.held_by(db, s.id)]
    return count - len(free) - len(claim.on_offer(db, agent.name))


def hindrance(db: Db, agent: Agent, origin: Origin, name: str = "") -> Refusal | None:
    """Why such a session cannot be started just now."""
    pool = POOLS.find(db, agent.name)
    if pool is None:
        return Refusal(f"agent {agent.name} is not in the city")
    if refusal := restarts.hindrance(db, name or agent.name, agent):
        return refusal
    if limit := limits.in_force(db, None, pool):
        return Refusal(limit.why)
    if origin is Origin.MANUAL:
        live = any(session.name == name for session in sessions.live(db))
        return Refusal(f"{name} is running already") if live else None
    if sessions.count_in(db, agent.name) >= pool.cap:
        return Refusal(f"{agent.name} is at its max_active_sessions of {pool.cap}")
    # Otherwise it would take the place that has just been cleared for that step.
    if claim.on_offer(db, agent.name):
        return Refusal(f"a session of {agent.name} is about to be launched for a step")
    return None


def keep_floor(city: City, store: Store, agent: Agent) -> None:
    with store.read() as db:
        missing = floor(agent) - sessions.count_in(db, agent.name)
    for _ in range(missing):
        if start(city, store, agent, Origin.FLOOR) is None:
            return


def start(city: City, store: Store, agent: Agent, origin: Origin, name: str = "") -> Session | None:
    """None if it is hindered or fails. `name` is for a person's chat."""
    key, process = name or agent.name, None
    if agent.named and origin is not Origin.MANUAL:
        origin = Origin.NAMED
    with store.read() as db:
        if hindrance(db, agent, origin, name):
            return None
    try:
        with store.write() as db:
            if hindrance(db, agent, origin, name):
                return None
            restarts.starting(db, key, agent)
            session = enrolment.draft(db, city, agent, origin, name)
            session.work_dir = str(homes.locate(city, agent, session.name))
            session.conversation = enrolment.last_conversation(db, agent, session)
            process = process_of(city.layout, session.id)
            process.reserve()
            enrolment.record(db, session, agent.rig)
        writable = homes.prepare(city, store, agent, Path(session.work_dir))
        launchers.spawn(launchers.Job(city, store, session, writable), process)
        return session
    except StoreError:
        raise
    except (GasCityError, OSError, ValueError) as error:
        with store.write() as db:
            restarts.starting(db, key, agent)
            restarts.failed(db, key, str(error))
        return None
    finally:
        if process:
            process.let_go()
