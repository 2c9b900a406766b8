"""What is remembered of each order, and every time that one fired."""

from dataclasses import dataclass, field
from enum import StrEnum

from gascity.store import events
from gascity.store.database import Db
from gascity.store.events import Event
from gascity.store.table import Table

STOPPED = "the city was stopped"


@dataclass(slots=True, kw_only=True)
class Standing:
    key: str
    timing: str = ""
    """Its trigger, spelled out. `mark` and `cursor` hold for as long as this stays the same."""
    retired: bool = False
    """The files no longer have it. The row stays for the sake of `paused`."""
    paused: bool = False
    pause_unsent: bool = False
    """A command changed `paused`, and the Schedule has yet to be told."""
    mark: float = 0
    """The time up to which it has been served. If retired, when its file went, or else zero."""
    event_type: str = ""
    cursor: int = 0
    """The last event that it is done with."""
    trouble: str = ""
    """Why its trigger cannot work."""
    overdue: str = ""


class State(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    SKIPPED = "skipped"
    LOOP = "loop"  # Skipped, since it would have gone round in a circle.


@dataclass(slots=True, kw_only=True)
class Firing:
    id: int = 0
    key: str
    name: str
    cause: str
    event: int = 0
    lineage: list[str] = field(default_factory=list)
    """The names of the orders whose work led to it, ending with its own."""
    vars: dict[str, str] = field(default_factory=dict)
    state: State = State.PENDING
    reason: str = ""
    stop: str = ""
    """Why its script has been told to end."""
    times: int = 1
    """Skips in a row share one record."""
    quiet: bool = False
    """It gets events only if it fails."""
    run: str = ""
    workflow: str = ""
    """Set if a Schedule started its workflow, and so chose the id."""
    timeout: float = 0
    deadline: float = 0
    fired_at: float = 0
    ended_at: float | None = None

    @property
    def rig(self) -> str:
        return self.key.partition(":rig:")[2]


ORDERS = Table("orders", Standing, key="key")
FIRINGS = Table("firings", Firing)
_NEW = Table("firings", Firing, skip=["id"])
_FIRED = "state NOT IN ('skipped', 'loop')"


def standings(db: Db) -> dict[str, Standing]:
    return {row.key: row for row in ORDERS.select(db, "WHERE NOT retired ORDER BY key")}


def insert(db: Db, firing: Firing) -> None:
    firing.fired_at = db.now
    _NEW.insert(db, firing)
    firing.id = db.value("SELECT max(id) FROM firings")


def firing(db: Db, number: int) -> Firing | None:
    return FIRINGS.first(db, "WHERE id = ?", number)


def open_firings(db: Db) -> list[Firing]:
    return FIRINGS.select(db, "WHERE ended_at IS NULL ORDER BY id")


def outlived_runs(db: Db) -> list[Firing]:
    """The open firings whose run has ended."""
    return FIRINGS.select(
        db,
        "WHERE ended_at IS NULL AND run != '' AND NOT EXISTS"
        " (SELECT 1 FROM runs WHERE runs.id = run AND outcome = '')",
    )


def latest(db: Db, key: str) -> Firing | None:
    return FIRINGS.first(db, "WHERE key = ? ORDER BY id DESC", key)


def latest_in(db: Db, key: str, *states: State) -> Firing | None:
    in_state = "WHERE key = ? AND state = ? ORDER BY id DESC"
    found = filter(None, (FIRINGS.first(db, in_state, key, state) for state in states))
    return max(found, key=lambda firing: firing.id, default=None)


def last_fired(db: Db, key: str) -> Firing | None:
    return latest_in(db, key, State.PENDING, State.RUNNING, State.COMPLETED, State.FAILED)


def unfinished(db: Db, key: str) -> Firing | None:
    """An order's firing that is still open, or whose run has been resumed."""
    if found := latest_in(db, key, State.PENDING, State.RUNNING):
        return found
    last = last_fired(db, key)
    resumed = last and db.value("SELECT 1 FROM runs WHERE id = ? AND outcome = ''", last.run)
    return last if resumed else None


def of_workflow(db: Db, workflow: str) -> Firing | None:
    return FIRINGS.first(db, "WHERE workflow = ? AND workflow != ''", workflow)


def of_run(db: Db, run: str) -> Firing | None:
    return FIRINGS.first(db, "WHERE run = ? AND run != ''", run)


def current_at(db: Db, name: str, moment: float) -> Firing | None:
    return FIRINGS.first(
        db, f"WHERE name = ? AND fired_at <= ? AND {_FIRED} ORDER BY fired_at DESC", name, moment
    )


def history(db: Db, name: str, rig: str | None, since: float, limit: int) -> list[Firing]:
    """Newest first. With no name, that of every order but for quiet ones with no report."""
    chosen = "name = ?" if name else "? = '' AND (NOT quiet OR reason != '')"
    return FIRINGS.select(
        db,
        f"WHERE {chosen} AND (? OR key = name || ':rig:' || ?) AND fired_at >= ?"
        " ORDER BY id DESC LIMIT ?",
        *(name, not rig, rig, since, limit or 2**62),
    )


def with_backlog(db: Db) -> list[Standing]:
    """The event orders that have events to look at, and are not paused."""
    return ORDERS.select(
        db,
        "WHERE event_type != '' AND NOT paused AND NOT retired AND EXISTS"
        " (SELECT 1 FROM events WHERE type = event_type AND seq > cursor)",
    )


def backlog(db: Db, standing: Standing, limit: int) -> list[Event]:
    waiting = "WHERE type = ? AND seq > ? ORDER BY seq LIMIT ?"
    return events.TABLE.select(db, waiting, standing.event_type, standing.cursor, limit)


def backlog_size(db: Db, standing: Standing) -> int:
    waiting = "SELECT count(*) FROM events WHERE type = ? AND seq > ?"
    return int(db.value(waiting, standing.event_type, standing.cursor))


def stopped_since(db: Db, moment: float) -> float:
    """When the city had stopped, if it was not running at `moment`; otherwise that moment."""
    last = events.TABLE.first(
        db,
        "WHERE type IN ('controller.started', 'controller.stopped') AND ts <= ? ORDER BY seq DESC",
        moment,
    )
    return 0 if last is None else last.ts if last.type == "controller.stopped" else moment


def event_of(db: Db, firing: Firing) -> Event | None:
    return events.TABLE.first(db, "WHERE seq = ?", firing.event)


def troubled(db: Db) -> list[Standing]:
    return ORDERS.select(db, "WHERE NOT retired AND NOT paused AND trouble || overdue != ''")


def note_termination(db: Db, execution: str) -> bool:
    """False if it had been noted already."""
    sql = "INSERT INTO terminations VALUES (?, ?) ON CONFLICT DO NOTHING"
    return bool(db.run(sql, execution, db.now))
