"""A city under test, and the harness's own record of what was asked of it and done in it."""

import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import gascity
from gascity.orchestrator import control
from gascity.sessions.process import MARK
from tests.harness import City

PATIENCE = 120
"""How long nothing at all may happen. However slow the machine, progress starts it afresh."""
CITY_MARK = "CHAOS_CITY"


class ViolationError(Exception):
    pass


@dataclass(frozen=True)
class Note:
    """A line of the journal. See agent.sh."""

    what: str
    session: str
    run: str
    key: str
    label: str


@dataclass
class Command:
    argv: tuple
    process: subprocess.Popen
    disturbed: bool
    """It was killed or met a fault that it may fail of."""
    out: str = ""

    @property
    def acknowledged(self):
        return self.process.returncode == 0


class Site(City):
    def __init__(self, disk, witness, temporal):
        super().__init__(disk, temporal)
        self.disk, self.witness = disk, witness
        self.env |= {
            CITY_MARK: str(self.root),
            "PYTHONPATH": str(Path(gascity.__file__).parents[1]),
        }
        self.journal = witness / "journal"
        (witness / "locks").mkdir()
        self.journal.touch()
        self.full = False
        self.in_flight = []
        self.complaints = []
        self.abandoned = threading.Event()

    def record(self, what, session="-", detail="-"):
        with self.journal.open("a") as journal:
            journal.write(f"{what} {session} - {detail} {time.strftime('%T')}\n")

    def noted(self):
        lines = self.journal.read_text().split("\n")[:-1]
        return [Note(*[*line.split(" "), ""][:5]) for line in lines]

    def ask(self, *argv):
        """Run a command as a user would. It may fail only if a fault struck it."""
        process = subprocess.Popen(
            argv,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        command = Command(argv, process, self.full)
        self.in_flight.append(command)
        command.disturbed |= self.full
        command.out, said = process.communicate()
        self.in_flight.remove(command)
        if "Traceback" in said or (process.returncode > 0 and not command.disturbed):
            self.complaints.append(f"`{' '.join(argv)}` failed: {said.strip()[-400:]}")
        return command

    def query(self, sql, *values):
        """On a connection of its own: one kept open would spare the store its crash recovery."""
        address = f"file:{self.layout.store / 'city.db'}?mode=ro"
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                with closing(sqlite3.connect(address, uri=True, timeout=PATIENCE)) as connection:
                    return connection.execute(sql, values).fetchall()
            except sqlite3.OperationalError as error:
                if time.monotonic() > deadline or error.sqlite_errorname == "SQLITE_ERROR":
                    raise
                time.sleep(0.1)

    def column(self, sql, *values):
        return [row[0] for row in self.query(sql, *values)]

    def await_none(self, outstanding, what):
        """Wait until `outstanding()` is empty, for as long as it keeps changing."""
        last, deadline = None, 0
        while now := outstanding():
            if now != last:
                last, deadline = now, time.monotonic() + PATIENCE
            if time.monotonic() > deadline:
                raise ViolationError(f"{what}: {str(now)[:600]}")
            time.sleep(0.15)

    def processes(self):
        """Each live process that bears one of this city's marks, with its environment."""
        found = {}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                env = process.environ()
                if env.get(CITY_MARK) == str(self.root) or self.session_of(env):
                    found[process] = env
        return found

    def session_of(self, env):
        """`sessions/ID`, `orders/NUMBER` or `temporal`; empty for any other process."""
        mark, prefix = env.get(MARK, ""), f"{self.layout.runtime}/"
        return mark.removeprefix(prefix) if mark.startswith(prefix) else ""

    def orchestrator(self):
        holder = control.Seat(self.layout).holder()
        return [p for p in self.processes() if holder and p.pid == holder[0]]

    def server(self):
        return [p for p, env in self.processes().items() if self.session_of(env) == "temporal"]

    def ready(self):
        holder = control.Seat(self.layout).holder()
        return bool(holder and holder[1] == control.READY)
