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
    DRAINED = "drained"
    DEAF = "did not take its prompt"


class Origin(StrEnum):
    """What a session is there for. All but the first are standing sessions."""

    STEP = ""
    NAMED = "named"
    FLOOR = "min_active_sessions"
    SCALE = "scale_check"
    MANUAL = "manual"  # A person's own chat. It is given no work, and takes no place in its pool.


class Drain(StrEnum):
    """Why a session is to take no more work."""

    NO = ""
    ACKED = "acknowledged"
    DISPLACED = "displaced"  # Its place is needed for a step that it cannot take.
    UNNEEDED = "no longer needed"


@dataclass(slots=True, kw_only=True)
class Session:
    id: str
    """Its bead's id. Checks and commands have no bead."""
    name: str
    """What it acts as, and what its beads are assigned to."""
    pool: str
    mode: Mode
    origin: Origin = Origin.STEP
    host: str = ""
    """Where its process is; empty unless the store is shared."""
    provider: str = ""
    base: str = ""
    prices: dict[str, float] = field(default_factory=dict)
    """With `base`, what it takes to read its output whatever has become of the configuration."""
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
    draining: Drain = Drain.NO
    stop: Stop = Stop.NONE
    revoked: bool = False
    """Its writes are refused."""
    ending: str = ""
    deadline: float | None = None
    prompted_at: float = 0
    idle_at: float = 0
    """When it was last typed to, and when a turn that began so was last seen to have ended."""
    started_at: float = 0
    ended_at: float | None = None

    @property
    def alias(self) -> str:
        """Its name, if that outlasts it."""
        return self.name if self.name == self.pool or self.origin is Origin.MANUAL else ""


SESSIONS = Table("sessions", Session)


def live(db: Db) -> list[Session]:
    return SESSIONS.select(db, "WHERE ended_at IS NULL ORDER BY pool")


def live_stops(db: Db) -> dict[str, str]:
    """The `stop` of each live session on this host."""
    sql = "SELECT id, stop FROM sessions WHERE ended_at IS NULL AND host = ?"
    return dict(db.rows(sql, db.host))


def mode_of(db: Db, session: str) -> Mode:
    return Mode(db.value("SELECT mode FROM sessions WHERE id = ?", session))


def live_in(db: Db, pool: str) -> list[Session]:
    """Those that count towards a pool's size."""
    return SESSIONS.select(db, "WHERE ended_at IS NULL AND pool = ? AND origin != 'manual'", pool)


def count_in(db: Db, pool: str) -> int:
    sql = "SELECT count(*) FROM sessions WHERE ended_at IS NULL AND pool = ? AND origin != 'manual'"
    return int(db.value(sql, pool))


def live_terminals(db: Db) -> list[Session]:
    return SESSIONS.select(db, "WHERE ended_at IS NULL AND mode = ?", Mode.INTERACTIVE)


def pools_in_demand(db: Db) -> set[str]:
    """Those with a terminal that also have a step on offer."""
    return set(
        db.column(
            "SELECT pool FROM sessions WHERE ended_at IS NULL AND mode = ? AND EXISTS (SELECT 1"
            " FROM steps WHERE state = 'released' AND steps.pool = sessions.pool AND holder = '')",
            Mode.INTERACTIVE,
        )
    )


def holders(db: Db) -> set[str]:
    return set(db.column("SELECT holder FROM steps WHERE holder != ''"))


def called(db: Db, name: str) -> Session | None:
    """The latest session of this name, or the one with this id."""
    by_name = SESSIONS.first(db, "WHERE name = ? ORDER BY started_at DESC", name)
    return by_name or SESSIONS.find(db, name)


def of_run(db: Db, run: str) -> list[Session]:
    return SESSIONS.select(db, "WHERE run = ? ORDER BY started_at", run)


def last_in_lane(db: Db, run: str, lane: str, pool: str) -> Session | None:
    return SESSIONS.first(
        db,
        "WHERE run = ? AND lane = ? AND pool = ? ORDER BY conversation = '', started_at DESC",
        *(run, lane, pool),
    )


def forget_conversation(db: Db, run: str, conversation: str) -> None:
    sql = "UPDATE sessions SET conversation = '' WHERE run = ? AND conversation = ?"
    db.run(sql, run, conversation)


def claims_of(db: Db, session: str) -> list[tuple[str, str, float]]:
    """The step, run and time of each of a session's claims, oldest first."""
    sql = "SELECT step, run, claimed_at FROM claims WHERE session = ? ORDER BY position"
    return db.rows(sql, session)


def claims_since(db: Db, session: str, moment: float) -> list[tuple[str, str, float]]:
    """Like `claims_of`, for those that were made, or still stood, after `moment`."""
    return db.rows(
        "SELECT step, claims.run, claimed_at FROM claims JOIN steps ON steps.id = step"
        " WHERE session = ? AND (claimed_at >= ? OR holder = session OR ended_at > ?)"
        " ORDER BY claims.position",
        *(session, moment, moment),
    )


def last_worked(db: Db, session: str) -> float:
    """When it last claimed or finished a step."""
    sql = (
        "SELECT coalesce(ended_at, claimed_at) FROM claims LEFT JOIN steps ON id = step"
        " WHERE session = ? ORDER BY claims.position DESC LIMIT 1"
    )
    return float(db.value(sql, session) or 0)


def of_step(db: Db, step: str) -> list[Session]:
    """The sessions that have held a step, oldest first."""
    return SESSIONS.select(
        db, "JOIN claims ON session = sessions.id WHERE claims.step = ? ORDER BY position", step
    )


def record_claim(db: Db, session: str, step: str, run: str, *, told: bool = True) -> None:
    db.run(
        "INSERT INTO claims (session, step, run, claimed_at, told) VALUES (?, ?, ?, ?, ?)",
        *(session, step, run, db.now, told),
    )


def untold(db: Db, session: str) -> set[str]:
    """The steps that a session was given and has not heard of."""
    return set(db.column("SELECT step FROM claims WHERE session = ? AND NOT told", session))


def mark_told(db: Db, session: str, step: str, *, told: bool = True) -> None:
    sql = "UPDATE claims SET told = ? WHERE session = ? AND step = ? AND told != ?"
    db.run(sql, told, session, step, told)
