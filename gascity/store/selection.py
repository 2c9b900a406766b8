"""Finds the beads that match a set of conditions, without reading the others.

There are two good plans: walk the scope in listing order until the page is full, or start from the
few beads that one condition allows. Which is better depends on the data, and the store keeps no
statistics. So each indexed condition is probed, and the first that proves narrow leads. Columns
are written `column || ''` wherever the planner must not start from their index.
"""

import json
import time
from collections.abc import Sequence
from typing import Any, Self

from gascity.errors import GasCityError, did_you_mean
from gascity.store import beads, dependencies, protos
from gascity.store.beads import Bead, Heading
from gascity.store.database import Db

NARROW = 2000
INFRASTRUCTURE = ("session", "message", "agent", "role", "rig")
ORDERS = {
    "priority": ("priority", "position"),
    "hybrid": ("priority", "position"),
    "oldest": ("created_at", "position"),
    "created": ("-created_at", "-position"),
    "updated": ("-updated_at", "-position"),
    "closed": ("-closed_at", "-position"),
    "status": ("status", "position"),
    "id": ("id",),
    "title": ("lower(title)", "position"),
    "type": ("type", "position"),
    "assignee": ("assignee", "position"),
}
"""Sort keys. A minus puts the largest first."""

_HELD = f"EXISTS ({dependencies.blockers_sql('beads.id', planned=False)})"
_DEFERRED = "SELECT 1 FROM deferrals WHERE bead = beads.id AND until > ?"
_RELEASED = """coalesce(
    (SELECT id = run OR (kind = 'work' AND state = 'released' AND result = '' AND NOT command)
     FROM steps WHERE steps.id = beads.id),
    NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = beads.id AND outcome = ''))"""


def _marks(values: Sequence[object]) -> str:
    return f"({', '.join('?' * len(values))})"


class Selection:
    """Each method adds a condition that must also hold."""

    def __init__(self, rig: str) -> None:
        self._rig = rig
        self._tests: list[str] = []
        self._values: list[object] = []
        self._leads: list[tuple[str, Sequence[object]]] = []
        self._types: Sequence[str] = ()
        self._assignee = ""
        self.statuses: Sequence[str] = ()
        self._own_too = True  # The statuses that imports have brought count as well.

    @property
    def names_types(self) -> bool:
        return bool(self._types)

    def _where(self, test: str, *values: object) -> Self:
        self._tests.append(f"({test})")
        self._values += values
        return self

    def _linked(self, table: str, test: str, *values: object) -> Self:
        self._leads.append((f"SELECT bead FROM {table} WHERE {test}", values))
        own = f"SELECT 1 FROM {table} WHERE bead = beads.id AND {test}"
        return self._where(f"EXISTS ({own})", *values)

    def with_status(self, statuses: Sequence[str]) -> Self:
        self.statuses, self._own_too = statuses, False
        if beads.CLOSED not in statuses:
            self._where("status != 'closed'")  # Spelled as the index of open beads spells it.
        return self._where(f"status || '' IN {_marks(statuses)}", *statuses)

    def unclosed(self) -> Self:
        self.statuses, self._own_too = [s for s in beads.STATUSES if s != beads.CLOSED], True
        return self._where("status != 'closed'")

    def of_any_status(self) -> Self:
        self.statuses, self._own_too = beads.STATUSES, True
        return self

    def of_type(self, types: Sequence[str]) -> Self:
        self._types = types
        return self._where(f"type || '' IN {_marks(types)}", *types)

    def not_of_type(self, types: Sequence[str]) -> Self:
        return self._where(f"type NOT IN {_marks(types)}", *types)

    def among(self, ids: Sequence[str]) -> Self:
        self._leads.append((f"SELECT id FROM beads WHERE id IN {_marks(ids)}", ids))
        return self._where(f"id IN {_marks(ids)}", *ids)

    def assigned_to(self, assignee: str) -> Self:
        self._assignee = assignee
        return self._where("assignee || '' = ?", assignee)

    def with_priority(self, low: int, high: int) -> Self:
        return self._where("priority BETWEEN ? AND ?", low, high)

    def ephemeral(self, wanted: bool) -> Self:
        return self._where("ephemeral = ?", wanted)

    def with_any_label(self, labels: Sequence[str]) -> Self:
        return self._linked("labels", f"label IN {_marks(labels)}", *labels)

    def without_labels(self, labels: Sequence[str] = ()) -> Self:
        """None of these, or none at all."""
        named = f"AND label IN {_marks(labels)}" if labels else ""
        return self._where(
            f"NOT EXISTS (SELECT 1 FROM labels WHERE bead = beads.id {named})", *labels
        )

    def with_key(self, key: str) -> Self:
        return self._linked("metadata", "key = ?", key)

    def with_metadata(self, key: str, text: str) -> Self:
        """`text` matches a string, and also the number or boolean that is spelled so."""
        spellings = [json.dumps(text), json.dumps(text) if text.startswith('"') else text]
        test = "key = ? AND substr(value, 1, 64) IN (?, ?) AND value IN (?, ?)"
        return self._linked("metadata", test, key, *(s[:64] for s in spellings), *spellings)

    def without_protos(self) -> Self:
        marked = f"SELECT 1 FROM labels WHERE bead = beads.id AND label = '{protos.LABEL}'"
        return self._where(f"type NOT IN ('molecule', 'step') OR NOT EXISTS ({marked})")

    def child_of(self, parent: str) -> Self:
        return self._linked("dependencies", "target = ? AND type = 'parent-child'", parent)

    def parentless(self) -> Self:
        return self._where(
            "NOT EXISTS (SELECT 1 FROM dependencies"
            " WHERE bead = beads.id AND dependencies.type = 'parent-child')"
        )

    def containing(self, text: str, *columns: str) -> Self:
        """In any of these columns, whatever the case of its ASCII letters."""
        escaped = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        test = " OR ".join(f"{column} LIKE ? ESCAPE '!'" for column in columns)
        return self._where(test, *[f"%{escaped}%"] * len(columns))

    def timed(self, column: str, after: float | None, before: float | None) -> Self:
        for sign, moment in ((">", after), ("<", before)):
            if moment is not None:
                self._where(f"{column} + 0 {sign} ?", moment)
                if column != "updated_at":
                    self._leads.append((f"SELECT id FROM beads WHERE {column} {sign} ?", [moment]))
        return self

    def ready(self) -> Self:
        self.with_status([beads.OPEN]).not_of_type(beads.NOT_WORK)
        self._where(f"NOT EXISTS ({_DEFERRED})", time.time())
        return self._where(_RELEASED)._where(f"NOT {_HELD}")

    def blocked(self) -> Self:
        held = dependencies.blockers_sql("beads.id", planned=True)
        return (
            self.unclosed().without_protos()._where(f"status || '' = 'blocked' OR EXISTS ({held})")
        )

    def fetch(
        self, db: Db, limit: int = 0, order: str = "priority", reverse: bool = False
    ) -> list[Bead]:
        """All of them, if `limit` is 0."""
        return beads.select(db, *self._query(db, limit, order, reverse))

    def headings(self, db: Db, limit: int, order: str, reverse: bool) -> list[Heading]:
        """Like `fetch`, for a table."""
        return beads.headings(db, *self._query(db, limit, order, reverse))

    def _query(self, db: Db, limit: int, order: str, reverse: bool) -> tuple[Any, ...]:
        """The SQL that follows `FROM beads`, and then its values."""
        if order not in ORDERS:
            raise GasCityError(f'cannot sort by "{order}"' + did_you_mean(order, ORDERS))
        keys = ", ".join(
            key.lstrip("-") + (" DESC" if key.startswith("-") != reverse else "")
            for key in ORDERS[order]
        )
        start, values = self._start(db)
        return (
            f"WHERE {' AND '.join([start, *self._tests])} ORDER BY {keys} LIMIT ?",
            *values,
            *self._values,
            min(limit or 2**62, 2**62),
        )

    def _start(self, db: Db) -> tuple[str, Sequence[object]]:
        statuses = [*(self.statuses or beads.STATUSES)]
        if self._own_too:
            statuses += beads.statuses(db)[len(beads.STATUSES) :]
        typed = f"AND type IN {_marks(self._types)}" if self._types else ""
        by_status = f"SELECT id FROM beads WHERE status IN {_marks(statuses)} {typed}"
        leads = [*self._leads, (by_status, (*statuses, *self._types))]
        if self._assignee:
            held = f"assignee = ? AND assignee != '' AND status IN {_marks(statuses)}"
            leads.insert(0, (f"SELECT id FROM beads WHERE {held}", (self._assignee, *statuses)))
        for lead, values in leads:
            if db.value(f"SELECT count(*) FROM ({lead} LIMIT {NARROW}) probe", *values) < NARROW:
                return f"id IN ({lead}) AND rig || '' = ?", (*values, self._rig)
        return "rig = ?", (self._rig,)
