"""One order file: read, laid under its overrides, and checked."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gascity.city.orders import keys
from gascity.city.orders.model import Action, Fault, Order
from gascity.city.orders.triggers.table import TRIGGERS
from gascity.city.shapes import Findings
from gascity.durations import seconds
from gascity.errors import GasCityError
from gascity.files import read_toml

ACTIONS: tuple[Action, ...] = ("formula", "exec", "builtin")
DEFAULT_TIMEOUT = "5m"
DEFAULT_CHECK_TIMEOUT = "10s"
DEFAULT_CHECK_INTERVAL = "10s"


@dataclass(kw_only=True)
class Definition:
    name: str
    file: Path
    rig: str = ""
    home: str = ""
    table: dict[str, Any] = field(default_factory=dict)
    """The sound part of `[order]`."""
    faults: list[Fault] = field(default_factory=list)
    overridden: bool = False

    @property
    def enabled(self) -> bool:
        return bool(self.table.get("enabled", True))

    def overlay(self, table: dict[str, Any]) -> None:
        if "gate" in table:  # The older name of `trigger`.
            table = {"trigger": table["gate"], **table}
        merged = {k: self.table.get(k, {}) | v for k, v in table.items() if isinstance(v, dict)}
        self.table = self.table | table | merged


def order_files(directory: Path) -> list[Path]:
    return sorted(directory.glob("[!.#]*.toml"))


def read_definition(file: Path) -> Definition:
    found = Definition(name=file.name.removesuffix(".toml").removesuffix(".order"), file=file)
    findings = Findings()
    try:
        keys.NAME.require(found.name)
        document = read_toml(file)
        if "order" not in document:
            raise GasCityError("there is no [order] table; make [order] the file's first line")
        found.overlay((keys.ORDER_FILE.check(document, "", findings) or {}).get("order", {}))
    except GasCityError as error:
        findings.faults.append(str(error).removeprefix(f"{file}: "))
    found.faults += [(file, fault) for fault in findings.faults]
    return found


def build(definition: Definition, zone: str = "", max_timeout: float = math.inf) -> Order:
    """Raises, without naming the file, if its keys do not make an order."""
    table = definition.table
    action = _action(table)
    if not (trigger := table.get("trigger")):
        raise GasCityError(f"order.trigger is required: one of {', '.join(TRIGGERS)}")
    needed = TRIGGERS[trigger].key
    if needed and not table.get(needed, "").strip():
        raise GasCityError(f'order.{needed} is required with trigger = "{trigger}"')
    timing = {needed: table[needed]} if needed else {}
    if "check" in timing:
        timing["interval"] = table.get("interval") or DEFAULT_CHECK_INTERVAL
    order = Order(
        name=definition.name,
        rig=definition.rig,
        home=definition.home,
        source=definition.file,
        description=table.get("description", ""),
        trigger=trigger,
        tz=(table.get("tz") or zone) if "schedule" in timing else "",
        check_timeout=seconds(table.get("check_timeout") or DEFAULT_CHECK_TIMEOUT),
        action=action,
        body=table[action],
        pool=table.get("pool", ""),
        timeout=min(seconds(table.get("timeout") or DEFAULT_TIMEOUT), max_timeout),
        env=table.get("env", {}),
        vars={
            name: value if isinstance(value, str) else json.dumps(value)
            for name, value in table.get("vars", {}).items()
        },
        params={name: p.get("required", False) for name, p in table.get("params", {}).items()},
        may_overlap=table.get("no_work_gate", False) and "on" not in timing,
        **timing,
    )
    if fault := TRIGGERS[trigger].fault(order):
        raise GasCityError(fault)
    return order


def _action(table: dict[str, Any]) -> Action:
    given = [action for action in ACTIONS if table.get(action, "").strip()]
    if not given:
        raise GasCityError("order.formula or order.exec is required")
    if given[1:]:
        raise GasCityError(f"order.{given[0]} and order.{given[1]} cannot both be set; keep one")
    for key, owner in (("pool", "formula"), ("vars", "formula"), ("env", "exec")):
        if table.get(key) and given[0] != owner:
            raise GasCityError(f"order.{key} goes only with order.{owner}")
    for key in ("env", "params") if given[0] == "exec" else ():
        for name in table.get(key, ()):
            if name in keys.RESERVED_ENV:
                raise GasCityError(f"order.{key}.{name}: the city sets this variable itself")
            if fault := keys.VARIABLE.fault(name):
                raise GasCityError(f"order.{key}: {fault}")
    return given[0]
