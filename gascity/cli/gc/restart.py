from gascity.cli import place
from gascity.cli.output import command_app, say
from gascity.orchestrator import control

app = command_app()


@app.command()
def restart() -> None:
    """Restart the orchestrator with this shell's environment. Sessions go on, and are adopted.

    Example: gc restart
    """
    control.restart(place.city().layout)
    say("City restarted.")
