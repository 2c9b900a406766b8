from typing import Annotated

import typer

from gascity.cli import addressing, place, values
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say
from gascity.errors import NotFoundError
from gascity.store import events
from gascity.store.waits import WAITS, Wait
from gascity.work import waiting

app = command_app("What sessions are waiting for.\n\nExample: gc wait list")


@app.command("list")
def list_(
    session: Annotated[str, typer.Option(metavar="NAME", help="Only this session's.")] = "",
    state: Annotated[str, typer.Option(help="pending, ready, canceled or all.")] = "pending",
    as_json: JsonFlag = False,
) -> None:
    """List the waits that `gc session wait` has registered.

    Example: gc wait list --session mayor
    """
    values.choice("--state", state, ("pending", "ready", "canceled", "all"))
    with place.reading() as db:
        name = session and addressing.session(db, session).name
        where = "WHERE ? IN ('', name) AND ? IN ('all', state) ORDER BY created_at"
        found = WAITS.select(db, where, name, state)
    if as_json:
        print_result(city_path=str(place.layout().root), waits=list(map(_described, found)))
    elif not found:
        say("No waits.")
    else:
        print_table(
            ["WAIT", "SESSION", "STATE", "BEADS", "NOTE"],
            ([w.id, w.name, w.state, waiting.awaited(w), w.note] for w in found),
        )


@app.command()
def cancel(wait_id: Annotated[str, typer.Argument(metavar="WAIT")]) -> None:
    """Give up a wait. The step that waited with it is offered again.

    Example: gc wait cancel wait-3
    """
    with place.writing() as db:
        wait = WAITS.find(db, wait_id)
        if wait is None:
            raise NotFoundError(f'no wait "{wait_id}"; see `gc wait list`')
        waiting.cancel(db, wait)
    say(f"{wait.id} is {wait.state}")


def _described(wait: Wait) -> dict[str, object]:
    return {
        "id": wait.id,
        "session_id": wait.session,
        "session_name": wait.name,
        "kind": "deps",
        "state": wait.state,
        "dep_ids": wait.beads,
        "dep_mode": "any" if wait.any_one else "all",
        "note": wait.note,
        "created_at": events.timestamp(wait.created_at),
    }
