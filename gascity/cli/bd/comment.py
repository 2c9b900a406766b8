from typing import Annotated

from typer import Argument, Option

from gascity.cli import place, values
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.store import comments

app = command_app()


@app.command()
def comment(
    bead_id: Annotated[str, Argument(metavar="ID")],
    words: Annotated[list[str] | None, Argument(metavar="TEXT")] = None,
    file: Annotated[str | None, Option("--file", "-f", help="Read it from a file, or -.")] = None,
    stdin: Annotated[bool, Option("--stdin", help="Read it from standard input.")] = False,
    author: Annotated[str, Option("--author", "-a", help="Sign it with this name.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Comment on a bead.

    Example: bd comment mc-a1b "Reproduced on main"
    """
    text = values.text_or_file("comment", " ".join(words) if words else None, file, stdin)
    with place.writing() as db:
        added = comments.add(db, bead_id, text or "", author)
    if as_json:
        print_json(added)
    else:
        say(f"Commented on {bead_id}")
