"""An interval after the last run began, and at once if there was none."""

import math

from gascity.city.orders.model import Order
from gascity.city.orders.triggers.trigger import GRACE, Timetable, Trigger
from gascity.durations import seconds

NEVER = 0.0


def _length(order: Order) -> int:
    """Schedules count whole seconds."""
    return math.ceil(seconds(order.interval))


class Cooldown(Trigger):
    key = "interval"

    def first_mark(self, now: float) -> float:
        return NEVER

    def slot_after(self, order: Order, mark: float) -> float:
        return NEVER if mark == NEVER else mark + _length(order)

    def timetable(self, order: Order, mark: float) -> Timetable:
        return Timetable(every=_length(order), phase=int(mark) % _length(order))

    def mark_after_slot(self, slot: float, now: float) -> float:
        # Keeping the phase spares the Schedule an update for each firing.
        return slot if now - slot < GRACE else math.ceil(now)

    def mark_after_manual_run(self, mark: float, now: float) -> float:
        return math.ceil(now)

    def mark_after_pause(self, mark: float, now: float) -> float:
        return mark
