"""The triggers, by the name that `trigger` gives."""

from gascity.city.orders.triggers.cooldown import Cooldown
from gascity.city.orders.triggers.cron import Cron
from gascity.city.orders.triggers.trigger import Trigger
from gascity.city.orders.triggers.watched import Condition, Event

TRIGGERS: dict[str, Trigger] = {
    "cooldown": Cooldown(),
    "cron": Cron(),
    "condition": Condition(),
    "event": Event(),
    "manual": Trigger(),
}
