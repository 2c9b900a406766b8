"""Beads as rows. The rules for changing one are in `gascity.work.edit`."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.store import events, keys, settings
from gascity.store.database import Db
from gascity.store.table import Table

OPEN, IN_PROGRESS, HOOKED, CLOSED = "open", "in_progress", "hooked", "closed"
STATUSES = (OPEN, IN_PROGRESS, HOOKED, "blocked", "deferred", "escalated", "pinned", CLOSED)
DEFER_UNTIL = "defer_until"
NOT_WORK = (
    "merge-request",
    "gate",
    "molecule",
    "step",
    "convoy",
    "message",
    "session",
    "agent",
    "role",
    "rig",
)
"""Types that are never ready."""
AMONG = "IN (SELECT value FROM json_each(?))"
"""SQL that looks in a list of any length, which is given as one value."""


@dataclass(slots=True, kw_only=True)
class Bead:
    id: str
    rig: str
    title: str
    type: str = "task"
    status: str = OPEN
    priority: int = 2
    assignee: str = ""
    external_ref: str = ""
    ephemeral: bool = False
    created_by: str = ""
    created_at: float = 0
    updated_at: float = 0
    closed_at: float | None = None
    close_reason: str = ""
    description: str = ""
    notes: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    parent: str = ""
    """Read from its dependencies, and changed through them."""

    def text(self, key: str) -> str:
        """A metadata value as scripts compare it."""
        value = self.metadata.get(key)
        return (
            "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)
        )

    def copy(self) -> "Bead":
        return replace(
            self, metadata=dict(self.metadata), labels=[*self.labels], extra={**self.extra}
        )

    def as_json(self) -> dict[str, Any]:
        optional = {
            "description": self.description,
            "notes": self.notes,
            "assignee": self.assignee,
            "labels": self.labels,
            "metadata": self.metadata,
            "parent": self.parent,
            "external_ref": self.external_ref,
            "ephemeral": self.ephemeral,
            "created_by": self.created_by,
            "closed_at": self.closed_at and events.timestamp(self.closed_at),
            "close_reason": self.close_reason,
        }
        return {
            "id": self.id,
            "title": self.title,
            "status": self.status,
            "priority": self.priority,
            "issue_type": self.type,
            "created_at": events.timestamp(self.created_at),
            "updated_at": events.timestamp(self.updated_at),
            **self.extra,
            **{name: value for name, value in optional.items() if value},
        }


class Heading(NamedTuple):
    """As much of a bead as a table shows."""

    id: str
    priority: int
    type: str
    status: str
    assignee: str
    title: str


_TABLE = Table("beads", Bead, skip=["metadata", "labels", "parent"])
_IMPORTED_STATUSES = "imported_statuses"
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def select(db: Db, clauses: str, *values: object) -> list[Bead]:
    """Whole beads, by the SQL that follows `FROM beads`."""
    found = _TABLE.select(db, clauses, *values)
    for start in range(0, len(found), 500):
        page = {bead.id: bead for bead in found[start : start + 500]}
        among = f"bead IN ({', '.join('?' * len(page))})"
        metadata = f"SELECT * FROM metadata WHERE {among} ORDER BY 1, 2"
        for bead, key, value in db.rows(metadata, *page):
            page[bead].metadata[key] = json.loads(value)
        for bead, label in db.rows(f"SELECT * FROM labels WHERE {among} ORDER BY 1, 2", *page):
            page[bead].labels.append(label)
        parents = f"SELECT bead, target FROM dependencies WHERE {among} AND type = 'parent-child'"
        for bead, parent in db.rows(parents, *page):
            page[bead].parent = parent
    return found


def headings(db: Db, clauses: str, *values: object) -> list[Heading]:
    rows = db.rows(f"SELECT {', '.join(Heading._fields)} FROM beads {clauses}", *values)
    return list(map(Heading._make, rows))


def find(db: Db, bead_id: str) -> Bead | None:
    return next(iter(select(db, "WHERE id = ?", bead_id)), None) if bead_id else None


def get(db: Db, bead_id: str) -> Bead:
    if bead := find(db, bead_id):
        return bead
    candidates = db.column("SELECT id FROM beads ORDER BY position DESC LIMIT 500")
    candidates += db.column("SELECT id FROM beads WHERE id >= ? ORDER BY id LIMIT 50", bead_id[:-1])
    raise NotFoundError(f'no bead "{bead_id}"' + did_you_mean(bead_id, candidates))


def exists(db: Db, bead_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM beads WHERE id = ?", bead_id))


def require(db: Db, bead_id: str) -> None:
    """Fail as `get` does, without the cost of reading the bead."""
    if not exists(db, bead_id):
        get(db, bead_id)


def by_id(db: Db, ids: Sequence[str]) -> dict[str, Bead]:
    """Those of these beads that exist."""
    return {bead.id: bead for bead in select(db, f"WHERE id {AMONG}", list(ids))} if ids else {}


def statuses(db: Db) -> list[str]:
    """Ours, and those of the user's own that imports have brought."""
    return [*STATUSES, *settings.get(db, _IMPORTED_STATUSES, [])]


def admit_status(db: Db, status: str) -> None:
    if status not in STATUSES and status not in (known := statuses(db)):
        settings.put(db, _IMPORTED_STATUSES, [*known[len(STATUSES) :], status])


def require_status(db: Db, status: str) -> None:
    if status not in (known := statuses(db)):
        raise GasCityError(f'unknown status "{status}"' + did_you_mean(status, known))


def deferred_until(bead: Bead) -> float:
    """0 if it has no `defer_until` that is a time."""
    try:
        return datetime.fromisoformat(bead.extra[DEFER_UNTIL]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return 0


def make_dormant(db: Db, bead: Bead) -> None:
    """Mark an imported bead as no demand, until it is next changed."""
    db.run("DELETE FROM dormant WHERE bead = ?", bead.id)
    db.run("INSERT INTO dormant VALUES (?, ?)", bead.id, bead.updated_at)


def is_dormant(db: Db, bead: Bead) -> bool:
    since = db.value("SELECT updated_at FROM dormant WHERE bead = ?", bead.id)
    return bool(since == bead.updated_at)


def label_counts(db: Db, rig: str) -> list[tuple[str, int]]:
    return db.rows(
        "SELECT label, count(*) FROM beads CROSS JOIN labels WHERE id = bead AND rig = ?"
        " GROUP BY label ORDER BY label",
        rig,
    )


def child_id(db: Db, parent: str) -> str:
    """The next of `parent.1`, `parent.2`, ..."""
    taken = db.column("SELECT id FROM beads WHERE id > ? AND id < ?", f"{parent}.", f"{parent}/")
    endings = (other[len(parent) + 1 :] for other in taken)
    return f"{parent}.{max((int(e) for e in endings if e.isdecimal()), default=0) + 1}"


def new_ids(db: Db, prefix: str, count: int = 1) -> list[str]:
    """Unused ids, long enough that a slip of the finger seldom names another bead."""
    total = count + (db.value("SELECT max(position) FROM beads") or 0)
    length = 3
    while 36**length < total * 100:
        length += 1
    fresh: dict[str, None] = {}
    while len(fresh) < count:
        candidate = f"{prefix}-" + "".join(_DIGITS[byte % 36] for byte in os.urandom(length))
        if not exists(db, candidate):
            fresh[candidate] = None
    return list(fresh)


def insert(db: Db, *new: Bead) -> None:
    for bead in new:
        bead.created_at = bead.created_at or db.now
        bead.updated_at = bead.updated_at or db.now
        bead.created_by = bead.created_by or db.actor
        bead.labels = sorted(set(bead.labels))
    restore(db, *new)
    for bead in new:
        announce(db, "bead.created", bead)


def restore(db: Db, *new: Bead) -> None:
    """Store beads exactly as they are, and tell no one."""
    _TABLE.insert(db, *new)
    _attach(db, new)


def overwrite(db: Db, before: Bead, bead: Bead) -> None:
    """Like `restore`, for a bead that is stored already."""
    _TABLE.update(db, bead, **_TABLE.differences(before, bead))
    db.run("DELETE FROM metadata WHERE bead = ?", bead.id)
    db.run("DELETE FROM labels WHERE bead = ?", bead.id)
    db.run("DELETE FROM deferrals WHERE bead = ?", bead.id)
    _attach(db, [bead])


def _attach(db: Db, new: Sequence[Bead]) -> None:
    db.run_many(
        "INSERT INTO metadata VALUES (?, ?, ?)",
        ((b.id, key, json.dumps(value)) for b in new for key, value in b.metadata.items()),
    )
    db.run_many("INSERT INTO labels VALUES (?, ?)", ((b.id, x) for b in new for x in b.labels))
    _defer(db, new)


def _defer(db: Db, new: Sequence[Bead]) -> None:
    rows = ((bead.id, deferred_until(bead)) for bead in new if DEFER_UNTIL in bead.extra)
    db.run_many("INSERT INTO deferrals VALUES (?, ?)", rows)


def delete(db: Db, bead: Bead) -> None:
    """Remove a bead with all that refers to it, and the record of the run that it is root of."""
    db.run("DELETE FROM dependencies WHERE target = ?", bead.id)
    db.run("DELETE FROM beads WHERE id = ?", bead.id)
    announce(db, "bead.deleted", bead)


def update(db: Db, before: Bead, bead: Bead) -> None:
    """Write what differs between the two, if anything does."""
    bead.labels = sorted(set(bead.labels))
    old = {key: json.dumps(value) for key, value in before.metadata.items()}
    new = {key: json.dumps(value) for key, value in bead.metadata.items()}
    if bead == before and old == new:
        return
    closing = bead.status == CLOSED and before.status != CLOSED
    bead.updated_at = db.now
    if closing:
        bead.closed_at = db.now
    elif bead.status != CLOSED:
        bead.closed_at, bead.close_reason = None, ""
    _TABLE.update(db, bead, **_TABLE.differences(before, bead))
    db.run_many(
        "DELETE FROM metadata WHERE bead = ? AND key = ?",
        ((bead.id, key) for key in old if old[key] != new.get(key)),
    )
    db.run_many(
        "INSERT INTO metadata VALUES (?, ?, ?)",
        ((bead.id, key, value) for key, value in new.items() if value != old.get(key)),
    )
    if bead.labels != before.labels:
        db.run("DELETE FROM labels WHERE bead = ?", bead.id)
        db.run_many("INSERT INTO labels VALUES (?, ?)", ((bead.id, x) for x in bead.labels))
    if bead.extra.get(DEFER_UNTIL) != before.extra.get(DEFER_UNTIL):
        db.run("DELETE FROM deferrals WHERE bead = ?", bead.id)
        _defer(db, [bead])
    announce(db, "bead.closed" if closing else "bead.updated", bead)


def announce(db: Db, event_type: str, bead: Bead) -> None:
    events.emit(db, event_type, bead.id, payload=bead.as_json(), run=bead.text(keys.ROOT_BEAD_ID))
