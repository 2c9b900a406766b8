"""Finds a city's orders, and decides in which scopes each one runs."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from gascity.city.model import City, Rig
from gascity.city.orders import keys
from gascity.city.orders.definition import Definition, build, order_files, read_definition
from gascity.city.orders.hooks import hook_directory, read_hooks
from gascity.city.orders.model import Catalog, Fault, Order, scoped_name
from gascity.city.shapes import Findings
from gascity.durations import seconds
from gascity.errors import GasCityError, did_you_mean

DEFAULT_RETENTION = "168h"
DEFAULT_WISP_TTL = "24h"
EVERY_RIG = "*"


def load_catalog(city: City) -> Catalog:
    """It never raises: whatever is wrong with one order leaves the others as they are."""
    findings = Findings()
    settings = keys.SETTINGS.check(city.orders, "orders", findings)
    faults = [(city.layout.config, fault) for fault in findings.faults]
    definitions = _placed(city)
    for number, override in enumerate(settings.get("overrides", ())):
        faults += _override(city, list(definitions.values()), override, number)

    skipped = set(settings.get("skip", ()))
    cap = seconds(settings["max_timeout"]) if settings.get("max_timeout") else math.inf
    orders: dict[str, Order] = {}
    broken: dict[str, Fault] = {}
    for key, definition in sorted(definitions.items()):
        names = {definition.name, *definition.table.get("skip_aliases", ())}
        if names & skipped or not definition.enabled:
            continue
        if not definition.faults:
            try:
                orders[key] = _in_its_rig(city, build(definition, city.timezone, cap))
                continue
            except GasCityError as error:
                hint = f" (as {city.layout.config} overrides it)" if definition.overridden else ""
                definition.faults.append((definition.file, f"{error}{hint}"))
        broken[key] = definition.faults[0]
        faults += definition.faults
    for rig in city.rigs.values():
        orders |= {hook.key: hook for hook in read_hooks(rig)}
    return Catalog(
        orders=orders,
        broken=broken,
        disabled=frozenset(definitions.keys() - orders.keys() - broken.keys()),
        faults=tuple(dict.fromkeys(faults)),
        retention=seconds(settings.get("retention") or DEFAULT_RETENTION),
        wisp_ttl=seconds(settings.get("wisp_ttl") or DEFAULT_WISP_TTL),
    )


def watched_directories(city: City) -> list[Path]:
    rigs = city.rigs.values()
    found = [directory for rig in rigs for directory in _directories(city, rig)]
    return list(dict.fromkeys([*found, *map(hook_directory, rigs)]))


def stamps(directories: list[Path]) -> dict[str, int]:
    """Differs whenever a file in one of them has come, gone or changed."""
    found = {}
    for directory in directories:
        with suppress(OSError), os.scandir(directory) as entries:
            for entry in entries:
                with suppress(OSError):
                    found[entry.path] = entry.stat().st_ctime_ns
    return found


def changed_at(*files: Path) -> float:
    """When the last of these was put in place or edited."""
    changed = [0.0]
    for path in files:
        with suppress(OSError):
            if path.is_file():
                changed += [path.stat().st_ctime, path.lstat().st_ctime]
    return max(changed)


def _directories(city: City, rig: Rig) -> list[Path]:
    """Where the orders of one scope come from, lowest priority first."""
    packs = [pack.directory for pack in rig.packs if not rig.name or pack.imported_by == "rig"]
    if rig.name:  # Orders also lie beside a rig's `formulas_dir`.
        shared = city.rigs[""].formula_layers
        known = {pack.directory for pack in rig.packs}
        packs += [f.parent for f in rig.formula_layers if f not in shared and f.parent not in known]
    return [pack / "orders" for pack in dict.fromkeys(packs)]


def _placed(city: City) -> dict[str, Definition]:
    read = cache(read_definition)
    of_rigs: dict[str, Definition] = {}
    of_city: dict[str, Definition] = {}
    for rig in city.rigs.values():
        for directory in _directories(city, rig):
            for definition in map(read, order_files(directory)):
                for scope in _scopes(city, rig, definition):
                    home, faults = scope or rig.name, list(definition.faults)
                    instance = replace(definition, rig=scope, home=home, faults=faults)
                    layer = of_rigs if rig.name else of_city
                    layer[scoped_name(definition.name, scope)] = instance
    return of_rigs | of_city


def _scopes(city: City, rig: Rig, definition: Definition) -> list[str]:
    scope = definition.table.get("scope")
    if rig.name or scope != "rig":
        return ["" if scope == "city" else rig.name]
    # A pack's reaches the rigs that import it. The city's own reaches them all.
    own = definition.file.parent.parent == city.layout.root
    return [name for name in city.rigs if name and own]


def _in_its_rig(city: City, order: Order) -> Order:
    rig = city.rigs[order.rig]
    idle = (rig.suspended or bool(rig.problem)) and order.action != "builtin"
    return replace(order, suspended=idle)


def _override(
    city: City, definitions: list[Definition], raw: dict[str, Any], number: int
) -> Iterator[Fault]:
    file, key, findings = city.layout.config, f"orders.overrides[{number}]", Findings()
    table = keys.OVERRIDE.check(raw, key, findings)
    faults = [(file, fault) for fault in findings.faults]
    yield from faults
    if table is None:
        return
    name, rig = table.pop("name"), table.pop("rig", "")
    named = [definition for definition in definitions if definition.name == name]
    chosen = [definition for definition in named if rig in (definition.rig, EVERY_RIG)]
    for definition in chosen:
        definition.overlay(table)
        definition.faults += faults
        definition.overridden = True
    if not named:
        hint = did_you_mean(name, (definition.name for definition in definitions))
        yield file, f'{key}.name: there is no order "{name}"{hint}'
    elif not chosen:
        choices = ", ".join(f'"{scope}"' for scope in (*(d.rig for d in named), EVERY_RIG))
        yield file, f'{key}.rig: for order "{name}" it must be one of {choices}'
