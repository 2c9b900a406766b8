from importlib.metadata import version as installed

from gascity.cli.output import command_app, say

app = command_app()


@app.command()
def version() -> None:
    """Print the version.

    Example: gc version
    """
    say(installed("gascity"))
