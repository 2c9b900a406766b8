from typing import Annotated

from typer import Argument

from gascity.cli import bead_views, place, values
from gascity.cli.output import JsonFlag, command_app, print_json, print_table, say
from gascity.store import beads
from gascity.work.amend import Amendment, amend

app = command_app("Add, remove and list labels.\n\nExample: bd label add mc-a1b urgent")
Ids = Annotated[list[str], Argument(metavar="ID...")]
Label = Annotated[str, Argument(metavar="LABEL")]


@app.command()
def add(ids: Ids, label: Label, as_json: JsonFlag = False) -> None:
    """Put a label on beads.

    Example: bd label add mc-a1b mc-c2d urgent
    """
    _change(ids, Amendment(add_labels=values.listed([label])), as_json)


@app.command()
def remove(ids: Ids, label: Label, as_json: JsonFlag = False) -> None:
    """Take a label off beads.

    Example: bd label remove mc-a1b urgent
    """
    _change(ids, Amendment(remove_labels=[label, *values.listed([label])]), as_json)


@app.command("list")
def list_labels(bead_id: Annotated[str, Argument(metavar="ID")], as_json: JsonFlag = False) -> None:
    """List a bead's labels.

    Example: bd label list mc-a1b
    """
    with place.reading() as db:
        labels = beads.get(db, bead_id).labels
    if as_json:
        print_json(labels)
    elif labels:
        say("\n".join(labels))


@app.command()
def list_all(as_json: JsonFlag = False) -> None:
    """List the labels in this rig, and how many beads have each.

    Example: bd label list-all
    """
    with place.reading() as db:
        counts = beads.label_counts(db, place.scope().rig)
    if as_json:
        print_json([{"label": label, "count": count} for label, count in counts])
    else:
        print_table(["LABEL", "BEADS"], counts)


def _change(ids: list[str], change: Amendment, as_json: bool) -> None:
    with place.writing() as db:
        changed = [amend(db, bead_id, change) for bead_id in dict.fromkeys(ids)]
    bead_views.print_changed(changed, "Updated", as_json)
