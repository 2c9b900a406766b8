from typing import Annotated

from typer import Argument, Option

from gascity.cli import bead_views, place, values
from gascity.cli.output import JsonFlag, command_app
from gascity.work.amend import close_all

app = command_app()


@app.command()
def close(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    reason: Annotated[
        str | None, Option("--reason", "-r", "--message", "-m", "--comment", help="Why.")
    ] = None,
    reason_file: Annotated[str | None, Option(help="Read the reason from a file, or -.")] = None,
    force: Annotated[
        bool, Option("--force", "-f", help="Even if it is blocked, or another session's.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Close beads: all that are named, or none.

    Example: bd close mc-a1b --reason "Fixed in 4f2a9c"
    """
    why = values.text_or_file("reason", reason, reason_file) or ""
    with place.writing() as db:
        closed = close_all(db, ids, why, force=force)
    bead_views.print_changed(closed, "Closed", as_json)
