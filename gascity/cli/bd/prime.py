from gascity.city.layout import BUILTIN
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.files import read_text

app = command_app()


@app.command()
def prime(as_json: JsonFlag = False) -> None:
    """Print a short guide to beads, for an agent's context.

    Example: bd prime
    """
    guide = read_text(BUILTIN / "prompts" / "beads.md")
    if as_json:
        print_json({"content": guide})
    else:
        say(guide.rstrip("\n"))
