"""Starts, finds and stops a city's orchestrator, from outside it."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gascity.city import services
from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.orchestrator.server import Server
from gascity.sessions import environment
from gascity.sessions.process import tail
from gascity.store import settings
from gascity.work.access import open_store

STARTING, READY = "starting", "ready"
STEP_ASIDE = signal.SIGUSR1
"""Asks an orchestrator to exit and leave its sessions and its server to the next."""


def server_of(layout: Layout) -> Server:
    try:
        cluster = services.table(layout, "temporal")
    except GasCityError:  # A city with a broken file can still be looked at, and stopped.
        cluster = {}
    return Server(layout.runtime / "temporal", cluster)


def run_page(layout: Layout, run: str) -> str:
    """A run's page in the Temporal UI; empty while that is down."""
    endpoint = server_of(layout).endpoint()
    with open_store(layout).read() as db:
        return endpoint.page_of(settings.identity(db), run) if endpoint else ""


def log_path(layout: Layout) -> Path:
    return layout.runtime / "orchestrator.log"


def command(layout: Layout) -> list[str]:
    return [sys.executable, "-P", "-m", "gascity.orchestrator", str(layout.root)]


class Seat:
    """The lock that makes a process the city's orchestrator. The file says who has it."""

    def __init__(self, layout: Layout) -> None:
        self._path = layout.runtime / "orchestrator.lock"
        self._fd = -1

    def take(self) -> bool:
        self._fd = os.open(self._path, os.O_RDWR | os.O_CREAT)
        for _ in range(50):  # Someone who only looks holds it for an instant.
            with suppress(BlockingIOError):
                fcntl.flock(self._fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self.announce(STARTING)
                return True
            time.sleep(0.01)
        return False

    def announce(self, state: str) -> None:
        os.pwrite(self._fd, f"{os.getpid()} {state}".ljust(31).encode() + b"\n", 0)

    def holder(self) -> tuple[int, str] | None:
        """The orchestrator's pid and state, if there is one."""
        with suppress(FileNotFoundError), self._path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                said = file.read().split()
                return (int(said[0]), said[1]) if said else (0, STARTING)
        return None


def running(layout: Layout) -> bool:
    return Seat(layout).holder() is not None


def start(layout: Layout) -> bool:
    """Return once the city is ready; False if it was running already."""
    with _one_at_a_time(layout):
        child, was_running = None, running(layout)
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            holder = Seat(layout).holder()
            if holder and holder[1] == READY and server_of(layout).endpoint():
                return not was_running
            if holder is None and child is None:
                child = _spawn(layout)
            elif holder is None and child and child.poll() is not None:
                break
            time.sleep(0.01)
    last = tail(log_path(layout), 2000).strip().rpartition("\n")[2]
    raise GasCityError(f"the orchestrator did not start: {last} (see {log_path(layout)})")


def _spawn(layout: Layout) -> subprocess.Popen[bytes]:
    with log_path(layout).open("ab") as log:
        return subprocess.Popen(
            command(layout),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=layout.root,
            env=environment.inherited(),
            start_new_session=True,
        )


def stop(layout: Layout) -> bool:
    """End the orchestrator, its sessions and its server; False if none of them was running."""
    from gascity.orchestrator.shutdown import wind_down

    with _one_at_a_time(layout):
        return _dismiss(layout) | wind_down(layout)


def restart(layout: Layout) -> None:
    with _one_at_a_time(layout):
        _dismiss(layout)
    start(layout)


def _dismiss(layout: Layout) -> bool:
    was_running = running(layout)
    deadline = time.monotonic() + 10
    while holder := Seat(layout).holder():
        if holder[0]:
            with suppress(ProcessLookupError):
                os.kill(holder[0], STEP_ASIDE if time.monotonic() < deadline else signal.SIGKILL)
        time.sleep(0.02)
    return was_running


@contextmanager
def _one_at_a_time(layout: Layout) -> Iterator[None]:
    layout.prepare()
    with (layout.runtime / "control.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
