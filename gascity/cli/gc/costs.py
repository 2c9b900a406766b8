from typing import Annotated

import typer

from gascity.cli import place, values
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say
from gascity.durations import seconds
from gascity.store import settings, spending
from gascity.store.spending import Total
from gascity.work import limits

app = command_app()


@app.command()
def costs(
    by: Annotated[str, typer.Option(help="run, agent, session or day.")] = "run",
    since: Annotated[str, typer.Option(metavar="DURATION", help="Only this far back.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Show the tokens that models have used, and what they cost.

    Example: gc costs --by agent --since 24h
    """
    values.choice("--by", by, spending.GROUPINGS)
    with place.reading() as db:
        start = db.now - seconds(since) if since else 0
        groups = spending.totals(db, spending.GROUPINGS[by], "at >= ?", start)
        total, today = spending.since(db, start), spending.since(db, limits.midnight(db.now))
        budget = settings.get(db, limits.DAILY_BUDGET)
    if as_json:
        print_result(
            by=by,
            costs=[{by: name, **spent.as_json()} for name, spent in groups.items()],
            total=total.as_json(),
            today=today.as_json(),
            daily_budget_usd=budget,
        )
        return
    if not groups:
        say("No model has been used" + (" in that time." if since else " yet."))
        return
    rows = [_row(name or "(no run)", spent) for name, spent in groups.items()]
    print_table([by.upper(), "INPUT", "CACHED", "OUTPUT", "COST"], [*rows, _row("Total", total)])
    say(f"\nToday: {today.cost()}" + ("" if budget is None else f" of a budget of ${budget:g}"))


def _row(name: str, spent: Total) -> list[str]:
    return [name, *(f"{n:,}" for n in (spent.input, spent.cached, spent.output)), spent.cost()]
