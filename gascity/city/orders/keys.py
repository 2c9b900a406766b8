"""The keys of an order's file, and of `[orders]` in city.toml."""

from gascity.city.names import NameRule
from gascity.city.orders.triggers.table import TRIGGERS
from gascity.city.shapes import (
    ANY_TABLE,
    FLAG,
    STRING,
    STRINGS,
    Array,
    ByName,
    Scalar,
    Shape,
    Table,
    Text,
    choice,
)
from gascity.durations import seconds
from gascity.errors import GasCityError

NAME = NameRule("order name", r"[A-Za-z0-9][A-Za-z0-9_.-]*", "letters, digits, -, _ and .")
VARIABLE = NameRule("variable name", r"[A-Za-z_][A-Za-z0-9_]*", "letters, digits and _")
BUILTINS = ("health-patrol", "prune")
LONGEST = 100 * 365 * 24 * 3600


def _length_fault(text: str) -> str:
    try:
        if text and not 0 < seconds(text) <= LONGEST:
            return f'"{text}" must be more than zero, and 100 years at most'
    except GasCityError as error:
        return str(error)
    return ""


_LENGTH = Text(_length_fault)
_VALUE = Scalar(
    "a string, a number, true or false", lambda value: isinstance(value, str | int | float)
)
_OVERRIDABLE: dict[str, Shape] = {
    "enabled": FLAG,
    "trigger": choice(*TRIGGERS),
    "gate": choice(*TRIGGERS),
    "interval": _LENGTH,
    "schedule": STRING,
    "tz": STRING,
    "check": STRING,
    "check_timeout": _LENGTH,
    "on": STRING,
    "pool": STRING,
    "timeout": _LENGTH,
    "env": ByName(STRING, VARIABLE),
    "vars": ByName(_VALUE),
}

ORDER = Table(
    {
        **_OVERRIDABLE,
        "description": STRING,
        "formula": STRING,
        "exec": STRING,
        "builtin": choice(*BUILTINS),
        "scope": choice("city", "rig"),
        "params": ByName(Table({"required": FLAG}, ignored="description")),
        "no_work_gate": FLAG,
        "skip_aliases": STRINGS,
    },
    ignored="idempotent",
    elsewhere={"cron": "schedule", "timezone": "tz", "command": "exec", "agent": "pool"},
)
ORDER_FILE = Table({"order": ORDER}, required="order")
OVERRIDE = Table(
    {**_OVERRIDABLE, "name": STRING, "rig": STRING}, required="name", ignored="idempotent"
)
SETTINGS = Table(
    {
        "skip": STRINGS,
        "max_timeout": _LENGTH,
        "retention": _LENGTH,
        "wisp_ttl": _LENGTH,
        "overrides": Array(ANY_TABLE),
    }
)

RESERVED_ENV = frozenset(
    {
        *("BEADS_ACTOR", "BEADS_DIR", "GC_BEADS", "GC_BEADS_PREFIX", "GC_RIG", "GC_RIG_ROOT"),
        *("GC_CITY", "GC_CITY_PATH", "GC_CITY_RUNTIME_DIR", "GC_STORE_ROOT", "GC_STORE_SCOPE"),
        *("ORDER_DIR", "PACK_DIR", "GC_PACK_DIR", "GC_PACK_NAME", "GC_PACK_STATE_DIR"),
    }
)
"""What the city tells a script, and so what neither `env` nor `params` may set."""
