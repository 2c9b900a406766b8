from typing import Annotated, Any

from typer import Argument, Option

from gascity.cli import bead_fields as fields
from gascity.cli import bead_views, place, values
from gascity.cli.output import JsonFlag, command_app
from gascity.work.amend import Amendment, amend

app = command_app()
Many = list[str] | None


@app.command()
def update(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    claim: Annotated[bool, Option("--claim", help="Take it, unless someone else has.")] = False,
    status: fields.Status = None,
    reason: Annotated[str | None, Option(help="Why, with --status closed.")] = None,
    title: fields.Title = None,
    description: fields.Description = None,
    body_file: fields.BodyFile = None,
    stdin: fields.Stdin = False,
    bead_type: fields.Type = None,
    priority: fields.Priority = None,
    assignee: fields.Assignee = None,
    unassign: Annotated[bool, Option("--unassign", help="Assign it to no one.")] = False,
    notes: fields.Notes = None,
    append_notes: Annotated[str, Option(help="Add a line to the notes.")] = "",
    design: fields.Design = None,
    acceptance: fields.Acceptance = None,
    estimate: fields.Estimate = None,
    defer: fields.Defer = None,
    external_ref: fields.ExternalRef = None,
    add_label: Annotated[
        Many, Option("--add-label", "--label", "--labels", "-l", help="Add these labels.")
    ] = None,
    remove_label: Annotated[Many, Option(help="Remove these labels.")] = None,
    set_labels: Annotated[Many, Option(help="Replace all labels.")] = None,
    metadata: fields.Metadata = None,
    set_metadata: fields.SetMetadata = None,
    unset_metadata: Annotated[Many, Option(help="Remove this key; may repeat.")] = None,
    parent: fields.Parent = None,
    ephemeral: Annotated[
        bool | None, Option("--ephemeral/--persistent", help="Keep it out of exports, or not.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Change beads: all that are named, or none.

    Example: bd update mc-a1b --set-metadata gc.outcome=pass --status closed
    """
    columns: dict[str, Any] = {
        "title": title,
        "description": values.text_or_file("description", description, body_file, stdin),
        "type": None if bead_type is None else values.bead_type(bead_type),
        "status": None if status is None else values.status(status),
        "priority": None if priority is None else values.priority(priority),
        "assignee": "" if unassign else assignee,
        "notes": notes,
        "external_ref": external_ref,
        "ephemeral": ephemeral,
        "close_reason": reason,
        "labels": None if set_labels is None else values.listed(set_labels),
    }
    change = Amendment(
        claim=claim,
        fields={name: value for name, value in columns.items() if value is not None},
        extra=fields.extras(design, acceptance, estimate, defer),
        more_notes=append_notes,
        add_labels=values.listed(add_label),
        remove_labels=values.listed(remove_label),
        set_metadata=values.metadata(metadata, set_metadata),
        unset_metadata=values.listed(unset_metadata),
        parent=parent,
    )
    with place.writing() as db:
        changed = [amend(db, bead_id, change) for bead_id in dict.fromkeys(ids)]
    bead_views.print_changed(changed, "Updated", as_json)
