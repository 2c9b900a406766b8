from typing import Annotated

from typer import Argument, Option

from gascity.cli import values
from gascity.cli.gc import session
from gascity.cli.output import JsonFlag, command_app

app = command_app()


@app.command()
def nudge(
    name: Annotated[str, Argument(help="An agent or a session.")],
    words: Annotated[list[str] | None, Argument(metavar="[MESSAGE]")] = None,
    message: Annotated[str | None, Option("--message", "-m", help="The same as MESSAGE.")] = None,
    stdin: Annotated[bool, Option("--stdin", help="Read the message from standard input.")] = False,
    mode: Annotated[
        str, Option("--mode", "--delivery", help="wait-idle, immediate or queue.")
    ] = "",
    as_json: JsonFlag = False,
) -> None:
    """The same as `gc session nudge`.

    Example: gt nudge --mode queue witness "Are you there?"
    """
    text = values.text_or_file("message", message, None, stdin) or ""
    session.nudge(name, [*(words or ()), text], mode, as_json)
