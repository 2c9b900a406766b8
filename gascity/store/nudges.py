"""Requests for a session's attention, from when the orchestrator takes one up until it is done."""

from dataclasses import dataclass
from enum import StrEnum

from gascity.store.database import Db
from gascity.store.table import Table


class Delivery(StrEnum):
    IMMEDIATE = "immediate"
    WAIT_IDLE = "wait-idle"
    QUEUE = "queue"  # The same, but the sender does not wait.
    WAKE = "wake"  # Start it, and have it begin on its own prompt.
    OPEN = "open"  # Start it for a person to talk to.


@dataclass(slots=True, kw_only=True)
class Nudge:
    seq: int
    """That of the event that asked."""
    target: str
    """The name of a session, or of an agent until one of its sessions is chosen."""
    pool: str
    text: str
    delivery: Delivery
    delayed: bool = False
    """Its sender has been told that it has to wait."""
    taken_at: float

    @property
    def is_for_hook(self) -> bool:
        return not self.text and self.delivery not in (Delivery.WAKE, Delivery.OPEN)


NUDGES = Table("nudges", Nudge, key="seq")


def pending(db: Db) -> list[Nudge]:
    return NUDGES.select(db, "ORDER BY seq")


def remove(db: Db, nudge: Nudge) -> bool:
    return bool(db.run("DELETE FROM nudges WHERE seq = ?", nudge.seq))
