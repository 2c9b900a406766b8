from gascity.cli import bead_views, place
from gascity.cli.bead_filters import Limit, filtered
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.store import dependencies
from gascity.store.selection import Selection

app = command_app()


@app.command()
@filtered
def blocked(chosen: Selection, limit: Limit = 0, as_json: JsonFlag = False) -> None:
    """List this rig's beads that are held up, and by what.

    Example: bd blocked --json
    """
    with place.reading() as db:
        shown: list[bead_views.Shown] = [
            bead.as_json() | {"blocked_by_count": len(by), "blocked_by": by}
            for bead in chosen.blocked().fetch(db, limit)
            for by in [dependencies.blockers(db, bead.id)]
        ]
    if as_json:
        print_json(shown)
    else:
        lines = [
            f"{bead_views.line(bead)}\n  blocked by {', '.join(bead['blocked_by']) or 'its status'}"
            for bead in shown
        ]
        say("\n".join(lines) or "No blocked beads.")
