from typing import Annotated

from typer import Argument, Option

from gascity.cli import bead_views, place
from gascity.cli.bead_views import Shown
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.store import beads
from gascity.store.bell import Listener

app = command_app()


@app.command()
def show(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    short: Annotated[bool, Option("--short", help="One line for each bead.")] = False,
    watch: Annotated[
        bool, Option("--watch", "-w", help="Print again at each change, until interrupted.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show beads, of any rig, with their dependencies and comments.

    Example: bd show mc-a1b --json
    """
    if not watch:
        _print(_read(ids), short, as_json)
        return
    with Listener(place.store().directory) as listener:
        last = None
        while True:
            if (shown := _read(ids)) != last:
                _print(last := shown, short, as_json)
                say()
            listener.wait()


def _read(ids: list[str]) -> list[Shown]:
    with place.reading() as db:
        return [bead_views.in_full(db, beads.get(db, bead_id)) for bead_id in ids]


def _print(shown: list[Shown], short: bool, as_json: bool) -> None:
    if as_json:
        print_json(shown)
    elif short:
        say("\n".join(map(bead_views.line, shown)))
    else:
        say("\n\n".join(map(bead_views.page, shown)))
