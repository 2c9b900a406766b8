import math
import sys
from typing import Annotated

import typer

from gascity.cli import place, sling_view
from gascity.cli.output import JsonFlag, command_app, note, print_result, say
from gascity.cli.variables import VarOption, parse_variables
from gascity.engine.node import Outcome
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.work import sling as slings
from gascity.work.sling import Terms

app = command_app()

EXCLUSIVE = (
    ("--formula", "--on"),
    ("--formula", "--no-formula"),
    ("--formula", "--stdin"),
    ("--on", "--no-formula"),
    ("--owned", "--no-convoy"),
    ("--dry-run", "--wait"),
    ("WORK", "--stdin"),
)


@app.command()
def sling(
    target: Annotated[str, typer.Argument(help="The agent.")],
    work: Annotated[
        str | None, typer.Argument(help="A bead's or convoy's id, some text, or a formula's name.")
    ] = None,
    formula: Annotated[bool, typer.Option("--formula", "-f", help="WORK is a formula.")] = False,
    on: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Run this formula on WORK.")
    ] = None,
    no_formula: Annotated[
        bool, typer.Option("--no-formula", help="Do without the agent's default formula.")
    ] = False,
    var: VarOption = None,
    title: Annotated[str, typer.Option("--title", "-t", help="The title of a formula's run.")] = "",
    stdin: Annotated[
        bool, typer.Option("--stdin", help="Read a title, then a description, from stdin.")
    ] = False,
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
    force: Annotated[
        bool, typer.Option("--force", help="Take a bead from its holder, or cancel its live run.")
    ] = False,
    reassign: Annotated[
        bool, typer.Option("--reassign", help="Clear the bead's assignee, as is the default.")
    ] = False,
    nudge: Annotated[bool, typer.Option("--nudge", help="Prompt the agent at once.")] = False,
    no_convoy: Annotated[bool, typer.Option("--no-convoy", help="Make no auto-convoy.")] = False,
    owned: Annotated[
        bool, typer.Option("--owned", help="The auto-convoy stays open until you land it.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Say what would happen, and write nothing.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Route work to an agent.

    Example: gc sling worker pancakes --formula --wait
    """
    used = {"--formula": formula, "--on": on, "--no-formula": no_formula, "--stdin": stdin}
    used |= {"--owned": owned, "--no-convoy": no_convoy, "--dry-run": dry_run, "--wait": wait}
    used["WORK"] = work is not None
    for one, other in EXCLUSIVE:
        if used[one] and used[other]:
            raise GasCityError(f"{one} and {other} do not go together")
    if on == "" or (formula and not work):
        raise GasCityError(f"{'--formula' if formula else '--on'} needs the name of a formula")
    if budget is not None and not math.isfinite(budget):
        raise GasCityError(f"--budget {budget} is not an amount of dollars")
    terms = Terms(
        formula=formula,
        text=stdin,
        on=on or "",
        no_formula=no_formula,
        variables=parse_variables(var),
        title=title,
        in_place=in_place,
        budget=budget,
        force=force,
        nudge=nudge,
        no_convoy=no_convoy,
        owned=owned,
    )
    city = place.city()
    agent = city.agent(target, place.scope().rig)
    text = sys.stdin.buffer.read().decode(errors="surrogateescape") if stdin else work or ""
    with place.writing() as db:
        slung = (slings.rehearse if dry_run else slings.sling)(db, city, agent, text, terms)

    queued = not (wait or dry_run or control.running(city.layout))
    if not as_json:
        say("\n".join(sling_view.preview(slung) if dry_run else sling_view.lines(slung)))
    for remark in sling_view.remarks(slung, dry_run):
        note(remark)
    if queued:
        note("The city is stopped, so this is queued; `gc start` runs it.")
    fields, outcomes = sling_view.as_json(slung, dry_run), []
    if wait:
        control.start(city.layout)
    if len(slung.runs) == 1 and not (dry_run or queued or as_json):
        note(f"In the Temporal UI: {control.run_page(city.layout, slung.runs[0])}")
    if wait:
        from gascity.cli import delivery, progress

        tell = note if as_json else say
        for run_id in slung.runs:
            run = progress.wait_for(city.layout, run_id, tell)
            found = delivery.look(run)
            tell("\n".join([progress.verdict(run), *delivery.lines(run, found)]))
            outcomes.append(run.outcome)
            if slung.members is None:
                fields |= delivery.as_json(found)
    failed = [outcome for outcome in outcomes if outcome is not Outcome.PASS]
    if outcomes:
        fields["outcome"] = (failed or outcomes)[0]
    if as_json:
        print_result(**fields, queued=queued)
    if failed or not fields["success"]:
        raise typer.Exit(1)
