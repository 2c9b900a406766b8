from typing import Annotated

from typer import Argument

from gascity.cli import bead_views, place
from gascity.cli.output import JsonFlag, command_app
from gascity.work import amend

app = command_app()


@app.command()
def heartbeat(bead_id: Annotated[str, Argument(metavar="ID")], as_json: JsonFlag = False) -> None:
    """Show that work on a bead goes on, by setting its gc.last_heartbeat_at to now.

    Example: bd heartbeat mc-a1b
    """
    with place.writing() as db:
        bead = amend.beat(db, bead_id)
    bead_views.print_changed([bead], "Updated", as_json)
