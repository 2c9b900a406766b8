"""What a command does to get hold of a session. It asks the orchestrator, through the store."""

import time

from gascity.city.layout import Layout
from gascity.city.model import Agent, City
from gascity.errors import GasCityError
from gascity.sessions.environment import process_of
from gascity.store import sessions
from gascity.store.bell import Listener
from gascity.store.database import Db, Store
from gascity.store.nudges import Delivery
from gascity.store.sessions import SESSIONS, Mode, Origin, Session
from gascity.work import mail, nudging, restarts


def wake(db: Db, name: str, pool: str, delivery: Delivery) -> int:
    """Returns the number of the request."""
    for key in {name, pool}:
        restarts.pardon(db, key)
    return nudging.request(db, name, "", delivery)


def open_new(db: Db, city: City, agent: Agent, alias: str) -> tuple[str, int]:
    """Returns the session's name and the number of the request. A named agent has only its own."""
    _require_model(agent)
    if agent.named and not alias:
        return agent.name, wake(db, agent.name, agent.name, Delivery.OPEN)
    short_names = {name.rpartition("/")[2].rpartition(".")[2] for name in city.agents}
    if alias and (alias in (mail.HUMAN, *short_names) or sessions.called(db, alias)):
        raise GasCityError(f'the name "{alias}" is taken; choose another --alias')
    seq = db.value("SELECT max(seq) + 1 FROM events") or 1
    name = alias or f"{agent.name}-chat-{seq}"
    restarts.pardon(db, name)
    return name, nudging.request(db, name, "", Delivery.OPEN, agent.name)


def live_terminal(db: Db, name: str) -> Session | None:
    """The session of this name, or else one of this agent's."""
    terminals = [s for s in sessions.live_terminals(db) if not s.stop]
    pooled = (s for s in terminals if s.pool == name and s.origin is not Origin.MANUAL)
    return next((s for s in terminals if s.name == name), next(pooled, None))


def require_terminal(agent: Agent, store: Store, name: str) -> None:
    """Raise unless a call would wake a terminal of this name."""
    _require_model(agent)
    with store.read() as db:
        last = sessions.called(db, name)
    if not (agent.named and name == agent.name) and not (last and last.origin is Origin.MANUAL):
        raise GasCityError(
            f"{name} has no terminal; watch its work with `gc session logs {name} --follow`, "
            f"or talk to the agent with `gc session new {agent.name}`"
        )


def _require_model(agent: Agent) -> None:
    from gascity.work.launchers import mode_of

    if mode_of(agent, standing=True) is not Mode.INTERACTIVE:
        raise GasCityError(
            f"{agent.name} is a program, not a model's CLI, so it has no terminal; "
            f"`gc session logs {agent.name}` shows its output"
        )


def terminal_for(layout: Layout, store: Store, name: str, seq: int, patience: float) -> Session:
    """Wait for the terminal that request `seq` asked for."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        news = nudging.first_news(store, seq, 0.1)
        with store.read() as db:
            session = live_terminal(db, name)
        if session and process_of(layout, session.id).pid():
            return session
        if news and not session:
            raise GasCityError(f"{name} did not start: {news.message}")
        time.sleep(0.1 if news else 0)
    raise GasCityError(f"{name} has not started after {patience:g}s; see `gc status`")


def require_unambiguous(db: Db, name: str, chosen: Session) -> None:
    """An agent's name is enough to look at one of its sessions, but not to end one of several."""
    others = [s.id for s in sessions.live(db) if s.pool == chosen.pool]
    exact = name == chosen.id or chosen.alias or name.rstrip("/").endswith(chosen.id)
    if len(others) > 1 and not exact:
        raise GasCityError(f"{chosen.pool} has several sessions; name one of {', '.join(others)}")


def await_end(store: Store, session: Session, patience: float) -> None:
    deadline = time.monotonic() + patience
    with Listener(store.directory) as listener:
        while time.monotonic() < deadline:
            with store.read() as db:
                if SESSIONS.get(db, session.id).ended_at:
                    return
            listener.wait()
    raise GasCityError(f"session {session.id} is revoked, but has not ended yet; see `gc status`")
