from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

from gascity.cli import place
from gascity.cli.cook import cook
from gascity.cli.output import JsonFlag, command_app, print_result, say
from gascity.cli.variables import VarOption, parse_variables
from gascity.errors import GasCityError
from gascity.formula.library import BUILTIN_FORMULAS, Layers

app = command_app("List, inspect and cook formulas.\n\nExample: gc formula show pancakes")

SearchPaths = Annotated[
    list[Path] | None,
    typer.Option(
        "--search-path",
        metavar="DIR",
        help="Look here and not in a city. Repeats; the last directory wins.",
    ),
]


class _Shelf(NamedTuple):
    layers: Layers
    rig_values: dict[str, str]
    where: dict[str, Any]
    """The fields that say, in JSON, where formulas were looked for."""


@app.command("list")
def list_(search_paths: SearchPaths = None, as_json: JsonFlag = False) -> None:
    """List the formulas that this city or rig can use.

    Example: gc formula list --rig web
    """
    layers, _, where = _shelf(search_paths)
    names = layers.names()
    if as_json:
        rows = [{"name": name, "source": str(layers.path(name))} for name in names]
        print_result(**where, formulas=rows, summary={"count": len(rows)})
    else:
        say("\n".join(names) or "No formulas found.")


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    var: VarOption = None,
    search_paths: SearchPaths = None,
    graph: Annotated[
        Literal["mermaid", "dot"] | None, typer.Option(help="Print its graph in this language.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compile a formula and print its steps.

    Example: gc formula show greeting --var name=Alice

    Example: gc formula show pancakes --graph dot | dot -Tsvg > pancakes.svg
    """
    from gascity.cli.formula_view import recipe_graph, recipe_json, recipe_lines
    from gascity.formula.compiler import compile_formula

    if graph and as_json:
        raise GasCityError("use only one of --graph and --json")
    given = parse_variables(var)
    layers, rig_values, where = _shelf(search_paths)
    recipe = compile_formula(layers, name, rig_values | given)
    if given.keys() - recipe.variables.keys():
        from gascity.formula.binding import refuse_misspelt

        refuse_misspelt(recipe, given)
    if as_json:
        print_result(**where, **recipe_json(recipe, given, rig_values))
    elif graph:
        say("\n".join(recipe_graph(recipe, given, rig_values, graph)))
    else:
        say("\n".join(recipe_lines(recipe, given, rig_values)))


app.command()(cook)


def _shelf(search_paths: list[Path] | None) -> _Shelf:
    if search_paths:
        for directory in search_paths:
            if not directory.is_dir():
                raise GasCityError(f"--search-path {directory}: no such directory")
        layers = Layers([BUILTIN_FORMULAS, *search_paths])
        return _Shelf(layers, {}, {"search_paths": list(map(str, layers.directories))})

    layout, rig = place.layout(), place.city().rigs[place.scope().rig]
    where = {"city_path": str(layout.root), "search_paths": list(map(str, rig.formula_layers))}
    return _Shelf(Layers(rig.formula_layers), rig.formula_vars, where)
