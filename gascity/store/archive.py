"""Beads in the JSON form that `bd list` and `bd export` write."""

from collections.abc import Iterator
from typing import Any

from gascity.store import beads, comments, dependencies
from gascity.store.beads import Bead
from gascity.store.database import Db

TIMES = ("created_at", "updated_at", "closed_at")
DERIVED = ("dependency_count", "dependent_count", "comment_count")
"""Fields that are worked out afresh each time, and never stored."""
_PAGE = 500
_FLEETING = "(ephemeral OR beads.type IN ('session', 'message', 'wisp'))"


def summary(db: Db, bead: Bead) -> dict[str, Any]:
    edges = dependencies.leaving(db, bead.id)
    return {
        **bead.as_json(),
        **({"dependencies": [edge.as_json() for edge in edges]} if edges else {}),
        "dependency_count": sum(edge.type == dependencies.BLOCKS for edge in edges),
        "dependent_count": len(dependencies.sources(db, bead.id, dependencies.BLOCKS)),
        "comment_count": comments.count(db, bead.id),
    }


def records(db: Db, rig: str | None) -> Iterator[dict[str, Any]]:
    """The lasting beads of one rig, or of all, oldest first."""
    last = 0
    while page := beads.select(
        db,
        f"WHERE position > ? AND NOT {_FLEETING} AND rig || '' = coalesce(?, rig)"
        " ORDER BY position LIMIT ?",
        *(last, rig, _PAGE),
    ):
        yield from (_record(db, bead) for bead in page)
        last = db.value("SELECT position FROM beads WHERE id = ?", page[-1].id)


def keep_spellings(db: Db, bead: Bead, spelled: dict[str, str]) -> None:
    """Remember how a file wrote these of the bead's times, for as long as they stay the same."""
    db.run(
        "INSERT INTO imported_times VALUES (?, ?)"
        " ON CONFLICT (bead) DO UPDATE SET times = excluded.times",
        bead.id,
        {name: [getattr(bead, name), text] for name, text in spelled.items()},
    )


def _record(db: Db, bead: Bead) -> dict[str, Any]:
    record = summary(db, bead)
    record.pop("parent", None)
    if edges := record.pop("dependencies", None):
        fleeting = f"SELECT 1 FROM beads WHERE id = ? AND {_FLEETING}"
        if lasting := [edge for edge in edges if not db.value(fleeting, edge["depends_on_id"])]:
            record["dependencies"] = lasting
    if record["comment_count"]:
        record["comments"] = comments.on(db, bead.id)
    spellings = db.value("SELECT times FROM imported_times WHERE bead = ?", bead.id) or {}
    return record | {
        name: text for name, (moment, text) in spellings.items() if getattr(bead, name) == moment
    }
