"""The city and rig that a command acts in: `--city` and `--rig`, wherever they stand."""

from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gascity.city.layout import Layout, find_city
from gascity.city.scopes import Scope, current_scope, read_scopes
from gascity.store.database import Db, Store
from gascity.work.access import acting, open_store

if TYPE_CHECKING:
    from gascity.city.model import City

_given: dict[str, str] = {}


def _remember(param: typer.CallbackParam, value: str | None) -> None:
    if value is not None:
        _given[param.name or ""] = value


@cache
def options() -> list[Any]:
    app = typer.Typer(add_completion=False)

    @app.command()
    def _(
        city: Annotated[
            str | None,
            typer.Option(metavar="DIR", callback=_remember, help="The city's directory."),
        ] = None,
        rig: Annotated[
            str | None, typer.Option(metavar="NAME", callback=_remember, help="Act in this rig.")
        ] = None,
    ) -> None: ...

    parameters = typer.main.get_command(app).params
    for parameter in parameters:
        parameter.expose_value = False
    return parameters


@cache
def layout() -> Layout:
    return find_city(Path(_given["city"]) if "city" in _given else None)


def rig_flag() -> str | None:
    return _given.get("rig")


def scope() -> Scope:
    return current_scope(read_scopes(layout()), rig_flag())


def store() -> Store:
    return open_store(layout())


def reading() -> AbstractContextManager[Db]:
    return store().read()


def writing() -> AbstractContextManager[Db]:
    return acting(store())


def city() -> "City":
    """The whole configuration, which costs more to load than a short command can afford."""
    from gascity.city.load import load_city

    return load_city(layout())
