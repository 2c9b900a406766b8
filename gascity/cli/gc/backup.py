from pathlib import Path
from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import command_app, say
from gascity.work.backup import back_up

app = command_app()


@app.command()
def backup(
    destination: Annotated[Path, typer.Argument(metavar="DIR", help="A directory to create.")],
) -> None:
    """Copy the city, running or not. To restore it, put the copy in its place and `gc start`.

    Example: gc backup ~/backups/my-city-monday
    """
    back_up(place.layout(), destination)
    say(f"Copied the city and its store to {destination}")
