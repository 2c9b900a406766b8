"""Edges between beads: `bead` depends on `target`."""

from collections.abc import Iterable

from gascity.store.database import Db

BLOCKS, TRACKS, PARENT_CHILD, WAITS_FOR = "blocks", "tracks", "parent-child", "waits-for"


def insert(db: Db, edges: Iterable[tuple[str, str, str]], *, planned: bool = False) -> None:
    """Add (bead, target, type) edges. A pair that has one keeps it."""
    db.run_many(
        "INSERT INTO dependencies (bead, target, type, planned) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING",
        ((*edge, planned) for edge in edges),
    )


def targets(db: Db, bead: str, edge_type: str) -> list[str]:
    return db.column("SELECT target FROM dependencies WHERE bead = ? AND type = ?", bead, edge_type)


def sources(db: Db, target: str, edge_type: str) -> list[str]:
    return db.column(
        "SELECT bead FROM dependencies WHERE target = ? AND type = ?", target, edge_type
    )


def blockers(db: Db, bead: str, *, planned: bool = True) -> list[str]:
    """The open beads that hold this one up, with or without those that its run waits for."""
    return db.column(
        "SELECT target FROM dependencies JOIN beads ON beads.id = target"
        " WHERE bead = ? AND dependencies.type = 'blocks' AND status != 'closed'"
        " AND (? OR NOT planned)",
        bead,
        planned,
    )


def held_up_by(db: Db, target: str) -> list[str]:
    """The open beads that this one may hold up, other than through their own runs."""
    return db.column(
        "SELECT bead FROM dependencies JOIN beads ON beads.id = bead"
        " WHERE target = ? AND dependencies.type = 'blocks' AND status != 'closed'"
        " AND NOT planned",
        target,
    )
