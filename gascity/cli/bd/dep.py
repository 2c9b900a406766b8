from typing import Annotated

from typer import Argument, Option

from gascity.cli import bead_views, place, values
from gascity.cli.bead_views import Shown
from gascity.cli.implied import app_with_default
from gascity.cli.output import JsonFlag, print_json, say
from gascity.errors import GasCityError
from gascity.store import beads, dependencies
from gascity.store.database import Db
from gascity.store.dependencies import BLOCKS, Edge
from gascity.work import links

app = app_with_default(
    "Add, remove and show dependencies.\n\nExample: bd dep add mc-ship mc-test",
    lambda args: "add" if any(a.partition("=")[0] in ("--blocks", "-b") for a in args) else None,
)
Direction = Annotated[str, Option(help="down: what it depends on; up: what depends on it.")]


@app.command()
def add(
    bead: Annotated[str, Argument(metavar="ID")],
    target: Annotated[str | None, Argument(metavar="DEPENDS_ON")] = None,
    edge_type: Annotated[
        str, Option("--type", "-t", help=", ".join(dependencies.TYPES) + ".")
    ] = BLOCKS,
    depends_on: Annotated[
        str | None, Option("--depends-on", "--blocked-by", help="The same as DEPENDS_ON.")
    ] = None,
    blocks: Annotated[
        str | None, Option("--blocks", "-b", help="The other way round: this bead depends on ID.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a bead depend on another.

    Example: bd dep add mc-ship mc-test
    """
    others = [other for other in (target, depends_on, blocks) if other]
    if len(others) != 1:
        raise GasCityError(f"name one other bead, as in `bd dep add {bead} OTHER`")
    edge = Edge(blocks, bead, edge_type) if blocks else Edge(bead, others[0], edge_type)
    with place.writing() as db:
        links.link(db, edge)
    _report("added", edge, as_json)


@app.command("rm", hidden=True)
@app.command()
def remove(
    bead: Annotated[str, Argument(metavar="ID")],
    target: Annotated[str, Argument(metavar="DEPENDS_ON")],
    as_json: JsonFlag = False,
) -> None:
    """Remove a dependency.

    Example: bd dep remove mc-ship mc-test
    """
    with place.writing() as db:
        edge = links.unlink(db, bead, target)
    _report("removed", edge, as_json)


@app.command("list")
def list_dependencies(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    direction: Direction = "down",
    edge_type: Annotated[str | None, Option("--type", "-t", help="Only this type.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List what beads depend on, or what depends on them.

    Example: bd dep list mc-test --direction up
    """
    up = values.choice("--direction", direction, ("down", "up")) == "up"
    with place.reading() as db:
        shown = [
            other
            for bead_id in ids
            for other in bead_views.neighbours(db, beads.get(db, bead_id).id, dependents=up)
            if edge_type in (None, other["dependency_type"])
        ]
    if edge_type and not shown:
        values.choice("--type", edge_type, dependencies.TYPES)
    if as_json:
        print_json(shown)
    else:
        lines = [f"{bead_views.line(other)} ({other['dependency_type']})" for other in shown]
        say("\n".join(lines) or ("No dependents." if up else "No dependencies."))


@app.command()
def tree(
    bead: Annotated[str, Argument(metavar="ID")],
    direction: Direction = "down",
    reverse: Annotated[bool, Option("--reverse", help="The same as --direction up.")] = False,
    max_depth: Annotated[int, Option("--max-depth", "-d", min=1, help="How far to go.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """Show all that a bead depends on, each bead once.

    Example: bd dep tree mc-ship
    """
    up = values.choice("--direction", direction, ("down", "up")) == "up" or reverse
    with place.reading() as db:
        nodes = _walk(db, bead, up, max_depth)
    if as_json:
        print_json(nodes)
        return
    for node in nodes:
        edge = f" ({node['edge_from_parent']})" if node["depth"] else ""
        say("  " * node["depth"] + bead_views.line(node) + edge + " ..." * node["truncated"])


def _walk(db: Db, root: str, up: bool, max_depth: int) -> list[Shown]:
    nodes: dict[str, Shown] = {}
    pending: list[Shown] = [beads.get(db, root).as_json() | {"depth": 0, "parent_id": ""}]
    while pending:
        node = pending.pop()
        if nodes.setdefault(node["id"], node) is not node:
            continue
        further = bead_views.neighbours(db, node["id"], dependents=up)
        node["truncated"] = bool(further) and node["depth"] == max_depth
        for other in () if node["truncated"] else reversed(further):
            other["edge_from_parent"] = other.pop("dependency_type")
            pending.append(other | {"depth": node["depth"] + 1, "parent_id": node["id"]})
    return list(nodes.values())


def _report(status: str, edge: Edge, as_json: bool) -> None:
    if as_json:
        print_json({"status": status, **Edge(edge.bead, edge.target, edge.type).as_json()})
    else:
        say(f"{status.title()} dependency: {edge.bead} depends on {edge.target} ({edge.type})")
