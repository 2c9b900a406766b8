"""Sizes a pool by its `scale_check`, for demand that is not a routed bead."""

import os
import signal
import subprocess
from contextlib import suppress

from gascity.city.model import Agent, City
from gascity.city.prompts import SessionContext, render_setting
from gascity.errors import GasCityError
from gascity.sessions import environment
from gascity.store import events, runs, sessions
from gascity.store.database import Store
from gascity.store.nudges import Delivery
from gascity.store.sessions import Drain, Mode, Origin
from gascity.work import leaving, nudging, standing

INTERVAL, TIMEOUT = 10.0, 30.0


class Scaler:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._faults: dict[str, str] = {}

    def scale(self, city: City, agent: Agent) -> None:
        try:
            count = measure(city, agent)
        except GasCityError as error:
            if self._faults.get(agent.name) != str(error):
                with self._store.write() as db:
                    events.emit(db, "session.scale_check_failed", agent.name, message=str(error))
            self._faults[agent.name] = str(error)
            return
        self._faults.pop(agent.name, None)
        with self._store.read() as db:
            wanted = standing.spare_demand(db, agent, count)
        if count == 0:
            self._retire(agent)
        for _ in range(wanted):
            session = standing.start(city, self._store, agent, Origin.SCALE)
            if session is None:
                break
            if session.mode is Mode.INTERACTIVE:
                with self._store.write() as db:
                    nudging.request(db, session.name, "", Delivery.WAKE)

    def _retire(self, agent: Agent) -> None:
        """Only a terminal shows when it is idle. A program exits, or meets its `idle_timeout`."""
        with self._store.write() as db:
            live = sessions.live_in(db, agent.name)
            staying = [session for session in live if not session.draining]
            spare = [
                session
                for session in staying
                if (session.origin, session.mode) == (Origin.SCALE, Mode.INTERACTIVE)
                and not runs.held_by(db, session.id)
            ]
            for session in spare[: max(len(staying) - standing.floor(agent), 0)]:
                leaving.drain(db, session, Drain.UNNEEDED)


def measure(city: City, agent: Agent) -> int:
    script = render_setting(agent.scale_check, city, agent, SessionContext())
    what = f"the scale_check of {agent.name}"
    try:
        check = subprocess.Popen(
            ["/bin/sh", "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=city.rigs[agent.rig].path,
            env=environment.for_agent(city, agent),
            start_new_session=True,
        )
    except OSError as error:
        raise GasCityError(f"{what} could not be run: {error}") from None
    with check:
        try:
            said = check.communicate(timeout=TIMEOUT)[0].decode(errors="replace").strip()
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(check.pid, signal.SIGKILL)
            raise GasCityError(f"{what} took more than {TIMEOUT:g}s") from None
    if check.returncode:
        raise GasCityError(f"{what} exited {check.returncode}")
    if not said.isdecimal() or len(said) > 18:
        raise GasCityError(f"{what} must print a whole number, and printed {said[:40]!r}")
    return int(said)
