import json
import math
from typing import Annotated

import typer

from gascity.cli import delivery, place, progress
from gascity.cli.output import JsonFlag, command_app, note, print_result, say
from gascity.cli.variables import VarOption, parse_variables
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.work import cook
from gascity.work.sling import Slung, Terms, sling_formula, sling_work

app = command_app()


@app.command()
def sling(
    target: Annotated[str, typer.Argument(help="The agent.")],
    work: Annotated[str, typer.Argument(help="A bead id, some text, or a formula's name.")],
    formula: Annotated[bool, typer.Option("--formula", "-f", help="WORK is a formula.")] = False,
    var: VarOption = None,
    wait: Annotated[
        bool,
        typer.Option("--wait", help="Start the city if need be, and exit 0 or 1 with the run."),
    ] = False,
    budget: Annotated[
        float | None,
        typer.Option(metavar="DOLLARS", min=0, help="Launch nothing more once this is spent."),
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Work in the rig's checkout, not in a worktree.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Take a bead from its holder.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Route work to an agent.

    Example: gc sling worker pancakes --formula --wait
    """
    if budget is not None and not math.isfinite(budget):
        raise GasCityError(f"--budget {budget} is not an amount of dollars")
    city, values = place.city(), parse_variables(var)
    agent, terms = city.agent(target, place.scope().rig), Terms(in_place, budget, force)
    if values and not formula:
        raise GasCityError("--var needs a formula; add --formula")
    dish = cook.prepare(city, agent.rig, work, values) if formula else None
    with place.writing() as db:
        if dish:
            slung = sling_formula(db, city, agent, dish, terms)
        else:
            slung = sling_work(db, city, agent, work, terms)

    queued = not wait and not control.running(city.layout)
    tell = note if as_json else say
    if not as_json:
        say("\n".join(_lines(slung)))
    if queued:
        note("The city is stopped, so this is queued; `gc start` runs it.")
    run = None
    if wait:
        control.start(city.layout)
        run = progress.wait_for(city.layout, slung.run, tell)
        tell("\n".join([progress.verdict(run), *delivery.lines(run, delivery.look(run))]))
    if as_json:
        fields = {
            "bead_id": slung.bead,
            "formula": slung.formula,
            "workflow_id": slung.run if slung.formula else "",
            "convoy_id": slung.convoy,
            "outcome": run.outcome if run else "",
        }
        print_result(
            success=True,
            target=slung.target,
            method="formula" if slung.formula else "bead",
            routed=not slung.already,
            queued=queued,
            dry_run=False,
            **{name: value for name, value in fields.items() if value},
        )
    if run:
        progress.exit_with(run)


def _lines(slung: Slung) -> list[str]:
    if slung.already:
        return [f"Bead {slung.bead} already routed to {slung.target} — skipping (idempotent)"]
    if slung.formula:
        return [f'Started workflow {slung.run} (formula "{slung.formula}") → {slung.target}']
    lines = [f"Created {slung.bead} — {json.dumps(slung.created, ensure_ascii=False)}"]
    lines = lines if slung.created else []
    if slung.convoy:
        lines.append(f"Auto-convoy {slung.convoy}")
    return [*lines, f"Slung {slung.bead} → {slung.target}"]
