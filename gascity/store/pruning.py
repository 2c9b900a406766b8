"""What is old enough to be removed, and what has to stay however old it is."""

from gascity.store import molecules
from gascity.store.beads import AMONG
from gascity.store.database import Db

KEPT_FIRINGS = 10
"""Each order keeps this many however old they are, so that a monthly one has a history."""
KEEP_LABEL = "keep"


def expired_wisps(db: Db, expired: float, old: float) -> list[str]:
    """Closed ephemeral beads. Mail that was archived lasts as long as other history."""
    return db.column(
        "SELECT id FROM beads WHERE closed_at < CASE type WHEN 'message' THEN ? ELSE ? END"
        " AND ephemeral AND type != 'session'"
        " AND NOT EXISTS (SELECT 1 FROM steps WHERE steps.id = beads.id AND run != steps.id)",
        *(old, expired),
    )


def spent_order_runs(db: Db, old: float) -> list[str]:
    return db.column(
        "SELECT runs.id FROM firings JOIN runs ON runs.id = run"
        " WHERE run != '' AND tidy AND runs.ended_at < ?",
        old,
    )


def all_ephemeral(db: Db, ids: list[str]) -> bool:
    return not db.value(
        f"SELECT 1 FROM beads WHERE id {AMONG} AND NOT (ephemeral AND status = 'closed')", ids
    )


def still_wanted(db: Db, ids: list[str]) -> bool:
    """Whether any of these beads is marked to be kept, holds findings, or an open one needs it."""
    queries = (
        f"labels WHERE bead {AMONG} AND label = '{KEEP_LABEL}'",
        f"comments WHERE bead {AMONG}",
        f"beads WHERE id {AMONG} AND notes != '' AND NOT ephemeral",
    )
    waiting = db.column(
        f"SELECT id FROM dependencies JOIN beads ON id = bead WHERE target {AMONG}"
        " AND status != 'closed'",
        ids,
    )
    return (
        bool(set(waiting) - set(ids))
        or any(db.value(f"SELECT 1 FROM {query}", ids) for query in queries)
        or molecules.is_submitted(db, ids)
    )


def rigs_with_open_wisps(db: Db) -> list[str]:
    return db.column("SELECT DISTINCT rig FROM beads WHERE status = 'open' AND ephemeral")


def old_sessions(db: Db, old: float, limit: int) -> list[str]:
    """Not those of an open run, nor the last of a name if its conversation may be taken up."""
    return db.column(
        "SELECT id FROM sessions WHERE ended_at < ?"
        " AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = sessions.run AND NOT tidy)"
        " AND NOT EXISTS (SELECT 1 FROM beads WHERE beads.id = sessions.id AND status != 'closed')"
        " AND (run != '' OR conversation = '' OR EXISTS (SELECT 1 FROM sessions AS later"
        " WHERE later.name = sessions.name AND later.started_at > sessions.started_at)) LIMIT ?",
        *(old, limit),
    )


def delete_sessions(db: Db, ids: list[str]) -> None:
    db.run(f"DELETE FROM dependencies WHERE target {AMONG}", ids)
    db.run(f"DELETE FROM beads WHERE id {AMONG} AND type = 'session'", ids)
    db.run(f"DELETE FROM sessions WHERE id {AMONG}", ids)


def old_firings(db: Db, old: float, limit: int) -> list[int]:
    """One whose run is still stored stays, since it alone says that an order made that run."""
    return db.column(
        "SELECT id FROM firings AS f WHERE ended_at < ?"
        " AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = f.run)"
        " AND (key IN (SELECT key FROM orders WHERE retired) OR id <="
        " (SELECT id FROM firings WHERE key = f.key ORDER BY id DESC LIMIT 1 OFFSET ?))"
        " ORDER BY id LIMIT ?",
        *(old, KEPT_FIRINGS, limit),
    )


def delete_firings(db: Db, ids: list[int]) -> int:
    """Returns how many of them were not quiet."""
    notable = db.run(f"DELETE FROM firings WHERE id {AMONG} AND NOT quiet", ids)
    db.run(f"DELETE FROM firings WHERE id {AMONG}", ids)
    return notable


def delete_events(db: Db, old: float, limit: int) -> int:
    """Never one that an order has yet to handle, nor the last, which tells where the log is."""
    return db.run(
        "DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE ts < ?"
        " AND seq < (SELECT max(seq) FROM events)"
        " AND NOT EXISTS"
        " (SELECT 1 FROM orders WHERE NOT retired AND event_type = type AND cursor < seq)"
        " AND seq NOT IN (SELECT event FROM firings WHERE ended_at IS NULL) LIMIT ?)",
        *(old, limit),
    )


def delete_terminations(db: Db, old: float) -> None:
    db.run("DELETE FROM terminations WHERE at < ?", old)
