from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import command_app
from gascity.orchestrator import control

app = command_app()


@app.command()
def worker(
    pools: Annotated[
        list[str],
        typer.Option("--pool", metavar="AGENT", help="One of [workers] pools. It can be repeated."),
    ],
) -> None:
    """Serve agents' steps from this host, for a city that runs on another. Ctrl-C stops it.

    Example: gc worker --pool web/coder
    """
    control.become_worker(place.city(), pools)
