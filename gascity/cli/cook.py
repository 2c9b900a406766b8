"""`gc formula cook`."""

from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import JsonFlag, print_result, say
from gascity.cli.variables import VarOption, parse_variables


def cook(
    name: Annotated[str, typer.Argument(help="The formula.")],
    var: VarOption = None,
    attach: Annotated[
        str | None,
        typer.Option(
            metavar="BEAD", help="Cook it on this bead or convoy, which then waits for it."
        ),
    ] = None,
    title: Annotated[str, typer.Option("--title", "-t", help="The title of the root.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Make a formula's beads without routing them. Sling the root to start the run.

    Example: gc formula cook greeting --var name=Alice
    """
    from gascity.store import beads
    from gascity.store.runs import Run
    from gascity.work import cook as kitchen
    from gascity.work import targets
    from gascity.work.publish import publish

    city, scope, values = place.city(), place.scope(), parse_variables(var)
    dish = kitchen.prepare(city, scope.rig, name, values) if attach is None else None
    with place.writing() as db:
        publish(db, city)
        run = Run(id=beads.new_ids(db, scope.prefix)[0], rig=scope.rig)
        if dish:
            cooked = kitchen.cook(db, dish.titled(title), run)
        else:
            method = targets.Method(name, values, title)
            cooked = targets.attach(db, city, beads.get(db, attach or ""), method, run)
    root, ids = run.id, dict(sorted(cooked.ids.items()))
    counts = [f"Root: {root}", f"Created: {len(ids)}"]
    if as_json:
        attached = {"attach_bead_id": attach, "workflow_root_id": root} if attach else {}
        mode = "attach" if attach else "cook"
        print_result(
            formula=name, mode=mode, **attached, root_id=root, created=len(ids), id_mapping=ids
        )
    elif attach:
        say("\n".join([f"Attached: {attach} -> {root} (root: {root})", *counts]))
    else:
        say("\n".join([*counts, *(f"{step} -> {bead}" for step, bead in ids.items())]))
