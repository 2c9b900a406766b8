from typing import Annotated

from typer import Argument

from gascity.cli import bead_views, place
from gascity.cli.bd.comment import comment
from gascity.cli.implied import app_with_default
from gascity.cli.output import JsonFlag, print_json, say
from gascity.store import beads, comments

app = app_with_default(
    "List a bead's comments, or add one.\n\nExample: bd comments mc-a1b", lambda _: "list"
)
app.command("add")(comment)


@app.command("list")
def list_comments(
    bead_id: Annotated[str, Argument(metavar="ID")], as_json: JsonFlag = False
) -> None:
    """List a bead's comments, oldest first. The word `list` may be left out.

    Example: bd comments mc-a1b --json
    """
    with place.reading() as db:
        beads.require(db, bead_id)
        found = comments.on(db, bead_id)
    if as_json:
        print_json(found)
    else:
        say("\n".join(map(bead_views.comment_text, found)) or f"No comments on {bead_id}.")
