from pathlib import Path
from typing import Annotated

import typer

from gascity.city.providers import MODEL_CLIS
from gascity.city.scaffold import init_city
from gascity.cli.output import command_app, note, say

app = command_app()


@app.command()
def init(
    directory: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where.")] = Path(),
    default_provider: Annotated[
        str,
        typer.Option(metavar="NAME", help=f"{', '.join(MODEL_CLIS)}, or one that you will define."),
    ] = "claude",
) -> None:
    """Create a city with one agent, the mayor. Starts nothing.

    Example: gc init ~/my-city --default-provider codex
    """
    layout = init_city(directory, default_provider)
    say(f'Created city "{layout.root.name}" in {layout.root}')
    if default_provider not in MODEL_CLIS:
        note(
            f'Provider "{default_provider}" is not built in: it must be defined as '
            f"[providers.{default_provider}] in {layout.config} before an agent can run."
        )
