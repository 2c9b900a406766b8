"""Queries about molecules, the beads on agents' hooks, and merge requests."""

import json
from collections.abc import Sequence

from gascity.store import beads, keys
from gascity.store.beads import AMONG, Bead
from gascity.store.database import Db
from gascity.store.selection import Selection

MERGE_REQUEST = "merge-request"


def assigned_to(db: Db, name: str) -> list[Bead]:
    statuses = (beads.OPEN, beads.IN_PROGRESS, beads.HOOKED)
    return beads.select(
        db,
        "WHERE assignee = ? AND assignee != '' AND status IN (?, ?, ?) AND type != 'message'"
        " ORDER BY priority, position",
        *(name, *statuses),
    )


def wisps(db: Db, rig: str, *, closed: bool) -> list[Bead]:
    """Without the steps of poured ones, sessions and mail. With `closed`, closed ones too."""
    return beads.select(
        db,
        "WHERE rig = ? AND ephemeral AND type NOT IN ('session', 'message')"
        + ("" if closed else " AND status != 'closed'")
        + " AND NOT EXISTS (SELECT 1 FROM metadata WHERE bead = id AND key = ?) ORDER BY position",
        *(rig, keys.ROOT_BEAD_ID),
    )


def is_in_use(db: Db, run_ids: Sequence[str]) -> bool:
    """Whether a live session has worked in one of these runs, or a tree has yet to be cleared."""
    return any(
        db.value(
            "SELECT 1 FROM sessions WHERE ended_at IS NULL AND (run = ? OR EXISTS"
            " (SELECT 1 FROM claims WHERE session = sessions.id AND claims.run = ?))"
            " UNION ALL SELECT 1 FROM worktrees JOIN runs ON id = run WHERE run = ? AND NOT tidy",
            *(run, run, run),
        )
        for run in run_ids
    )


def may_hold_work(db: Db, run_ids: Sequence[str]) -> bool:
    """Whether one of these runs has had a worktree, or has a merge request open.

    Only git can tell what became of the work, so removing such a run is left to the prune order.
    """
    return is_submitted(db, run_ids) or any(
        db.value("SELECT 1 FROM worktrees WHERE run = ?", run) for run in run_ids
    )


def is_submitted(db: Db, ids: Sequence[str]) -> bool:
    """Whether an open merge request came from one of these, and may yet be sent back to it."""
    spelled = [json.dumps(one) for one in ids]
    return bool(
        db.value(
            "SELECT 1 FROM metadata CROSS JOIN beads WHERE key = ?"
            f" AND substr(value, 1, 64) {AMONG} AND value || '' {AMONG}"
            " AND id = bead AND status || '' = 'open' AND type = ? LIMIT 1",
            *(keys.SOURCE_MOLECULE, [text[:64] for text in spelled], spelled, MERGE_REQUEST),
        )
    )


def is_attached(db: Db, molecule: Bead) -> bool:
    """Whether a bead that is still open has it attached."""
    holders = Selection(molecule.rig).unclosed().with_metadata(keys.ATTACHED_MOLECULE, molecule.id)
    return bool(holders.fetch(db, 1))


def merge_queue(db: Db, rig: str) -> list[Bead]:
    return beads.select(
        db,
        "WHERE status = 'open' AND type = ? AND rig || '' = ? ORDER BY priority, position",
        *(MERGE_REQUEST, rig),
    )
