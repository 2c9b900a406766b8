from typing import Annotated

from typer import Argument, Option

from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.cli.variables import VarOption, parse_variables
from gascity.errors import GasCityError
from gascity.work.molecules import hooks, patrols

app = command_app("Go through a formula again and again.\n\nExample: gt patrol new")


@app.command()
def new(
    formula: Annotated[str, Argument(metavar="[FORMULA]", help="If not mol-ROLE-patrol.")] = "",
    role: Annotated[str, Option(help="If not GT_ROLE, or else your agent's name.")] = "",
    var: VarOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a patrol's wisp and hook it, in place of your last. Prints its id.

    Example: gt patrol new --role witness
    """
    if formula and role:
        raise GasCityError("give a formula or --role, not both")
    city, rig, given = place.city(), place.scope().rig, parse_variables(var)
    with place.writing() as db:
        owner = hooks.caller(db)
        cycle = patrols.start(
            db, city, owner, rig, formula or patrols.formula_for(owner, role), given
        )
    if as_json:
        print_json({"patrol_id": cycle})
    else:
        say(cycle)


@app.command()
def report(
    summary: Annotated[str, Option(help="What this cycle found.")],
    steps: Annotated[str, Option(help="How each step went, like inbox:OK,orphans:SKIP.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Close this cycle and hook the next, both or neither.

    Example: gt patrol report --summary "All quiet"
    """
    city = place.city()
    with place.writing() as db:
        closed, cycle = patrols.report(db, city, hooks.caller(db), summary, steps)
    if as_json:
        print_json({"closed_id": closed, "patrol_id": cycle or None})
    elif cycle:
        say(f"Closed patrol {closed}\nStarted patrol {cycle}; `gt prime` shows its checklist")
    else:
        say(f"Closed patrol {closed}\nIts order starts the next, so end your turn now.")
