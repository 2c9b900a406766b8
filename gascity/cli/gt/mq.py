from typing import Annotated

from typer import Option

from gascity import durations
from gascity.cli import bead_views, place
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.store import keys, molecules

app = command_app("A rig's merge queue.\n\nExample: gt mq list --rig web")

EMPTY = "The merge queue is empty."


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the open merge requests, in the order of their turns.

    Example: gt mq list --rig web
    """
    rig = place.scope().rig
    with place.reading() as db:
        waiting = molecules.merge_queue(db, rig)
    if as_json:
        print_json([request.as_json() for request in waiting])
    else:
        bead_views.print_beads(waiting, EMPTY)


@app.command()
def merge(
    check: Annotated[str, Option(help="A shell command that must pass on each merged result.")],
    timeout: Annotated[str, Option(help="How long the check may take.")] = "30m",
) -> None:
    """Merge the requests one at a time. One that conflicts or fails the check is sent back.

    Example: gt mq merge --rig web --check "make test"
    """
    from gascity.work.molecules.merge_queue import Queue

    queue = Queue(place.city(), place.store(), place.scope().rig, check, durations.seconds(timeout))
    for verdict in queue.work():
        name = f"{verdict.request.id} ({verdict.request.text(keys.BRANCH)})"
        if verdict.fault:
            say(f"Sent back {name}: {verdict.fault}")
        else:
            say(f"Merged {name} as {verdict.commit[:12]}")
    say("Nothing more to merge.")
