"""Decides when a firing that could not start is tried again."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from gascity.city.model import City
from gascity.city.orders.catalog import stamps
from gascity.city.orders.model import Catalog
from gascity.store.orders import Firing
from gascity.work.orders.firing import is_held

PATIENCE = 300.0
"""The wait when no file seems to have changed. Each try adds to a workflow's history."""


class _Try(NamedTuple):
    catalog: Catalog
    formulas: dict[str, int]
    at: float


class Held:
    def __init__(self) -> None:
        self._tried: dict[int, _Try] = {}

    def due(self, city: City, catalog: Catalog, firings: Iterable[Firing]) -> set[int]:
        held = [firing.id for firing in firings if is_held(firing)]
        layers = {layer for rig in city.rigs.values() for layer in rig.formula_layers if held}
        now = _Try(catalog, stamps(list(layers)), time.monotonic())
        self._tried = {
            number: last
            for number in held
            if (last := self._tried.get(number))
            and last.catalog is catalog
            and last.formulas == now.formulas
            and now.at - last.at < PATIENCE
        }
        due = set(held) - self._tried.keys()
        self._tried |= dict.fromkeys(due, now)
        return due
