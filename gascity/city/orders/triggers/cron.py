"""Times on the wall clock of a zone.

When the clocks change, a time that is left out is served as the gap ends, and one that comes
twice is served the first time. Temporal's calendars do neither: the first needs a wake-up of its
own, and the second is one wake-up too many.
"""

import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from gascity.city.orders.model import Order
from gascity.city.orders.triggers.trigger import Calendar, Timetable, Trigger

FORM = 'write minute, hour, day, month and weekday, like "0 3 * * *"'


class Cron(Trigger):
    key = "schedule"

    def fault(self, order: Order) -> str:
        try:
            ZoneInfo(_zone(order))
        except (LookupError, ValueError, OSError):
            what = f'"{order.tz}" is not' if order.tz else "this machine has no name for"
            return f'order.tz: {what} a time zone; write it like "America/New_York"'
        said = f'order.schedule: "{order.schedule}"'
        if len(order.schedule.split()) != 5:
            return f"{said} does not have five fields; {FORM}"
        try:
            parsed = CronSim(order.schedule, datetime.now(UTC))
        except CronSimError as error:
            return f"{said} has a {str(error).lower()}; {FORM}"
        if min(parsed.days) < 0 or any(isinstance(day, tuple) for day in parsed.weekdays):
            return f"{said} uses L or #, which orders do not have; use numbers, lists and ranges"
        return f"{said} never comes" if self.slot_after(order, time.time()) is None else ""

    def slot_after(self, order: Order, mark: float) -> float | None:
        slots = CronSim(order.schedule, _on_the_wall(order, mark))
        slots.day_and = True  # As in the Go Gas City and in Temporal, but not in Unix cron.
        return next((slot.timestamp() for slot in slots if slot.timestamp() > mark), None)

    def timetable(self, order: Order, mark: float) -> Timetable:
        calendars = [_calendar(order)]
        slot = self.slot_after(order, mark)
        if slot and not calendars[0].includes(at := _on_the_wall(order, slot)):
            moved = Calendar(
                minutes=(at.minute,),
                hours=(at.hour,),
                days=(at.day,),
                months=(at.month,),
                years=(at.year,),
            )
            calendars.append(moved)
        return Timetable(calendars=tuple(calendars), zone=_zone(order))


def _zone(order: Order) -> str:
    if order.tz:
        return order.tz
    from tzlocal import get_localzone_name

    return get_localzone_name() or ("" if time.timezone or time.daylight else "UTC")


def _on_the_wall(order: Order, moment: float) -> datetime:
    return datetime.fromtimestamp(moment, ZoneInfo(_zone(order)))


def _calendar(order: Order) -> Calendar:
    parsed = CronSim(order.schedule, datetime.now(UTC))
    return Calendar(
        minutes=tuple(sorted(parsed.minutes)),
        hours=tuple(sorted(parsed.hours)),
        days=tuple(sorted(parsed.days)),
        months=tuple(sorted(parsed.months)),
        weekdays=tuple(sorted({day % 7 for day in parsed.weekdays if isinstance(day, int)})),
    )
