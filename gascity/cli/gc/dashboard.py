import signal
from contextlib import nullcontext, suppress
from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import command_app, note, say

app = command_app()


@app.command()
def dashboard(
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default="a free one", help="The port on loopback.")
    ] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the link.")] = False,
) -> None:
    """Show the city in a browser, until Ctrl-C. It works while the city is stopped.

    Example: gc dashboard --port 8080 --no-open
    """
    from gascity.dashboard.server import Dashboard

    server = Dashboard(place.layout(), port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), nullcontext() if no_open else server.opened_in_browser():
        say(f"Dashboard: {server.link}")
        note("Whoever has this link can read the city and decide its gates. Ctrl-C stops it.")
        server.serve_until_stopped()
