from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_result, say
from gascity.orchestrator import control
from gascity.work.why import explain

app = command_app()


@app.command()
def why(bead: Annotated[str, typer.Argument(metavar="ID")], as_json: JsonFlag = False) -> None:
    """Say why a bead is not running, and what would unblock it.

    Example: gc why mc-265
    """
    with place.reading() as db:
        lines = explain(db, bead, running=control.running(place.layout()))
    if as_json:
        print_result(id=bead, reasons=lines)
    else:
        say("\n".join(lines))
