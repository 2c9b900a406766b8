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
    """The convoys that should close, now that `member` has."""
    return [
        convoy
        for convoy in tracking(db, member)
        if OWNED not in convoy.labels
        and not db.value(
            "SELECT 1 FROM dependencies JOIN beads ON id = target"
            " WHERE bead = ? AND dependencies.type = 'tracks' AND status != 'closed' LIMIT 1",
            convoy.id,
        )
    ]
