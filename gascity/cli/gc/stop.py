from gascity.cli import place
from gascity.cli.output import command_app, say
from gascity.orchestrator import control

app = command_app()


@app.command()
def stop() -> None:
    """Stop the city and end its sessions. Their work resumes at `gc start`.

    Example: gc stop
    """
    say("City stopped." if control.stop(place.layout()) else "The city is not running.")
