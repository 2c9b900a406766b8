"""Beads in the JSON form that `bd list` and `bd export` write."""

from collections.abc import Iterator, Sequence
from typing import Any

from gascity.store import beads, comments, dependencies
from gascity.store.beads import AMONG, Bead
from gascity.store.database import Db

TIMES = ("created_at", "updated_at", "closed_at")
DERIVED = ("dependency_count", "dependent_count", "comment_count")
"""Fields that are worked out afresh each time, and never stored."""
_PAGE = 500
_FLEETING = "(ephemeral OR beads.type IN ('session', 'message', 'wisp'))"


def summaries(db: Db, found: Sequence[Bead]) -> list[dict[str, Any]]:
    ids = [bead.id for bead in found]
    leaving, dependents = dependencies.leaving_each(db, ids), dependencies.blocked_counts(db, ids)
    commented = comments.counts(db, ids)
    shown = []
    for bead in found:
        summary, edges = bead.as_json(), leaving.get(bead.id, ())
        if edges:
            summary["dependencies"] = [edge.as_json() for edge in edges]
        summary["dependency_count"] = [edge.type for edge in edges].count(dependencies.BLOCKS)
        summary["dependent_count"] = dependents.get(bead.id, 0)
        summary["comment_count"] = commented.get(bead.id, 0)
        shown.append(summary)
    return shown


def records(db: Db, rig: str | None) -> Iterator[dict[str, Any]]:
    """The lasting beads of one rig, or of all, oldest first."""
    last = 0
    while page := beads.select(
        db,
        f"WHERE position > ? AND NOT {_FLEETING} AND rig || '' = coalesce(?, rig)"
        " ORDER BY position LIMIT ?",
        *(last, rig, _PAGE),
    ):
        yield from _records(db, page)
        last = db.value("SELECT position FROM beads WHERE id = ?", page[-1].id)


def keep_spellings(db: Db, bead: Bead, spelled: dict[str, str]) -> None:
    """Remember how a file wrote these of the bead's times, for as long as they stay the same."""
    db.run(
        "INSERT INTO imported_times VALUES (?, ?)"
        " ON CONFLICT (bead) DO UPDATE SET times = excluded.times",
        bead.id,
        {name: [getattr(bead, name), text] for name, text in spelled.items()},
    )


def _records(db: Db, page: Sequence[Bead]) -> Iterator[dict[str, Any]]:
    ids, shown = [bead.id for bead in page], summaries(db, page)
    targets = list({edge["depends_on_id"] for one in shown for edge in one.get("dependencies", ())})
    fleeting = set(db.column(f"SELECT id FROM beads WHERE id {AMONG} AND {_FLEETING}", targets))
    spellings = dict(db.rows(f"SELECT bead, times FROM imported_times WHERE bead {AMONG}", ids))
    said = comments.on_each(db, ids)
    for bead, record in zip(page, shown, strict=True):
        record.pop("parent", None)
        edges = record.pop("dependencies", ())
        if lasting := [edge for edge in edges if edge["depends_on_id"] not in fleeting]:
            record["dependencies"] = lasting
        if bead.id in said:
            record["comments"] = said[bead.id]
        for name, (moment, text) in spellings.get(bead.id, {}).items():
            if getattr(bead, name) == moment:
                record[name] = text
        yield record
