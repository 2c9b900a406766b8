"""Edges between beads: `bead` depends on `target`. What an edge holds up is decided here alone.

- `blocks` holds until the target closes.
- `conditional-blocks` holds until the target closes as a failure, so for good if it passes.
- `waits-for` holds until the target's children have all closed (or any one, if the edge says so).
  While the target has none, it holds until the target closes, since they may be yet to come.
- `parent-child` hands down whatever holds an open parent.

No other type holds anything. A run's engine enforces its own `planned` edges.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gascity.store import keys
from gascity.store.beads import AMONG
from gascity.store.database import Db
from gascity.store.table import Table

BLOCKS, TRACKS, PARENT_CHILD, WAITS_FOR = "blocks", "tracks", "parent-child", "waits-for"
CONDITIONAL, REPLIES_TO = "conditional-blocks", "replies-to"
ORDERING = (BLOCKS, CONDITIONAL, WAITS_FOR, PARENT_CHILD)
MUTUAL = ("related", "relates-to")
TYPES = (
    *ORDERING,
    *MUTUAL,
    TRACKS,
    REPLIES_TO,
    "discovered-from",
    "duplicates",
    "supersedes",
    "authored-by",
    "assigned-to",
    "approved-by",
    "attests",
    "until",
    "caused-by",
    "validates",
    "delegated-from",
)
FAILURE_WORDS = ("fail", "reject", "wontfix", "won''t fix", "cancel", "abandon", "abort")
"""A close reason that starts with one of these marks a failure, if there is no `gc.outcome`."""


@dataclass(slots=True)
class Edge:
    bead: str
    target: str
    type: str
    planned: bool = False
    any_child: bool = False
    extra: dict[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return {
            "issue_id": self.bead,
            "depends_on_id": self.target,
            "type": self.type,
            **self.extra,
        }


_EDGES = Table("dependencies", Edge, key="bead")

_FAILED = f"""coalesce(
    (SELECT value IN ('"fail"', '"canceled"') FROM metadata
     WHERE bead = other.id AND key = '{keys.OUTCOME}'),
    {" OR ".join(f"lower(other.close_reason) LIKE '{word}%'" for word in FAILURE_WORDS)})"""
_CHILD = """SELECT 1 FROM dependencies kin CROSS JOIN beads child
    WHERE kin.target = other.id AND kin.type = 'parent-child' AND kin.bead != edge.bead
    AND child.id = kin.bead"""
_HOLDS = f"""CASE edge.type
    WHEN 'blocks' THEN other.status != 'closed'
    WHEN 'conditional-blocks' THEN other.status != 'closed' OR NOT {_FAILED}
    WHEN 'waits-for' THEN CASE
        WHEN NOT EXISTS ({_CHILD}) THEN other.status != 'closed'
        WHEN edge.any_child THEN NOT EXISTS ({_CHILD} AND child.status || '' = 'closed')
        ELSE EXISTS ({_CHILD} AND child.status != 'closed') END
    END"""


def blockers_sql(bead: str, *, planned: bool) -> str:
    """A query for the ids of what holds up the bead whose id is the SQL expression `bead`."""
    return f"""WITH RECURSIVE line (id, own) AS (
        SELECT {bead}, TRUE
        UNION SELECT up.target, FALSE FROM line CROSS JOIN dependencies up CROSS JOIN beads parent
        WHERE up.bead = line.id AND up.type = 'parent-child' AND NOT up.planned
        AND parent.id = up.target AND parent.status != 'closed')
    SELECT edge.target FROM line CROSS JOIN dependencies edge CROSS JOIN beads other
    WHERE edge.bead = line.id AND edge.type IN ('blocks', 'conditional-blocks', 'waits-for')
    AND (NOT edge.planned {"OR line.own" if planned else ""})
    AND other.id = edge.target AND {_HOLDS}"""


def insert(db: Db, edges: Iterable[tuple[str, str, str]], *, planned: bool = False) -> None:
    """Add (bead, target, type) edges. A pair that has one keeps it."""
    add(db, (Edge(*edge, planned) for edge in edges))


def add(db: Db, edges: Iterable[Edge]) -> None:
    db.run_many(
        "INSERT INTO dependencies (bead, target, type, planned, any_child, extra, position)"
        " VALUES (?, ?, ?, ?, ?, ?,"
        " (SELECT coalesce(max(position), 0) + 1 FROM dependencies WHERE bead = ? AND type = ?))"
        " ON CONFLICT DO NOTHING",
        (
            (e.bead, e.target, e.type, e.planned, e.any_child, e.extra, e.bead, e.type)
            for e in edges
        ),
    )


def remove(db: Db, edge: Edge) -> None:
    db.run("DELETE FROM dependencies WHERE bead = ? AND target = ?", edge.bead, edge.target)


def between(db: Db, bead: str, target: str) -> Edge | None:
    return _EDGES.first(db, "WHERE bead = ? AND target = ?", bead, target)


def leaving(db: Db, bead: str) -> list[Edge]:
    return leaving_each(db, [bead]).get(bead, [])


def leaving_each(db: Db, ids: Sequence[str]) -> dict[str, list[Edge]]:
    """A bead that has no edge is left out."""
    found: dict[str, list[Edge]] = {}
    for edge in _EDGES.select(db, f"WHERE bead {AMONG} ORDER BY bead, type, position", ids):
        found.setdefault(edge.bead, []).append(edge)
    return found


def blocked_counts(db: Db, ids: Sequence[str]) -> dict[str, int]:
    """How many `blocks` edges arrive at each of these beads, if any do."""
    arrive = f"target {AMONG} AND type = 'blocks'"
    return dict(
        db.rows(f"SELECT target, count(*) FROM dependencies WHERE {arrive} GROUP BY 1", ids)
    )


def arriving(db: Db, target: str) -> list[Edge]:
    return _EDGES.select(
        db, "JOIN beads ON id = bead WHERE target = ? ORDER BY beads.position", target
    )


def targets(db: Db, bead: str, edge_type: str) -> list[str]:
    """In the order that they were added."""
    return db.column(
        "SELECT target FROM dependencies WHERE bead = ? AND type = ? ORDER BY position",
        bead,
        edge_type,
    )


def sources(db: Db, target: str, edge_type: str) -> list[str]:
    sql = "SELECT bead FROM dependencies WHERE target = ? AND type = ? ORDER BY bead"
    return db.column(sql, target, edge_type)


def blockers(db: Db, bead: str, *, planned: bool = True) -> list[str]:
    """The beads that hold this one up, with or without those that its run waits for."""
    return list(dict.fromkeys(db.column(blockers_sql("?", planned=planned), bead)))


def has_own_edges(db: Db, bead: str) -> bool:
    """Whether it depends on anything besides what its run's recipe says."""
    return bool(db.value("SELECT 1 FROM dependencies WHERE bead = ? AND NOT planned LIMIT 1", bead))


def let_down_by(db: Db, bead: str) -> list[str]:
    """Its blockers whose runs failed or were cancelled. They are closed, but did not deliver."""
    return db.column(
        "SELECT target FROM dependencies edge CROSS JOIN metadata said"
        " WHERE edge.bead = ? AND edge.type = 'blocks' AND NOT planned AND said.bead = target"
        " AND said.key = ? AND said.value IN (?, ?) AND EXISTS"
        " (SELECT 1 FROM runs WHERE runs.id = edge.target)",
        *(bead, keys.OUTCOME, '"fail"', '"canceled"'),
    )


def held_up_by(db: Db, target: str) -> list[str]:
    """The open beads that this one may hold up, other than through their own runs."""
    return db.column(
        """WITH RECURSIVE held (id) AS (
            SELECT bead FROM dependencies WHERE target = ? AND NOT planned
            AND type IN ('blocks', 'conditional-blocks', 'waits-for', 'parent-child')
            UNION SELECT waiter.bead FROM dependencies up CROSS JOIN dependencies waiter
            WHERE up.bead = ? AND up.type = 'parent-child' AND waiter.target = up.target
            AND waiter.type = 'waits-for' AND NOT waiter.planned
            UNION SELECT bead FROM held CROSS JOIN dependencies
            WHERE target = held.id AND type = 'parent-child' AND NOT planned)
        SELECT beads.id FROM held CROSS JOIN beads
        WHERE beads.id = held.id AND status != 'closed' ORDER BY position""",
        target,
        target,
    )


def awaited(db: Db, bead: str, types: Sequence[str]) -> list[str]:
    """The beads one step ahead of this one along edges of these types, open or not."""
    ahead = [target for edge_type in types for target in targets(db, bead, edge_type)]
    for spawner in targets(db, bead, WAITS_FOR) if WAITS_FOR in types else ():
        ahead += [child for child in sources(db, spawner, PARENT_CHILD) if child != bead]
    return ahead
