from typing import Annotated

from typer import Option

from gascity.cli.bead_filters import Reverse, Sort, filtered
from gascity.cli.bead_views import print_selection
from gascity.cli.output import JsonFlag, command_app
from gascity.store.selection import INFRASTRUCTURE, Selection

app = command_app()


@app.command()
@filtered
def list_beads(
    chosen: Selection,
    everything: Annotated[bool, Option("--all", help="Closed beads too, and no limit.")] = False,
    ready: Annotated[bool, Option("--ready", help="Only those that are ready.")] = False,
    include_infra: Annotated[
        bool, Option("--include-infra", help="Sessions and messages too.")
    ] = False,
    include_gates: Annotated[bool, Option("--include-gates", help="Gates too.")] = False,
    include_templates: Annotated[
        bool, Option("--include-templates", help="Protos and their steps too.")
    ] = False,
    search: Annotated[str, Option(help="In the id, title or description.")] = "",
    limit: Annotated[
        int | None, Option("--limit", "-n", min=0, help="At most this many (50); 0 for all.")
    ] = None,
    sort: Sort = "priority",
    reverse: Reverse = False,
    as_json: JsonFlag = False,
) -> None:
    """List this rig's beads: most urgent first, then oldest first.

    Example: bd list --status open,in_progress --label backend
    """
    if ready:
        chosen.ready()
    elif not (everything or chosen.statuses):
        chosen.unclosed()
    if not (chosen.names_types or include_infra):
        chosen.not_of_type(INFRASTRUCTURE)
    if not (chosen.names_types or include_gates):
        chosen.not_of_type(["gate"])
    if not include_templates:
        chosen.without_protos()
    if search:
        chosen.containing(search, "id", "title", "description")
    if limit is None:
        limit = 0 if everything else 50
    print_selection(chosen, limit, sort, reverse, as_json, "No beads found.")
