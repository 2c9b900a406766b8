"""Finds every problem in the orders of a pack or a city."""

from collections.abc import Iterator
from pathlib import Path

from gascity.city.layout import CITY_FILE, Layout
from gascity.city.load import compose_city
from gascity.city.model import City
from gascity.city.orders.catalog import load_catalog
from gascity.city.orders.definition import build, order_files, read_definition
from gascity.city.orders.model import Catalog, Fault
from gascity.city.orders.pools import agent_for
from gascity.city.reader import Reader
from gascity.errors import GasCityError


def lint_orders(directory: Path) -> list[tuple[Path, str, str]]:
    faults = list(_in_files(directory / "orders"))
    if (directory / CITY_FILE).exists():
        city = compose_city(Reader(Layout(directory), thorough=True))
        faults = [*problems(city, load_catalog(city))]
    return [(file, "error", message) for file, message in faults]


def problems(city: City, catalog: Catalog) -> Iterator[Fault]:
    """What is broken, and what would fail when it fired."""
    yield from catalog.faults
    for order in catalog.listed():
        if order.action != "formula":
            continue
        from gascity.formula.library import Layers  # Slow to import, and `gc status` comes here.

        key = "pool"
        try:
            if order.pool:
                agent_for(city, order)
            key = "formula"
            Layers(city.rigs[order.home].formula_layers).path(order.body)
        except GasCityError as error:
            yield order.source, f"order.{key}: {error}"


def _in_files(directory: Path) -> Iterator[Fault]:
    for definition in map(read_definition, order_files(directory)):
        yield from definition.faults
        try:
            if definition.enabled and not definition.faults:
                build(definition)
        except GasCityError as error:
            yield definition.file, str(error)
