from typing import Annotated

from typer import Argument, Option

from gascity.city.scopes import read_scopes
from gascity.cli import bead_fields as fields
from gascity.cli import place, values
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.errors import GasCityError
from gascity.store import beads
from gascity.store.beads import Bead
from gascity.store.dependencies import WAITS_FOR, Edge
from gascity.work import filing, links

app = command_app()


@app.command()
def create(
    words: Annotated[str | None, Argument(metavar="TITLE")] = None,
    title: fields.Title = None,
    description: fields.Description = None,
    body_file: fields.BodyFile = None,
    stdin: fields.Stdin = False,
    bead_type: fields.Type = None,
    status: fields.Status = None,
    priority: fields.Priority = None,
    assignee: fields.Assignee = None,
    labels: Annotated[
        list[str] | None, Option("--labels", "--label", "-l", help="Labels, between commas.")
    ] = None,
    notes: fields.Notes = None,
    design: fields.Design = None,
    acceptance: fields.Acceptance = None,
    estimate: fields.Estimate = None,
    defer: fields.Defer = None,
    external_ref: fields.ExternalRef = None,
    metadata: fields.Metadata = None,
    set_metadata: fields.SetMetadata = None,
    parent: fields.Parent = None,
    inherit_labels: Annotated[bool, Option(help="Take the parent's labels too.")] = True,
    deps: Annotated[
        list[str] | None, Option(help="ID that blocks it, blocks:ID that it blocks, or TYPE:ID.")
    ] = None,
    waits_for: Annotated[str | None, Option(help="Wait for this bead's children.")] = None,
    waits_for_gate: Annotated[str, Option(help="all-children or any-children.")] = "all-children",
    bead_id: Annotated[str, Option("--id", help="Use this id.")] = "",
    prefix: Annotated[str, Option(help="File it in the rig that has this prefix.")] = "",
    ephemeral: Annotated[bool, Option("--ephemeral", help="Never export it.")] = False,
    wisp_type: Annotated[str, Option(help="Kept as its wisp_type, such as patrol.")] = "",
    silent: Annotated[bool, Option("--silent", help="Print only its id.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Create a bead.

    Example: bd create "Fix the login page" -t bug -p 1 -l frontend
    """
    if words and title and words != title:
        raise GasCityError("the title is given twice: as an argument and with --title")
    gate = values.choice("--waits-for-gate", waits_for_gate, ("all-children", "any-children"))
    scope = place.scope()
    if prefix:
        scopes = {each.prefix: each for each in read_scopes(place.layout())}
        scope = scopes[values.choice("--prefix", prefix.rstrip("-"), scopes)]
    bead = Bead(
        id=bead_id,
        rig=scope.rig,
        title=words or title or "",
        type=values.bead_type(bead_type or "task"),
        status=values.status(status or beads.OPEN),
        priority=values.priority(priority or "2"),
        assignee=assignee or "",
        external_ref=external_ref or "",
        ephemeral=ephemeral,
        description=values.text_or_file("description", description, body_file, stdin) or "",
        notes=notes or "",
        extra=fields.extras(design, acceptance, estimate, defer or None),
        metadata=values.metadata(metadata, set_metadata),
        labels=values.listed(labels),
        parent=parent or "",
    )
    if wisp_type:
        bead.extra["wisp_type"] = wisp_type
    with place.writing() as db:
        filing.file(db, bead, scope.prefix, inherit_labels=inherit_labels)
        edges = filing.edges_of(bead.id, values.listed(deps))
        if waits_for:
            edges.append(Edge(bead.id, waits_for, WAITS_FOR, any_child=gate == "any-children"))
        links.link(db, *edges)
        bead = beads.get(db, bead.id)
    if as_json:
        print_json(bead.as_json())
    else:
        say(bead.id if silent else f"Created {bead.id}: {bead.title}")
