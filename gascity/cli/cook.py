"""`gc formula cook`."""

from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import JsonFlag, print_result, say
from gascity.cli.variables import VarOption, parse_variables


def cook(
    name: Annotated[str, typer.Argument(help="The formula.")],
    var: VarOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a formula's beads without routing them. Sling the root to start the run.

    Example: gc formula cook greeting --var name=Alice
    """
    from gascity.store import beads
    from gascity.store.runs import Run
    from gascity.work import cook as kitchen
    from gascity.work.publish import publish

    city, scope = place.city(), place.scope()
    dish = kitchen.prepare(city, scope.rig, name, parse_variables(var))
    with place.writing() as db:
        publish(db, city)
        cooked = kitchen.cook(db, dish, Run(id=beads.new_ids(db, scope.prefix)[0], rig=scope.rig))
    root, ids = cooked.run.id, dict(sorted(cooked.ids.items()))
    if as_json:
        print_result(formula=name, root_id=root, created=len(ids), id_mapping=ids)
    else:
        mapping = (f"{step} -> {bead}" for step, bead in ids.items())
        say("\n".join([f"Root: {root}", f"Created: {len(ids)}", *mapping]))
