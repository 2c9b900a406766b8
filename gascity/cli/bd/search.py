from typing import Annotated

from typer import Argument, Option

from gascity.cli.bead_filters import Limit, Reverse, Sort, filtered
from gascity.cli.bead_views import print_selection
from gascity.cli.output import JsonFlag, command_app
from gascity.errors import GasCityError
from gascity.store.selection import INFRASTRUCTURE, Selection

app = command_app()


@app.command()
@filtered
def search(
    chosen: Selection,
    words: Annotated[list[str] | None, Argument(metavar="TEXT")] = None,
    query: Annotated[str, Option(help="The same as TEXT.")] = "",
    limit: Limit = 50,
    sort: Sort = "priority",
    reverse: Reverse = False,
    as_json: JsonFlag = False,
) -> None:
    """Find text in the ids, titles and descriptions of this rig's beads.

    Closed beads are searched with --status closed or --status all.

    Example: bd search "login page" --status all
    """
    if not (text := " ".join([*(words or ()), query] if query else words or ())):
        raise GasCityError('say what to search for, as in `bd search "login page"`')
    if not chosen.statuses:
        chosen.unclosed()
    if not chosen.names_types:
        chosen.not_of_type(INFRASTRUCTURE)
    chosen.containing(text, "id", "title", "description")
    print_selection(chosen, limit, sort, reverse, as_json, "No beads found.")
