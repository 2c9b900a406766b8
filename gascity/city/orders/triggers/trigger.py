"""What every trigger can be asked. As it stands, it is the one that never fires by itself.

A trigger that goes by the clock works from a mark: the time up to which the order has been served.
"""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from gascity.city.orders.model import Order

GRACE = 5.0
"""How long after its slot a firing is still on time."""


@dataclass(frozen=True, kw_only=True)
class Calendar:
    minutes: tuple[int, ...]
    hours: tuple[int, ...]
    days: tuple[int, ...]
    months: tuple[int, ...]
    weekdays: tuple[int, ...] = tuple(range(7))
    years: tuple[int, ...] = ()

    def includes(self, at: datetime) -> bool:
        return (
            at.second == 0
            and at.minute in self.minutes
            and at.hour in self.hours
            and at.day in self.days
            and at.month in self.months
            and at.isoweekday() % 7 in self.weekdays
        )


@dataclass(frozen=True, kw_only=True)
class Timetable:
    """When an order has to be woken. A wake-up too many does no harm."""

    calendars: tuple[Calendar, ...] = ()
    zone: str = ""
    every: int = 0
    phase: int = 0

    def includes(self, moment: float) -> bool:
        if self.every:
            return int(moment) % self.every == self.phase
        at = datetime.fromtimestamp(moment, ZoneInfo(self.zone or "UTC"))
        return any(calendar.includes(at) for calendar in self.calendars)


class Trigger:
    key = ""
    """The key of `[order]` that it needs."""

    def fault(self, order: Order) -> str:
        return ""

    def first_mark(self, now: float) -> float:
        return now

    def slot_after(self, order: Order, mark: float) -> float | None:
        return None

    def timetable(self, order: Order, mark: float) -> Timetable:
        return Timetable()

    def mark_after_slot(self, slot: float, now: float) -> float:
        return now

    def mark_after_manual_run(self, mark: float, now: float) -> float:
        return mark

    def mark_after_pause(self, mark: float, now: float) -> float:
        return now
