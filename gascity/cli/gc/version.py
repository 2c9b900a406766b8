from importlib.metadata import version as installed

from gascity.cli.output import JsonFlag, command_app, print_result, say

app = command_app()


@app.command()
def version(as_json: JsonFlag = False) -> None:
    """Print the version.

    Example: gc version
    """
    number = installed("gascity")
    if as_json:
        print_result(version=number)
    else:
        say(number)
