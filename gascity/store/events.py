"""The event log. An event commits with the change that it tells of, so the log has no gaps."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gascity.store.database import Db
from gascity.store.table import Table


@dataclass(slots=True)
class Event:
    seq: int
    type: str
    ts: float
    actor: str
    subject: str
    run_id: str
    session_id: str
    message: str
    payload: str | None = None

    def as_json(self) -> dict[str, Any]:
        payload = json.loads(self.payload) if self.payload else None
        if self.type.startswith("bead.") and isinstance(payload, dict):
            payload = {**payload, "bead": payload}  # Packs' scripts read it in both places.
        optional = {
            "subject": self.subject,
            "message": self.message,
            "payload": payload,
            "run_id": self.run_id,
            "session_id": self.session_id,
        }
        return {
            "seq": self.seq,
            "type": self.type,
            "ts": timestamp(self.ts),
            "actor": self.actor,
        } | {name: value for name, value in optional.items() if value not in ("", None)}


TABLE = Table("events", Event, key="seq")


def timestamp(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def emit(
    db: Db,
    event_type: str,
    subject: str = "",
    *,
    message: str = "",
    payload: Any = None,
    run: str = "",
    session: str = "",
) -> None:
    db.run(
        "INSERT INTO events (type, ts, actor, subject, run_id, session_id, message, payload)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(event_type, db.now, db.actor, subject, run, session or db.session, message),
        None if payload is None else json.dumps(payload),
    )


def after(db: Db, seq: int, limit: int = 1000) -> list[Event]:
    return TABLE.select(db, "WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit)


def headlines(db: Db, seq: int, limit: int) -> list[tuple[int, str, str, str]]:
    """The number, type, subject and run of each event after this one."""
    sql = "SELECT seq, type, subject, run_id FROM events WHERE seq > ? ORDER BY seq LIMIT ?"
    return db.rows(sql, seq, limit)


def head(db: Db) -> int:
    return int(db.value("SELECT max(seq) FROM events") or 0)


def matching(db: Db, seq: int, types: Sequence[str], since: float, limit: int) -> list[Event]:
    """Like `after`, for events of these types (or any, if none) that are no older than `since`."""
    typed = f"AND type IN ({', '.join('?' * len(types))})" if types else ""
    return TABLE.select(
        db, f"WHERE seq > ? AND ts + 0 >= ? {typed} ORDER BY seq LIMIT ?", seq, since, *types, limit
    )


def last_before(db: Db, moment: float) -> int:
    """A sequence number that every event from `moment` on comes after."""
    first = db.value("SELECT min(seq + 0) FROM events WHERE ts >= ?", moment)
    return head(db) if first is None else int(first) - 1
