"""An order, once its file, its overrides and the city's defaults have been applied."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gascity.errors import GasCityError, NotFoundError, did_you_mean

Action = Literal["formula", "exec", "builtin", "hook"]
Fault = tuple[Path, str]


def scoped_name(name: str, rig: str) -> str:
    return f"{name}:rig:{rig}" if rig else name


@dataclass(frozen=True, kw_only=True)
class Order:
    name: str
    rig: str = ""
    home: str = ""
    """The rig whose packs define it. Only for a city-scoped order does it differ from `rig`."""
    source: Path
    description: str = ""
    trigger: str
    interval: str = ""
    schedule: str = ""
    tz: str = ""
    check: str = ""
    check_timeout: float = 10
    on: str = ""
    action: Action
    body: str
    """The formula's name, the command, the built-in's name or the hook's verb."""
    pool: str = ""
    timeout: float = 300
    env: dict[str, str] = field(default_factory=dict)
    vars: dict[str, str] = field(default_factory=dict)
    params: dict[str, bool] = field(default_factory=dict)
    """What `--var` may set, and whether it must."""
    may_overlap: bool = False
    suspended: bool = False

    @property
    def key(self) -> str:
        return scoped_name(self.name, self.rig)


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """Every order of a city, and what is wrong with those that could not be read."""

    orders: dict[str, Order] = field(default_factory=dict)
    """By key, hooks included."""
    broken: dict[str, Fault] = field(default_factory=dict)
    """By the key that the order would have."""
    disabled: frozenset[str] = frozenset()
    """The keys of those that are turned off or skipped."""
    faults: tuple[Fault, ...] = ()
    retention: float
    wisp_ttl: float

    def listed(self) -> list[Order]:
        return [order for order in self.orders.values() if order.action != "hook"]

    def find(self, name: str, rig: str = "") -> Order:
        """The order that `name` means to someone in `rig`."""
        for key in (scoped_name(name, rig), name):
            if key in self.orders:
                return self.orders[key]
            if key in self.broken:
                raise GasCityError("{}: {}".format(*self.broken[key]))
        if rigs := [order.rig for order in self.orders.values() if order.name == name]:
            raise NotFoundError(f'order "{name}" belongs to a rig; add --rig {" or ".join(rigs)}')
        names = [order.name for order in self.listed()]
        raise NotFoundError(f'no enabled order "{name}"' + did_you_mean(name, names))
