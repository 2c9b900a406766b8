"""The flags that narrow `bd list`, `ready`, `blocked` and `search`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from gascity.cli import place, values
from gascity.store.beads import CLOSED, STATUSES, require, require_status
from gascity.store.selection import Selection

Many = list[str] | None
Text = str | None

Limit = Annotated[int, Option("--limit", "-n", min=0, help="At most this many; 0 for all.")]
Sort = Annotated[
    str, Option(help="priority, oldest, created, updated, closed, status, id, title, type, ...")
]
Reverse = Annotated[bool, Option("--reverse", "-r", help="Turn the order round.")]


def _selection(
    status: Annotated[Many, Option("--status", "-s", "--state", help="Any of these.")] = None,
    types: Annotated[Many, Option("--type", "-t", help="Any of these types.")] = None,
    exclude_type: Annotated[Many, Option(help="None of these types.")] = None,
    assignee: Annotated[Text, Option("--assignee", "-a", help="Assigned to this name.")] = None,
    unassigned: Annotated[
        bool, Option("--unassigned", "-u", "--no-assignee", help="Assigned to no one.")
    ] = False,
    priority: Annotated[Text, Option("--priority", "-p", help="0 to 4.")] = None,
    priority_min: Annotated[str, Option(help="This number or a larger one.")] = "0",
    priority_max: Annotated[str, Option(help="This number or a smaller one.")] = "4",
    label: Annotated[Many, Option("--label", "-l", help="All of these labels.")] = None,
    label_any: Annotated[Many, Option(help="Any of these labels.")] = None,
    exclude_label: Annotated[Many, Option(help="None of these labels.")] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="No label at all.")] = False,
    metadata_field: Annotated[Many, Option(help="KEY=VALUE; may repeat.")] = None,
    has_metadata_key: Annotated[Many, Option(help="Has this key.")] = None,
    parent: Annotated[Text, Option(help="Children of this bead.")] = None,
    no_parent: Annotated[bool, Option("--no-parent", help="Children of no bead.")] = False,
    ids: Annotated[Many, Option("--id", help="Any of these ids.")] = None,
    title: Annotated[Text, Option("--title-contains", "--title", help="In the title.")] = None,
    desc_contains: Annotated[Text, Option(help="In the description.")] = None,
    notes_contains: Annotated[Text, Option(help="In the notes.")] = None,
    created_after: Annotated[Text, Option(help="A date, a time, or an age like 24h.")] = None,
    created_before: Annotated[Text, Option(help="Like --created-after.")] = None,
    updated_after: Annotated[Text, Option(help="Like --created-after.")] = None,
    updated_before: Annotated[Text, Option(help="Like --created-after.")] = None,
    closed_after: Annotated[Text, Option(help="Like --created-after.")] = None,
    closed_before: Annotated[Text, Option(help="Like --created-after.")] = None,
) -> Selection:
    chosen = Selection(place.scope().rig)
    if "all" in (statuses := values.listed(status)):
        chosen.of_any_status()
    elif statuses:
        chosen.with_status(statuses := [values.status(name) for name in statuses])
        for name in set(statuses).difference(STATUSES):
            with place.reading() as db:
                require_status(db, name)
    elif closed_after or closed_before:
        chosen.with_status([CLOSED])
    if (wanted := [values.bead_type(name) for name in values.listed(types)]) == ["wisp"]:
        chosen.ephemeral(True)
    elif wanted:
        chosen.of_type(wanted)
    if exclude_type:
        chosen.not_of_type([values.bead_type(name) for name in values.listed(exclude_type)])
    if ids:
        chosen.among(values.listed(ids))
    if assignee is not None:
        chosen.assigned_to(assignee)
    if unassigned:
        chosen.assigned_to("")
    if priority is not None:
        priority_min = priority_max = priority
    if (priority_min, priority_max) != ("0", "4"):
        chosen.with_priority(values.priority(priority_min), values.priority(priority_max))
    for name in values.listed(label):
        chosen.with_any_label([name])
    if labels := values.listed(label_any):
        chosen.with_any_label(labels)
    if labels := values.listed(exclude_label):
        chosen.without_labels(labels)
    if no_labels:
        chosen.without_labels()
    for field in metadata_field or ():
        chosen.with_metadata(*values.pair("--metadata-field", field))
    for key in has_metadata_key or ():
        chosen.with_key(key)
    if parent:
        with place.reading() as db:
            require(db, parent)
        chosen.child_of(parent)
    if no_parent:
        chosen.parentless()
    for column, text in ("title", title), ("description", desc_contains), ("notes", notes_contains):
        if text:
            chosen.containing(text, column)
    for event, after, before in (
        ("created", created_after, created_before),
        ("updated", updated_after, updated_before),
        ("closed", closed_after, closed_before),
    ):
        chosen.timed(
            f"{event}_at",
            values.moment(f"--{event}-after", after),
            values.moment(f"--{event}-before", before),
        )
    return chosen


def filtered(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these flags, and their `Selection` as its first argument."""
    shared = inspect.signature(_selection).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def run(**given: Any) -> None:
        command(_selection(**{name: given.pop(name) for name in shared}), **given)

    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
