from typing import Annotated

from typer import Argument, Option

from gascity.cli import bead_views, place
from gascity.cli.output import JsonFlag, command_app, print_json
from gascity.errors import GasCityError
from gascity.work import removal

app = command_app()


@app.command()
def delete(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    force: Annotated[bool, Option("--force", "-f", help="Yes, for good.")] = False,
    cascade: Annotated[
        bool, Option("--cascade", help="Also their children, and all that they block.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would go.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete beads, with their comments and dependencies. The root of a run takes its steps along.

    Example: bd delete mc-a1b --force
    """
    with place.writing() as db:
        doomed = removal.plan(db, ids, cascade=cascade)
        if not (force or dry_run):
            raise GasCityError(
                f"this would delete {len(doomed)} bead(s) for good; "
                "add --force to do it, or --dry-run to list them"
            )
        if not dry_run:
            removal.delete(db, doomed)
    if as_json:
        gone = [bead.id for bead in doomed]
        print_json({"deleted": gone, "deleted_count": len(gone), "dry_run": dry_run})
    else:
        bead_views.print_changed(doomed, "Would delete" if dry_run else "Deleted", as_json)
