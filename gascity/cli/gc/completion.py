"""`gc completion`, and the names that a shell is offered. No other call imports this."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, Literal

import typer
from typer._click.shell_completion import CompletionItem
from typer._completion_shared import get_completion_script

from gascity.cli import place
from gascity.cli.main import SUMMARIES
from gascity.cli.output import command_app, say
from gascity.errors import GasCityError

app = command_app()

RECENT_RUNS = 50
# The scripts expand what they are given, so a name that a shell could act on is not offered.
_PLAIN = re.compile(r"\w[\w./-]*")

Names = Callable[[typer.Context], Iterable[str]]


@app.command()
def completion(
    shell: Annotated[
        Literal["bash", "zsh", "fish"], typer.Argument(metavar="SHELL", help="bash, zsh or fish.")
    ],
) -> None:
    """Print the script that completes gc, bd and gt.

    Load it in your shell's start-up file: `eval "$(gc completion bash)"`, the same for zsh after
    compinit, or `gc completion fish | source`.

    Example: gc completion bash
    """
    for name in SUMMARIES:
        variable = f"_{name.upper()}_COMPLETE"
        say(get_completion_script(prog_name=name, complete_var=variable, shell=shell))


def _agents(ctx: typer.Context) -> Iterable[str]:
    return sorted(place.city().agents)


def _rigs(ctx: typer.Context) -> Iterable[str]:
    return sorted(place.city().rigs)


def _formulas(ctx: typer.Context) -> Iterable[str]:
    from gascity.formula.library import Layers

    return Layers(place.city().rigs[place.scope().rig].formula_layers).names()


def _work(ctx: typer.Context) -> Iterable[str]:
    return _formulas(ctx) if ctx.params.get("formula") else ()


def _orders(ctx: typer.Context) -> Iterable[str]:
    from gascity.city.orders.catalog import load_catalog

    return sorted({order.name for order in load_catalog(place.city()).orders.values()})


def _runs(ctx: typer.Context) -> Iterable[str]:
    from gascity.store.runs import RUNS

    with place.reading() as db:
        newest = RUNS.select(db, "WHERE parent = '' ORDER BY created_at DESC LIMIT ?", RECENT_RUNS)
    return [run.id for run in newest]


def _gates(ctx: typer.Context) -> Iterable[str]:
    from gascity.work.gates import decisions

    with place.reading() as db:
        return [gate.bead.id for gate in decisions.waiting(db, upcoming=False)]


_NAMES: dict[str, Names] = {
    "agent": _agents,
    "sling target": _agents,
    "formula": _formulas,
    "formula name": _formulas,
    "on": _formulas,
    "proto": _formulas,
    "sling work": _work,
    "order name": _orders,
    "rig": _rigs,
    "rig name": _rigs,
    "run_id": _runs,
    "why bead": _runs,
    "gate": _gates,
}
"""By a parameter's name, after that of its top command where the name alone is ambiguous."""


def offer_names(top: str, command: Any) -> None:
    """Have the parameters of a command, and of those under it, complete from the city."""
    for parameter in command.params:
        if names := _NAMES.get(f"{top} {parameter.name}") or _NAMES.get(parameter.name):
            parameter.shell_complete = partial(_matching, names)
    for child in getattr(command, "commands", {}).values():
        offer_names(top, child)


def _matching(names: Names, ctx: typer.Context, typed: str) -> list[CompletionItem]:
    try:
        found = [name for name in names(ctx) if name.startswith(typed) and _PLAIN.fullmatch(name)]
    except (GasCityError, OSError):  # No city, or a broken one: the command itself will say so.
        return []
    return [CompletionItem(name) for name in found]
