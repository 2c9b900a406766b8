"""Starts, finds and stops a city's orchestrator, from outside it."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from gascity.city import services
from gascity.city.layout import Layout
from gascity.errors import GasCityError, did_you_mean
from gascity.orchestrator.server import Server
from gascity.sessions.process import tail
from gascity.store import hosts, settings
from gascity.store.database import Store
from gascity.work.access import open_store

if TYPE_CHECKING:
    from gascity.city.model import City

STARTING, READY, WORKER = "starting", "ready", "worker"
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


def command(layout: Layout, pools: Sequence[str] = ()) -> list[str]:
    return [sys.executable, "-P", "-m", "gascity.orchestrator", str(layout.root), *pools]


def _environment() -> dict[str, str]:
    from gascity.sessions import environment  # Most commands only ask whether the city runs.

    return environment.inherited()


def become_worker(city: "City", pools: Sequence[str]) -> NoReturn:
    for pool in pools:
        if pool not in city.worker_pools:
            raise GasCityError(
                f'"{pool}" is not among the [workers] pools of {city.layout.config}'
                + did_you_mean(pool, city.worker_pools)
            )
    argv = command(city.layout, list(dict.fromkeys(pools)))
    os.execve(argv[0], argv, _environment())


class Seat:
    """The lock that makes a process the orchestrator, or a worker. The file says who has it."""

    def __init__(self, layout: Layout, *, for_worker: bool = False) -> None:
        self._for_worker = for_worker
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
        state = WORKER if self._for_worker else state
        os.pwrite(self._fd, f"{os.getpid()} {state}".ljust(31).encode() + b"\n", 0)

    def is_gone(self) -> bool:
        """For its holder: whether the file has been deleted, so that no `gc stop` can find it."""
        return os.fstat(self._fd).st_nlink == 0

    def holder(self) -> tuple[int, str] | None:
        """The orchestrator's pid and state, if there is one."""
        with suppress(FileNotFoundError), self._path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                said = file.read().split()
                return (int(said[0]), said[1]) if said else (0, STARTING)
        return None

    def orchestrator(self) -> tuple[int, str] | None:
        """The holder, unless that is a worker."""
        holder = self.holder()
        return None if holder and holder[1] == WORKER else holder


def running(layout: Layout) -> bool:
    return bool(Seat(layout).orchestrator() or running_elsewhere(layout))


def running_elsewhere(layout: Layout) -> str:
    """The name of the other host that the city's orchestrator is on, if it is."""
    if type(store := open_store(layout)) is Store:  # It is not shared.
        return ""
    with store.read() as db:
        host = hosts.orchestrator(db)
    return host.name if host and host.name != db.host else ""


def _require_no_worker(layout: Layout) -> None:
    if (holder := Seat(layout).holder()) and holder[1] == WORKER:
        raise GasCityError(
            f"a worker (pid {holder[0]}) runs in {layout.root}; do this on the orchestrator's host"
        )


def start(layout: Layout) -> bool:
    """Return once the city is ready; False if it was running already."""
    if running_elsewhere(layout):
        return False
    _require_no_worker(layout)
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
            env=_environment(),
            start_new_session=True,
        )


def stop(layout: Layout) -> bool:
    """End the orchestrator, its sessions and its server; False if none of them was running."""
    from gascity.orchestrator.shutdown import wind_down

    with _one_at_a_time(layout):
        stopped = _dismiss(layout) | wind_down(layout)
    if not stopped and (host := running_elsewhere(layout)):
        raise GasCityError(f"the city runs on host {host}; stop it there")
    return stopped


def restart(layout: Layout) -> None:
    _require_no_worker(layout)
    if host := running_elsewhere(layout):
        raise GasCityError(f"the city runs on host {host}; restart it there")
    with _one_at_a_time(layout):
        _dismiss(layout)
    start(layout)


def _dismiss(layout: Layout) -> bool:
    was_running = Seat(layout).holder() is not None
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
