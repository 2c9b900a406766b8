"""The rules for adding and removing a dependency, and what follows from either."""

from collections.abc import Iterable, Sequence

from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.store import beads, convoys, dependencies, events
from gascity.store.database import Db
from gascity.store.dependencies import PARENT_CHILD, Edge
from gascity.work import demand, edit


def link(db: Db, *edges: Edge) -> None:
    """Adding an edge that is there already changes nothing."""
    added = [edge for edge in edges if _insert(db, edge)]
    for edge_type in dict.fromkeys(edge.type for edge in added):
        # Searching from the target spares a walk over the bead's other edges, which in a convoy
        # are many. These two types also imply edges that need not pass through the target.
        implies = edge_type in (PARENT_CHILD, dependencies.WAITS_FOR)
        starts = [e.bead if implies else e.target for e in added if e.type == edge_type]
        if loop := find_cycle(db, starts, edge_type):
            raise GasCityError(f"that dependency would make a cycle: {spell_cycle(loop)}")
    for bead_id in dict.fromkeys(edge.bead for edge in added):
        _follow(db, bead_id)


def unlink(db: Db, bead_id: str, target: str) -> Edge:
    beads.get(db, bead_id)
    edge = dependencies.between(db, bead_id, target)
    if edge is None:
        known = [other.target for other in dependencies.leaving(db, bead_id)]
        raise NotFoundError(
            f'{bead_id} does not depend on "{target}"' + did_you_mean(target, known)
        )
    if edge.planned:
        raise GasCityError(
            f"the dependency of {bead_id} on {target} is part of a run's formula, "
            "and cannot be removed"
        )
    waiting = dependencies.held_up_by(db, bead_id)
    dependencies.remove(db, edge)
    _follow(db, bead_id)
    refresh(db, waiting)
    if edge.type == dependencies.TRACKS:
        close_if_complete(db, bead_id)
    return edge


def reparent(db: Db, bead_id: str, parent: str) -> None:
    """An empty `parent` leaves it with none."""
    for old in dependencies.targets(db, bead_id, PARENT_CHILD):
        if old != parent:
            unlink(db, bead_id, old)
    if parent:
        link(db, Edge(bead_id, parent, PARENT_CHILD))


def refresh(db: Db, bead_ids: Iterable[str]) -> None:
    for bead_id in bead_ids:
        demand.reconsider(db, beads.get(db, bead_id))


def close_if_complete(db: Db, convoy_id: str) -> None:
    """For a convoy whose members have changed, rather than closed."""
    convoy = beads.get(db, convoy_id)
    if convoys.is_due(db, convoy):
        edit.close(db, convoy, "all members closed", force=True)


def find_cycle(db: Db, starts: Iterable[str], edge_type: str) -> list[str]:
    """A loop that can be reached from `starts`, with its first bead repeated at the end.

    The types that order work are one graph, in which any loop is a deadlock. Each other type is a
    graph of its own.
    """
    if edge_type in dependencies.MUTUAL:
        return []
    types = dependencies.ORDERING if edge_type in dependencies.ORDERING else (edge_type,)
    cleared: set[str] = set()
    path: dict[str, None] = {}
    pending = [iter(starts)]
    while pending:
        bead = next(pending[-1], None)
        if bead is None:
            pending.pop()
            if path:
                cleared.add(path.popitem()[0])
        elif bead in path:
            trail = list(path)
            return [*trail[trail.index(bead) :], bead]
        elif bead not in cleared:
            path[bead] = None
            pending.append(iter(dependencies.awaited(db, bead, types)))
    return []


def spell_cycle(loop: Sequence[str]) -> str:
    return " -> ".join(loop if len(loop) <= 12 else [*loop[:6], "...", *loop[-5:]])


def _insert(db: Db, edge: Edge) -> bool:
    if edge.type not in dependencies.TYPES:
        raise GasCityError(
            f'unknown dependency type "{edge.type}"' + did_you_mean(edge.type, dependencies.TYPES)
        )
    beads.require(db, edge.bead)
    beads.require(db, edge.target)
    if edge.bead == edge.target:
        raise GasCityError(f"{edge.bead} cannot depend on itself: that is a cycle")
    if old := dependencies.between(db, edge.bead, edge.target):
        if old.type == edge.type:
            return False
        raise GasCityError(
            f"{edge.bead} already has a {old.type} dependency on {edge.target}; "
            f"first run `bd dep remove {edge.bead} {edge.target}`"
        )
    if edge.type == PARENT_CHILD and (parents := dependencies.targets(db, edge.bead, edge.type)):
        raise GasCityError(
            f"{edge.bead} is already a child of {parents[0]}; "
            f"to move it, run `bd update {edge.bead} --parent {edge.target}`"
        )
    edge.extra |= {"created_at": events.timestamp(db.now), "created_by": db.actor}
    if edge.any_child:
        edge.extra["metadata"] = '{"gate":"any-children"}'
    dependencies.add(db, [edge])
    return True


def _follow(db: Db, bead_id: str) -> None:
    bead = beads.get(db, bead_id)
    beads.announce(db, "bead.updated", bead)
    demand.reconsider(db, bead)
    refresh(db, dependencies.held_up_by(db, bead_id))
