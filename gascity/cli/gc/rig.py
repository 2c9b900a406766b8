from pathlib import Path
from typing import Annotated

import typer

from gascity.city.load import load_city
from gascity.city.model import City, Rig
from gascity.city.scopes import current_scope, read_scopes
from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_result, say
from gascity.errors import GasCityError

app = command_app("Register the projects that agents work in.\n\nExample: gc rig add ~/my-project")

OptionalName = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help="The current rig, if left out.")
]


@app.command()
def add(
    path: Annotated[Path, typer.Argument(help="Its directory, which is created if need be.")],
    name: Annotated[str, typer.Option(help="If not the directory's.")] = "",
    prefix: Annotated[str, typer.Option(help="Of its bead ids, if not from its name.")] = "",
    default_branch: Annotated[str, typer.Option(metavar="BRANCH", help="Its mainline.")] = "",
    include: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="A pack to import. Repeatable.")
    ] = None,
    start_suspended: Annotated[
        bool, typer.Option("--start-suspended", help="Add it suspended.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add a project as a rig. Nothing is written into its directory.

    Example: gc rig add ~/my-project --prefix web
    """
    from gascity.city.changes import add_rig

    rig = add_rig(
        place.layout(),
        path,
        name=name,
        prefix=prefix,
        default_branch=default_branch,
        sources=include or (),
        suspended=start_suspended,
    )
    if as_json:
        print_result(rig=rig.name, path=str(rig.path), prefix=rig.prefix, suspended=rig.suspended)
    else:
        say(f"Adding rig '{rig.name}'...\n  Prefix: {rig.prefix}\nRig added.")


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the city and its rigs.

    Example: gc rig list --json
    """
    city = load_city(place.layout())
    if as_json:
        rigs = [_described(city, rig) for rig in city.rigs.values()]
        print_result(city_path=str(city.layout.root), city_name=city.name, rigs=rigs)
        return
    say(f"Rigs in {city.layout.root}:")
    for rig in city.rigs.values():
        title = rig.name or f"{city.name} (HQ)"
        say(f"\n  {title}{' (suspended)' if rig.suspended else ''}:")
        if rig.name:
            say(f"    Path:   {rig.problem or rig.path}")
        say(f"    Prefix: {rig.prefix}")


def _described(city: City, rig: Rig) -> dict[str, object]:
    return {
        "name": rig.name or city.name,
        "path": "" if rig.problem else str(rig.path),
        "prefix": rig.prefix,
        "hq": not rig.name,
        "suspended": rig.suspended,
        "default_branch": rig.default_branch,
    }


@app.command()
def remove(name: str, as_json: JsonFlag = False) -> None:
    """Take a rig out of the city. Its directory and its beads are kept.

    Example: gc rig remove my-project
    """
    from gascity.city.changes import remove_rig

    path = remove_rig(place.layout(), name)
    if as_json:
        print_result(rig=name, path=str(path))
    else:
        say(f"Removed rig '{name}'; its directory and its beads are kept")


@app.command()
def suspend(name: OptionalName = None, as_json: JsonFlag = False) -> None:
    """Start no more sessions in a rig.

    Example: gc rig suspend my-project
    """
    _set_suspended(name, True, as_json)


@app.command()
def resume(name: OptionalName = None, as_json: JsonFlag = False) -> None:
    """Let a suspended rig work again.

    Example: gc rig resume my-project
    """
    _set_suspended(name, False, as_json)


def _set_suspended(name: str | None, suspended: bool, as_json: bool) -> None:
    from gascity.city.changes import suspend_rig

    name = name or current_scope(read_scopes(place.layout()), place.rig_flag()).rig
    if not name:
        raise GasCityError("name a rig, or run this in one; `gc rig list` shows them")
    suspend_rig(place.layout(), name, suspended)
    if as_json:
        print_result(rig=name, suspended=suspended)
    else:
        say(f"{'Suspended' if suspended else 'Resumed'} rig '{name}'")
