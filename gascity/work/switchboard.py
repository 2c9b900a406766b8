"""Finds each pending nudge a terminal, starting one if need be, or says why there is none."""

from gascity.city.model import Agent, City
from gascity.store import runs, sessions
from gascity.store.database import Db, Store
from gascity.store.nudges import NUDGES, Delivery, Nudge
from gascity.store.sessions import Mode, Origin, Session
from gascity.work import nudging, standing
from gascity.work.nudging import DELIVERED, UNDELIVERED

LIFETIME = 3600


def connect(city: City, store: Store, seq: int) -> None:
    with store.write() as db:
        nudge = NUDGES.first(db, "WHERE seq = ?", seq)
        origin = nudge and _route(db, city, nudge)
    if nudge and origin:
        name = nudge.target if origin is Origin.MANUAL else ""
        standing.start(city, store, city.agents[nudge.pool], origin, name)


def _route(db: Db, city: City, nudge: Nudge) -> Origin | None:
    """Returns the kind of session to start for it, if one is needed."""
    agent, session = city.agents.get(nudge.pool), _listener(db, nudge)
    origin = agent and _origin(db, agent, nudge)
    if db.now > nudge.taken_at + LIFETIME:
        nudging.conclude(db, nudge, UNDELIVERED, f"{nudge.target} could not take it for an hour")
    elif session and session.mode is Mode.INTERACTIVE:
        if nudge.target != session.name:
            NUDGES.update(db, nudge, target=session.name)
    elif agent is None:
        nudging.conclude(db, nudge, UNDELIVERED, f'no agent or session "{nudge.target}"')
    elif nudge.is_for_hook:
        nudging.conclude(db, nudge, DELIVERED, "its work is given to it as it is launched")
    elif origin and not session and not (nudge.text and agent.start_command):
        refusal = standing.hindrance(db, agent, origin, nudge.target)
        if refusal is None:
            return origin
        if refusal.lasting:
            nudging.conclude(db, nudge, UNDELIVERED, refusal.why)
        elif not refusal.until:
            nudging.delay(db, nudge, refusal.why)
    elif agent.problem:
        nudging.conclude(db, nudge, UNDELIVERED, agent.problem)
    elif nudge.text:
        why = f"{nudge.target} has no terminal to type to; `gc mail send` reaches its next prompt"
        nudging.conclude(db, nudge, UNDELIVERED, why)
    else:
        why = "" if session else f"{nudge.pool} is launched when there is work for it"
        nudging.conclude(db, nudge, DELIVERED, why, session.id if session else "")
    return None


def _listener(db: Db, nudge: Nudge) -> Session | None:
    live = [session for session in sessions.live(db) if session.pool == nudge.pool]
    if own := next((session for session in live if session.name == nudge.target), None):
        return own
    terminals = [
        session
        for session in live
        if nudge.target == nudge.pool
        and session.mode is Mode.INTERACTIVE
        and session.origin is not Origin.MANUAL
    ]
    return min(terminals, key=lambda session: len(runs.held_by(db, session.id)), default=None)


def _origin(db: Db, agent: Agent, nudge: Nudge) -> Origin | None:
    """A named session and a person's chat come back when they are called; a pool's do not."""
    if not standing.can_stand(agent):
        return None
    if nudge.target == agent.name:
        return Origin.NAMED if agent.named else None
    last = sessions.called(db, nudge.target)
    new = last is None and nudge.delivery is Delivery.OPEN
    return Origin.MANUAL if new or (last and last.origin is Origin.MANUAL) else None
