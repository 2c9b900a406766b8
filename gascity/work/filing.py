"""Filing a new bead by hand: its id, its place under a parent and its first dependencies."""

import re
from collections.abc import Sequence

from gascity.errors import GasCityError
from gascity.store import beads, dependencies
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.dependencies import Edge
from gascity.work import edit, links


def check_id(bead_id: str) -> None:
    """Ids end up in branch names, paths and workflow ids."""
    if not re.fullmatch(r"\w[\w.-]{0,199}", bead_id) or ".." in bead_id:
        raise GasCityError(
            f'"{bead_id[:80]}" cannot be an id; use letters, digits, "-", "_" and single dots'
        )


def file(db: Db, bead: Bead, prefix: str, *, inherit_labels: bool = True) -> None:
    """Store `bead`, giving it an id if it has none. A child joins its parent's rig."""
    if bead.id:
        check_id(bead.id)
        if beads.find(db, bead.id):
            raise GasCityError(f'there is already a bead "{bead.id}"')
    if bead.parent:
        parent = beads.get(db, bead.parent)
        bead.id, bead.rig = bead.id or beads.child_id(db, parent.id), parent.rig
        if inherit_labels:
            bead.labels += parent.labels
    bead.id = bead.id or beads.new_ids(db, prefix)[0]
    if bead.status == beads.CLOSED:
        bead.closed_at = db.now
    edit.create(db, bead)
    if bead.parent:
        links.refresh(db, dependencies.held_up_by(db, bead.id))


def edges_of(bead_id: str, specs: Sequence[str]) -> list[Edge]:
    """Read `ID` (which blocks this bead), `blocks:ID` (which it blocks) and `TYPE:ID`."""
    edges = []
    for spec in specs:
        edge_type, _, other = spec.rpartition(":")
        if edge_type == dependencies.BLOCKS:
            edges.append(Edge(other, bead_id, edge_type))
        else:
            plain = edge_type in ("", "blocked-by", "depends-on")
            edges.append(Edge(bead_id, other, dependencies.BLOCKS if plain else edge_type))
    return edges
