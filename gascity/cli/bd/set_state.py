from typing import Annotated

from typer import Argument, Option

from gascity.cli import bead_views, place, values
from gascity.cli.output import JsonFlag, command_app
from gascity.work import amend

app = command_app()


@app.command()
def set_state(
    bead_id: Annotated[str, Argument(metavar="ID")],
    state: Annotated[str, Argument(metavar="NAME=VALUE")],
    reason: Annotated[str, Option(help="Why; kept as a comment.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Label a bead NAME:VALUE, in place of any other value of NAME.

    Example: bd set-state mc-a1b hold=mayor --reason "Needs a decision"
    """
    dimension, value = values.pair("set-state", state)
    with place.writing() as db:
        bead = amend.set_state(db, bead_id, dimension, value, reason)
    bead_views.print_changed([bead], "Updated", as_json)
