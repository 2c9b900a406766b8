"""Sessions that have asked to be told when some beads close."""

from dataclasses import dataclass
from typing import Literal

from gascity.store.database import Db
from gascity.store.table import Table


@dataclass(slots=True, kw_only=True)
class Wait:
    id: str
    session: str
    name: str
    """The session's name, which outlasts it if it is a named one."""
    step: str
    """The step that it held, which waits with it."""
    beads: list[str]
    any_one: bool
    note: str
    state: Literal["pending", "ready", "canceled"] = "pending"
    created_at: float


WAITS = Table("waits", Wait)


def pending(db: Db) -> list[Wait]:
    return WAITS.select(db, "WHERE state = 'pending'")


def of_step(db: Db, step: str) -> list[Wait]:
    return WAITS.select(db, "WHERE step = ? AND step != '' ORDER BY created_at", step)


def is_over(db: Db, wait: Wait) -> bool:
    """A bead that has been deleted will never close, so it counts as closed."""
    sql = "SELECT 1 FROM beads WHERE id = ? AND status != 'closed'"
    closed = [not db.value(sql, bead) for bead in wait.beads]
    return any(closed) if wait.any_one else all(closed)
