"""A nudge's course through the event log: requested, perhaps delayed, then delivered or not.

Whoever asks only writes an event, so it works from a sandbox and while the city is stopped.
"""

import json
import time
from contextlib import suppress

from gascity.store import events, nudges, pools, sessions, settings
from gascity.store.bell import Listener
from gascity.store.database import Db, Store
from gascity.store.events import Event
from gascity.store.nudges import NUDGES, Delivery, Nudge
from gascity.work.mail import NUDGE_REQUESTED

DELIVERED, UNDELIVERED = "session.nudge_delivered", "session.nudge_undelivered"
DELAYED = "session.nudge_queued"
_CURSOR = "nudges_taken"


def request(
    db: Db, target: str, text: str, delivery: Delivery = Delivery.WAIT_IDLE, pool: str = ""
) -> int:
    """Returns the number by which its outcome is known. `pool` is for a session yet to exist."""
    payload = {"delivery": delivery} | ({"template": pool} if pool else {})
    events.emit(db, NUDGE_REQUESTED, target, message=text, payload=payload)
    return events.head(db)


def taken_up_to(db: Db) -> int:
    return int(settings.get(db, _CURSOR, 0))


def requests_after(db: Db, seq: int, limit: int = 1 << 30) -> list[Event]:
    return events.matching(db, seq, [NUDGE_REQUESTED], 0, limit)


def take_up(db: Db, seq: int) -> None:
    """Make each request after `seq` a pending nudge, once."""
    for event in requests_after(db, max(seq, taken_up_to(db))):
        NUDGES.insert(db, _nudge(db, event))
    settings.put(db, _CURSOR, events.head(db))


def _nudge(db: Db, event: Event) -> Nudge:
    text = event.message.strip()
    delivery, pool = Delivery.WAIT_IDLE if text else Delivery.IMMEDIATE, ""
    with suppress(ValueError, TypeError, KeyError):  # Anyone can emit an event.
        said = json.loads(event.payload or "")
        delivery, pool = Delivery(said["delivery"]), str(said.get("template", ""))
    target = event.subject
    if pools.POOLS.find(db, target):
        pool = target
    elif session := sessions.called(db, target):
        target, pool = session.name, pool or session.pool
    return Nudge(
        seq=event.seq, target=target, pool=pool, text=text, delivery=delivery, taken_at=db.now
    )


def conclude(db: Db, nudge: Nudge, outcome: str, why: str = "", session: str = "") -> None:
    if nudges.remove(db, nudge):
        _announce(db, outcome, nudge, why, session)


def delay(db: Db, nudge: Nudge, why: str) -> None:
    if not nudge.delayed:
        NUDGES.update(db, nudge, delayed=True)
        _announce(db, DELAYED, nudge, why, "")


def _announce(db: Db, outcome: str, nudge: Nudge, why: str, session: str) -> None:
    payload = {"request": nudge.seq}
    events.emit(db, outcome, nudge.target, message=why, payload=payload, session=session)


def first_news(store: Store, seq: int, patience: float) -> Event | None:
    """Wait to hear that a request was delivered, delayed or given up."""
    deadline = time.monotonic() + patience
    with Listener(store.directory) as listener:
        while True:
            with store.read() as db:
                news = events.matching(db, seq, [DELIVERED, UNDELIVERED, DELAYED], 0, 1 << 30)
            for event in news:
                if json.loads(event.payload or "null") == {"request": seq}:
                    return event
            if time.monotonic() >= deadline:
                return None
            listener.wait(deadline - time.monotonic())
