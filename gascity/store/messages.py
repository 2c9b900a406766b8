"""Mail as beads: the title is the subject, the description the body, the assignee the recipient."""

from collections.abc import Sequence
from typing import Any

from gascity.errors import NotFoundError, did_you_mean
from gascity.store import beads, events
from gascity.store.beads import Bead
from gascity.store.database import Db

TYPE = "message"
READ, THREAD, REPLY_TO = "read", "thread:", "reply-to:"
"""Labels, and the beginnings of labels."""

_UNREAD = f"NOT EXISTS (SELECT 1 FROM labels WHERE bead = beads.id AND label = '{READ}')"


def tag(message: Bead, kind: str) -> str:
    """What follows `THREAD` or `REPLY_TO` in its labels."""
    return next((x.removeprefix(kind) for x in message.labels if x.startswith(kind)), "")


def as_json(message: Bead) -> dict[str, Any]:
    optional = {"thread_id": tag(message, THREAD), "reply_to": tag(message, REPLY_TO)}
    return {
        "id": message.id,
        "from": message.created_by,
        "to": message.assignee,
        "subject": message.title,
        "body": message.description,
        "created_at": events.timestamp(message.created_at),
        "read": READ in message.labels,
    } | {name: value for name, value in optional.items() if value}


def get(db: Db, message_id: str) -> Bead:
    bead = beads.find(db, message_id)
    if bead and bead.type == TYPE:
        return bead
    if bead:
        raise NotFoundError(f"{message_id} is a {bead.type}, not a message")
    recent = db.column(
        "SELECT id FROM beads WHERE status = 'open' AND type = ? ORDER BY position DESC LIMIT 500",
        TYPE,
    )
    raise NotFoundError(f'no message "{message_id}"' + did_you_mean(message_id, recent))


def _in_mailbox(names: Sequence[str], only_unread: bool) -> str:
    return (
        f"WHERE assignee IN ({', '.join('?' * len(names)) or 'NULL'}) AND assignee != ''"
        f" AND status = 'open' AND type || '' = '{TYPE}'"
    ) + (f" AND {_UNREAD}" if only_unread else "")


def addressed_to(
    db: Db, names: Sequence[str], *, only_unread: bool = True, limit: int = 2**62
) -> list[Bead]:
    """Oldest first, and none that is archived."""
    clauses = f"{_in_mailbox(names, only_unread)} ORDER BY position + 0 LIMIT ?"
    return beads.select(db, clauses, *names, limit)


def count(db: Db, names: Sequence[str], *, only_unread: bool = True) -> int:
    return int(db.value(f"SELECT count(*) FROM beads {_in_mailbox(names, only_unread)}", *names))


def in_thread(db: Db, thread: str) -> list[Bead]:
    return beads.select(
        db,
        "WHERE id IN (SELECT bead FROM labels WHERE label = ?) AND type = ? ORDER BY position",
        THREAD + thread,
        TYPE,
    )
