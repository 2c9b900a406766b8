from typing import Annotated

from typer import Argument, Option

from gascity.cli import bead_views, place
from gascity.cli.output import JsonFlag, command_app
from gascity.work import amend

app = command_app()


@app.command()
def reopen(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    reason: Annotated[str, Option("--reason", "-r", help="Why; kept as a comment.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Open closed beads again.

    Example: bd reopen mc-a1b --reason "It came back"
    """
    with place.writing() as db:
        opened = [amend.reopen(db, bead_id, reason) for bead_id in dict.fromkeys(ids)]
    bead_views.print_changed(opened, "Reopened", as_json)
