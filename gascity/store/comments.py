"""Comments on beads, kept as the beads format spells them."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from gascity.errors import GasCityError
from gascity.store import beads, events
from gascity.store.database import Db

Comment = dict[str, Any]


def add(db: Db, bead: str, text: str, author: str = "") -> Comment:
    beads.require(db, bead)
    if not text.strip():
        raise GasCityError("a comment needs some text")
    comment = {
        "id": os.urandom(8).hex(),
        "issue_id": bead,
        "author": author or db.actor,
        "text": text,
        "created_at": events.timestamp(db.now),
    }
    insert(db, bead, [comment])
    events.emit(db, "comment.added", bead, payload=comment)
    return comment


def insert(db: Db, bead: str, comments: Iterable[Comment]) -> None:
    db.run_many("INSERT INTO comments (bead, comment) VALUES (?, ?)", ((bead, c) for c in comments))


def on(db: Db, bead: str) -> list[Comment]:
    return on_each(db, [bead]).get(bead, [])


def on_each(db: Db, ids: Sequence[str]) -> dict[str, list[Comment]]:
    """Oldest first. A bead that has none is left out."""
    found: dict[str, list[Comment]] = {}
    sql = f"SELECT bead, comment FROM comments WHERE bead {beads.AMONG} ORDER BY bead, position"
    for bead, comment in db.rows(sql, ids):
        found.setdefault(bead, []).append(comment)
    return found


def counts(db: Db, ids: Sequence[str]) -> dict[str, int]:
    sql = f"SELECT bead, count(*) FROM comments WHERE bead {beads.AMONG} GROUP BY bead"
    return dict(db.rows(sql, ids))
