"""The triggers that no timetable can foretell, and that the orchestrator watches instead."""

from gascity.city.orders.model import Order
from gascity.city.orders.triggers.trigger import Trigger


class Condition(Trigger):
    key = "check"


class Event(Trigger):
    key = "on"

    def fault(self, order: Order) -> str:
        if order.on.split() != [order.on] or {",", "*"} & set(order.on):
            return f'order.on: "{order.on}" is not one event type; write it like "bead.closed"'
        return ""
