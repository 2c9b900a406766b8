"""Convoys: beads that track other beads."""

from gascity.store import beads, dependencies, events
from gascity.store.beads import Bead
from gascity.store.database import Db

TYPE = "convoy"
OWNED = "owned"
"""The label of a convoy that its owner lands; any other closes with its last member."""


def insert(db: Db, convoy: Bead, members: list[str]) -> None:
    beads.insert(db, convoy)
    dependencies.insert(db, ((convoy.id, member, dependencies.TRACKS) for member in members))
    events.emit(db, "convoy.created", convoy.id, message=convoy.title)


def members(db: Db, convoy: str) -> list[Bead]:
    """In the order that they joined."""
    return beads.select(
        db,
        "JOIN dependencies edge ON edge.target = beads.id"
        " WHERE edge.bead = ? AND edge.type = 'tracks' ORDER BY edge.position",
        convoy,
    )


def progress(db: Db, convoy: str) -> tuple[int, int]:
    """How many members are closed, and how many there are."""
    closed, total = db.rows(
        "SELECT count(*) FILTER (WHERE status = 'closed'), count(*)"
        " FROM dependencies CROSS JOIN beads"
        " WHERE bead = ? AND dependencies.type = 'tracks' AND id = target",
        convoy,
    )[0]
    return closed, total


def unclosed(db: Db) -> list[Bead]:
    """The open convoys of every rig."""
    statuses = [status for status in beads.statuses(db) if status != beads.CLOSED]
    marks = ", ".join("?" * len(statuses))
    return beads.select(
        db, f"WHERE status IN ({marks}) AND type = ? ORDER BY position", *statuses, TYPE
    )


def tracking(db: Db, member: str) -> list[Bead]:
    """The open convoys that a bead is in."""
    return beads.select(
        db,
        "WHERE id IN (SELECT bead FROM dependencies WHERE target = ? AND type = 'tracks'"
        " AND NOT planned) AND type = ? AND status != 'closed'",
        member,
        TYPE,
    )


def completed_by(db: Db, member: str) -> list[Bead]:
    """The convoys that should close, now that `member` has. It needs a writing transaction."""
    return [convoy for convoy in tracking(db, member) if is_due(db, convoy)]


def is_due(db: Db, convoy: Bead) -> bool:
    """Whether this is an open convoy that should now close by itself."""
    if convoy.type != TYPE or convoy.status == beads.CLOSED or OWNED in convoy.labels:
        return False
    # The search resumes where it last found an open member, so that closing every member costs one
    # pass in all. A second pass, at the end, catches any that were reopened behind it.
    last = db.value("SELECT position FROM stragglers WHERE convoy = ?", convoy.id) or 0
    for start in dict.fromkeys((last, 0)):
        found = db.value(
            "SELECT edge.position FROM dependencies edge CROSS JOIN beads WHERE bead = ?"
            " AND edge.type = 'tracks' AND edge.position >= ? AND id = target"
            " AND status != 'closed' ORDER BY edge.position LIMIT 1",
            convoy.id,
            start,
        )
        if found is not None:
            if found != last:
                db.run(
                    "INSERT INTO stragglers VALUES (?, ?)"
                    " ON CONFLICT (convoy) DO UPDATE SET position = excluded.position",
                    convoy.id,
                    found,
                )
            return False
    return progress(db, convoy.id)[1] > 0
