from typing import Annotated

from typer import Option

from gascity.cli.bead_filters import Limit, Reverse, Sort, filtered
from gascity.cli.bead_views import print_selection
from gascity.cli.output import JsonFlag, command_app
from gascity.store.selection import Selection

app = command_app()


@app.command()
@filtered
def ready(
    chosen: Selection,
    include_ephemeral: Annotated[bool, Option("--include-ephemeral", help="Wisps too.")] = False,
    limit: Limit = 100,
    sort: Sort = "priority",
    reverse: Reverse = False,
    as_json: JsonFlag = False,
) -> None:
    """List this rig's open work that nothing holds up.

    Example: bd ready --unassigned --limit 1 --json
    """
    if not include_ephemeral:
        chosen.ephemeral(False)
    print_selection(chosen.ready(), limit, sort, reverse, as_json, "No ready work.")
