"""The record of every process that the city starts to do work. It is written before the spawn."""

from dataclasses import dataclass, field
from enum import StrEnum

from gascity.store.database import Db
from gascity.store.table import Table


class Mode(StrEnum):
    EXEC = "exec"  # One process for one bead; its exit status is the result.
    HEADLESS = "headless"  # One turn of a model's CLI.
    INTERACTIVE = "interactive"  # A model's CLI in tmux.
    PROGRAM = "program"  # An agent's own `start_command`, which pulls its work.
    COMMAND = "command"  # A step's `run`.
    CHECK = "check"


class Stop(StrEnum):
    """Why a session has been told to end."""

    NONE = ""
    CITY = "city stopped"
    CANCELED = "canceled"
    KILLED = "killed"
    TIMEOUT = "timed out"
    HUNG = "hung"
    IDLE = "idle"
    RESTART = "restart requested"
    PROVIDER = "provider paused"


@dataclass(slots=True, kw_only=True)
class Session:
    id: str
    """Its bead's id. Checks and commands have no bead."""
    name: str
    """What it acts as, and what its beads are assigned to."""
    pool: str
    mode: Mode
    provider: str = ""
    run: str = ""
    step: str = ""
    """The step that it was launched for."""
    round: int = 0
    lane: str = ""
    confined: bool = False
    """It stands in its run's worktree, so it may claim only that run's steps."""
    work_dir: str = ""
    options: dict[str, str] = field(default_factory=dict)
    """Its step's `opt_*`. It can go on only to steps that have the same."""
    conversation: str = ""
    draining: str = ""
    """Set once it has said that it wants no more work."""
    stop: Stop = Stop.NONE
    revoked: bool = False
    """Its writes are refused."""
    ending: str = ""
    deadline: float | None = None
    started_at: float = 0
    ended_at: float | None = None


SESSIONS = Table("sessions", Session)


def live(db: Db) -> list[Session]:
    return SESSIONS.select(db, "WHERE ended_at IS NULL ORDER BY pool")


def live_in(db: Db, pool: str) -> list[Session]:
    return SESSIONS.select(db, "WHERE ended_at IS NULL AND pool = ?", pool)


def of_step(db: Db, step: str) -> list[Session]:
    """The sessions that have held a step, oldest first."""
    return SESSIONS.select(
        db, "JOIN claims ON session = sessions.id WHERE claims.step = ? ORDER BY position", step
    )


def record_claim(db: Db, session: str, step: str, run: str) -> None:
    db.run(
        "INSERT INTO claims (session, step, run, claimed_at) VALUES (?, ?, ?, ?)",
        *(session, step, run, db.now),
    )
