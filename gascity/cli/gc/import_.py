from typing import Annotated

import typer

from gascity.city import changes
from gascity.city.explain import masked
from gascity.city.imports import FoundImport, list_imports
from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say

app = command_app("Use packs from a path or from git.\n\nExample: gc import add ../packs/review")


@app.command()
def add(
    source: Annotated[str, typer.Argument(help="A path, or GIT_URL//SUBDIRECTORY.")],
    name: Annotated[str, typer.Option(help="The binding, if not the directory's name.")] = "",
    version: Annotated[str, typer.Option(help="^1.2, a tag, a branch or sha:COMMIT.")] = "",
) -> None:
    """Import a pack into the city, or with --rig into one rig, and install it.

    Example: gc import add https://example.com/packs.git//review --version ^1.2
    """
    rig = place.rig_flag() or ""
    binding = changes.add_import(place.layout(), source, binding=name, version=version, rig=rig)
    say(f'Added import "{binding}" from {masked("", source)}')


@app.command()
def install(
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Move each pin to the newest version allowed.")
    ] = False,
) -> None:
    """Fetch the commits that packs.lock pins, and pin imports that are new.

    Example: gc import install
    """
    changes.install(place.layout(), upgrade=upgrade)
    sources = {found.entry.source for found in list_imports(place.layout()) if found.pin}
    say(f"Installed {len(sources)} remote import(s)")


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the imports, their own imports included.

    Example: gc import list
    """
    imports = [_described(found) for found in list_imports(place.layout())]
    if as_json:
        print_result(imports=imports)
        return
    columns = ("name", "importer", "source", "version", "locked", "status")
    rows = ([entry[column] or "-" for column in columns] for entry in imports)
    print_table([column.upper() for column in columns], rows)


def _described(found: FoundImport) -> dict[str, str]:
    return {
        "name": found.entry.binding,
        "importer": found.importer,
        "source": masked("", found.entry.source),
        "version": found.entry.version,
        "locked": found.pin.version if found.pin else "",
        "commit": found.pin.commit if found.pin else "",
        "status": found.status,
        "path": str(found.directory or ""),
    }
