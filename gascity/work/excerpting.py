"""Carries the end of sessions' output from the host that has it to whoever asks."""

import time
from collections import deque
from collections.abc import Iterator

from gascity.city.layout import Layout
from gascity.sessions.environment import process_of
from gascity.sessions.process import tail
from gascity.sessions.transcript import Reading
from gascity.store import excerpts
from gascity.store.database import Store
from gascity.store.excerpts import EXCERPTS, Excerpt
from gascity.store.hosts import HOSTS, Presence
from gascity.store.sessions import SESSIONS, Session
from gascity.store.shared import SharedStore

MOST_LINES = 1000
LONGEST_LINE = 1000
INTERVAL = 0.5
LAST_WORDS = 1500


class Copyist:
    def __init__(self, layout: Layout, store: SharedStore) -> None:
        self._layout, self._store = layout, store
        self._readings: dict[str, tuple[Reading, Excerpt]] = {}
        self._copied: dict[str, int] = {}

    def copy(self) -> None:
        with self._store.read() as db:
            unfinished = [SESSIONS.get(db, session) for session in excerpts.unfinished(db)]
        for session in unfinished:
            excerpt = self._read_on(session)
            if excerpt.whole or excerpt.total != self._copied.get(session.id, 0):
                with self._store.aside() as db:
                    changes = {"lines": excerpt.lines, "total": excerpt.total}
                    EXCERPTS.update(db, excerpt, **changes, whole=excerpt.whole)
                self._copied[session.id] = excerpt.total
            if excerpt.whole:
                del self._readings[session.id], self._copied[session.id]

    def _read_on(self, session: Session) -> Excerpt:
        if session.id not in self._readings:
            fresh = Reading(session, process_of(self._layout, session.id))
            self._readings[session.id] = fresh, Excerpt(session=session.id, host=session.host)
        reading, excerpt = self._readings[session.id]
        lines, excerpt.whole = deque(excerpt.lines, MOST_LINES), session.ended_at is not None
        for line in reading.lines(final=excerpt.whole):
            lines.append(line[:LONGEST_LINE])
            excerpt.total += 1
        excerpt.lines = list(lines)
        return excerpt


def is_elsewhere(store: Store, session: Session) -> bool:
    with store.read() as db:
        return session.host != db.host


def last_words(layout: Layout, store: Store, session_id: str) -> str:
    """The end of what a session printed, on whichever host."""
    with store.read() as db:
        excerpt = EXCERPTS.find(db, session_id)
    if excerpt and excerpt.host != db.host:
        return "\n".join(excerpt.lines)[-LAST_WORDS:].strip()
    process = process_of(layout, session_id)
    return (tail(process.stderr, LAST_WORDS) or tail(process.stdout, LAST_WORDS)).strip()


def lines(store: Store, session: Session, most: int | None, *, follow: bool) -> Iterator[str]:
    """The last lines of another host's session; then, to `follow` it, those that come."""
    seen = 0
    while True:
        with store.read() as db:
            excerpt, host = EXCERPTS.get(db, session.id), HOSTS.get(db, session.host)
        last = excerpt.whole or host.state is not Presence.UP or not (follow or session.ended_at)
        if (last or follow) and excerpt.total > seen:
            yield from deque(excerpt.lines[seen - excerpt.total :], most)
            seen, most = excerpt.total, None
        if last:
            return
        time.sleep(INTERVAL / 2)
