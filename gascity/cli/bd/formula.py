from typing import Annotated

from typer import Argument, Option

from gascity.cli import molecule_views, place
from gascity.cli.output import JsonFlag, command_app, print_json, print_table
from gascity.cli.variables import VarOption, parse_variables
from gascity.formula.library import Layers

app = command_app("List and inspect formulas.\n\nExample: bd formula show mol-polecat-work")


@app.command("list")
def list_(
    sort: Annotated[str, Option("--type", help="workflow, expansion, aspect or convoy.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """List the formulas that this rig can use.

    Example: bd formula list --type workflow
    """
    layers = Layers(place.city().rigs[place.scope().rig].formula_layers)
    rows = [molecule_views.formula_row(layers, name) for name in layers.names()]
    rows = [row for row in rows if sort in ("", row["type"])]
    if as_json:
        print_json(rows)
    else:
        cells = ((r["name"], r["type"], r["steps"], r["description"][:80]) for r in rows)
        print_table(["NAME", "TYPE", "STEPS", "DESCRIPTION"], cells)


@app.command()
def show(
    name: Annotated[str, Argument(metavar="NAME")], var: VarOption = None, as_json: JsonFlag = False
) -> None:
    """Show a formula's variables and steps.

    Example: bd formula show mol-polecat-work --json
    """
    rig = place.city().rigs[place.scope().rig]
    layers = Layers(rig.formula_layers)
    molecule_views.print_formula(layers, name, parse_variables(var), rig.formula_vars, as_json)
