from collections.abc import Callable
from typing import Annotated

import typer

from gascity.cli import delivery, place, progress
from gascity.cli.output import JsonFlag, command_app, note, print_result, print_table, say
from gascity.durations import seconds, spell
from gascity.engine.node import Halt, Outcome
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.store import runs
from gascity.store.spending import Total
from gascity.work import halt, limits, overview
from gascity.work.land import land as land_run

app = command_app("Look at runs, and steer them.\n\nExample: gc run list")

RunId = Annotated[str, typer.Argument(metavar="RUN", help="The id of the run's root bead.")]
Timeout = Annotated[
    str | None, typer.Option(metavar="DURATION", help="Give up after this long, with exit 124.")
]


@app.command("list")
def list_runs(
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="0 lists them all.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """List runs, newest first: a rig's, or in the city everyone's.

    Example: gc run list -n 10
    """
    rig = place.scope().rig or None
    with place.reading() as db:
        views = overview.recent_runs(db, rig, limit)
    if as_json:
        print_result(runs=[view.as_json() for view in views])
    elif not views:
        say("No runs yet. Start one with `gc sling`.")
    else:
        print_table(
            ["RUN", "STATE", "STEPS", "TIME", "COST", "AGENT", "TITLE"],
            (
                [
                    v.run.id,
                    v.state,
                    f"{v.done}/{v.total}",
                    spell(v.seconds),
                    _cost(v.spent),
                    v.run.target or "-",
                    v.title[:70],
                ]
                for v in views
            ),
        )


@app.command()
def show(run_id: RunId, as_json: JsonFlag = False) -> None:
    """Show a run's steps, with their state, time and cost.

    Example: gc run show mc-btj
    """
    with place.reading() as db:
        run = runs.named(db, run_id)
        view, steps = overview.view_run(db, run), overview.view_steps(db, run)
    work, page = delivery.look(run), control.run_page(place.layout(), run.id)
    if as_json:
        fields = view.as_json() | delivery.as_json(work) | {"ui_url": page or None}
        print_result(**fields, steps=[step.as_json() for step in steps])
        return
    say(f"Run {run.id}: {view.title}")
    facts = {
        "Formula": run.formula,
        "State": view.state + (f" ({run.reason})" if run.reason else ""),
        "Agent": run.target,
        "Time": spell(view.seconds),
        "Cost": view.spent and f"{view.spent.cost()} ({_tokens(view.spent)} tokens)",
        "Budget": run.budget is not None and f"${run.budget:g}",
        "Temporal": page,
    }
    say("\n".join(f"  {name + ':':<10}{fact}" for name, fact in facts.items() if fact) + "\n")
    print_table(
        ["STEP", "BEAD", "STATE", "AGENT", "TIME", "TOKENS", "COST", "NOTE"],
        (
            [
                s.label,
                s.id if s.title else "-",
                s.state,
                s.agent or "-",
                "-" if s.seconds is None else spell(s.seconds),
                _tokens(s.spent),
                _cost(s.spent),
                s.reason,
            ]
            for s in steps
        ),
    )
    if work:
        say("\n".join(["", *delivery.lines(run, work)]))
    failed = [step for step in steps if step.state == Outcome.FAIL and step.session]
    if failed and run.outcome is Outcome.FAIL:
        from gascity.work import excerpting

        said = excerpting.last_words(place.layout(), place.store(), failed[-1].session)
        if said:
            say(f"\nThe last output of {failed[-1].label}:\n{said}")


@app.command()
def wait(run_id: RunId, timeout: Timeout = None, as_json: JsonFlag = False) -> None:
    """Wait for a run to end. Exit 0 if it passed, 1 if it failed or was cancelled.

    Example: gc run wait mc-btj --timeout 10m
    """
    _see_out(run_id, None, timeout, as_json)


@app.command()
def watch(run_id: RunId, timeout: Timeout = None, as_json: JsonFlag = False) -> None:
    """Like wait, but tell of each step as it starts and ends.

    Example: gc run watch mc-btj
    """
    _see_out(run_id, note if as_json else say, timeout, as_json)


def _see_out(
    run_id: str, tell: Callable[[str], None] | None, timeout: str | None, as_json: bool
) -> None:
    run = progress.wait_for(place.layout(), run_id, tell, seconds(timeout) if timeout else None)
    if as_json:
        print_result(id=run.id, outcome=run.outcome, reason=run.reason)
    else:
        say(progress.verdict(run))
    progress.exit_with(run)


@app.command()
def cancel(run_id: RunId) -> None:
    """End a run and its processes. Its teardown steps still run, unless you cancel it again.

    Example: gc run cancel mc-btj
    """
    from gascity.work import settle, tidy

    with place.writing() as db:
        run = runs.named(db, run_id)
        if run.outcome in (Outcome.PASS, Outcome.FAIL):
            raise GasCityError(f"run {run.id} has ended already, with {run.outcome}")
        halt.halt_run(db, run)
    # The orchestrator does this too, but it may be down.
    settle.carry_out_stops(place.layout(), place.store())
    tidy.end_leftovers(place.layout(), place.store(), [run.id])
    say(
        f"Canceled {run.id}"
        + (", with its teardown" if run.halt is Halt.ALL and run.target else "")
    )
    _say_if_stopped()


@app.command()
def resume(
    run_id: RunId,
    budget: Annotated[
        float | None, typer.Option(metavar="DOLLARS", min=0, help="The run's new budget, in all.")
    ] = None,
) -> None:
    """Rerun a failed or cancelled run from its unfinished steps, or free one that is on hold.

    Example: gc run resume mc-btj --budget 20
    """
    from gascity.work.resume import resume as resume_run

    with place.writing() as db:
        run = runs.named(db, run_id)
        if budget is not None:
            limits.set_budget(db, run, budget)
        count = resume_run(db, run)
    say(f"Resumed {run.id}" if count or budget is not None else f"Run {run.id} is not on hold")
    _say_if_stopped()


@app.command()
def land(
    run_id: RunId,
    into: Annotated[
        str, typer.Option(metavar="BRANCH", help="Instead of the branch that it came from.")
    ] = "",
    force: Annotated[bool, typer.Option("--force", help="Land a run that did not pass.")] = False,
    committed_only: Annotated[
        bool, typer.Option("--committed-only", help="Leave uncommitted changes in the worktree.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Merge a run's work into the branch that it came from. A conflict changes nothing.

    Example: gc run land mp-btj
    """
    with place.writing() as db:  # Which refuses a revoked session.
        run = runs.named(db, run_id)
    landing = land_run(
        place.layout(), place.store(), run, into=into, force=force, committed_only=committed_only
    )
    if as_json:
        done = {"into": landing.into, "commits": landing.commits, "committed": landing.committed}
        print_result(id=run.id, **done, **delivery.as_json(landing.left))
    else:
        say("\n".join(delivery.landing_lines(landing)))


def _say_if_stopped() -> None:
    if not control.running(place.layout()):
        note("The city is stopped; the rest follows at `gc start`.")


def _cost(spent: Total | None) -> str:
    return spent.cost() if spent else "-"


def _tokens(spent: Total | None) -> str:
    return f"{spent.input + spent.cached + spent.output:,}" if spent else "-"
