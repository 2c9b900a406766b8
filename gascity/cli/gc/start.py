import os
from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import command_app, say
from gascity.orchestrator import control
from gascity.sessions import environment

app = command_app()


@app.command()
def start(
    foreground: Annotated[
        bool, typer.Option("--foreground", help="Stay in this terminal; Ctrl-C stops the city.")
    ] = False,
) -> None:
    """Start the city's orchestrator and its Temporal server, or repair them.

    Example: gc start
    """
    layout = place.layout()
    if not control.running(layout):
        place.city()  # So that a broken file is named here, and nothing is started.
        if foreground:
            argv = control.command(layout)
            os.execve(argv[0], argv, environment.inherited())
    say("City started." if control.start(layout) else "The city is running already.")
    if (endpoint := control.server_of(layout).endpoint()) and endpoint.ui_url:
        say(f"Temporal UI: {endpoint.ui_url}")
