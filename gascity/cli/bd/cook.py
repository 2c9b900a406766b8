from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gascity.cli import molecule_views, place, rehearsal, values
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.cli.rehearsal import DryRun
from gascity.cli.variables import VarOption, parse_variables
from gascity.errors import GasCityError
from gascity.formula import closure
from gascity.formula.library import Layers, formula_name
from gascity.work import cook as kitchen
from gascity.work.molecules import protos
from gascity.work.molecules.protos import Part

app = command_app()


@app.command()
def cook(
    formula: Annotated[str, Argument(help="Its name, or its file.")],
    var: VarOption = None,
    mode: Annotated[str, Option(help="compile keeps placeholders; runtime fills them.")] = "",
    persist: Annotated[bool, Option("--persist", help="Freeze it as a proto.")] = False,
    force: Annotated[bool, Option("--force", help="Replace a proto of that name.")] = False,
    prefix: Annotated[str, Option(help="Put this before the proto's name.")] = "",
    search_path: Annotated[list[Path] | None, Option(help="Also look here; repeats.")] = None,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Print a formula as JSON, with all that it extends and expands, or freeze it as a proto.

    Example: bd cook mol-polecat-work --persist
    """
    city, given = place.city(), parse_variables(var)
    rig = city.rigs[place.scope().rig]
    filling = values.choice("--mode", mode or "compile", ("compile", "runtime")) == "runtime"
    directories = [*rig.formula_layers, *(search_path or ())]
    if (file := Path(formula)).suffix and (name := formula_name(file.name)) and file.is_file():
        directories, formula = [*directories, file.parent], name
    layers = Layers(directories)
    if not persist:
        if force or prefix:
            raise GasCityError("--force and --prefix are for a proto; add --persist")
        if filling or (given and not mode):
            recipe = kitchen.prepare(city, rig.name, formula, given, library=layers).recipe
            print_json(molecule_views.formula_json(recipe))
        else:
            molecule_views.print_formula(layers, formula, given, rig.formula_vars, as_json=True)
        return
    if given or filling:
        raise GasCityError("a proto keeps its placeholders; give --var when you pour it")
    part = Part(formula, closure.freeze(layers, formula))
    with rehearsal.writing(dry_run) as db:
        created = protos.freeze(db, city, rig.name, prefix + formula, [part], force=force)
    if as_json:
        variables = sorted(part.outline(city, rig.name).variables)
        made = {"proto_id": prefix + formula, "formula": formula, "created": created}
        print_json(made | {"variables": variables})
    else:
        say(f"{'Would freeze' if dry_run else 'Froze'} proto {prefix}{formula}: {created} bead(s)")
