import json
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from gascity.city.explain import explain
from gascity.city.load import load_city
from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, note, print_result, say
from gascity.errors import NotFoundError, did_you_mean

app = command_app("Inspect the configuration.\n\nExample: gc config show")


@app.command()
def show(
    section: Annotated[
        str, typer.Argument(metavar="[SECTION]", help="Only this: rigs, agents.mayor, ...")
    ] = "",
    as_json: JsonFlag = False,
) -> None:
    """Print the settings in force, each with the file that it came from.

    Example: gc config show agents.mayor
    """
    city = load_city(place.layout())
    root = city.layout.root
    settings = explain(city)
    if section:
        settings = [s for s in settings if f"{s.section}.".startswith(f"{section}.")]
        if not settings and section not in (*city.settings, "rigs", "providers"):
            raise NotFoundError(
                f'unknown section "{section}"' + did_you_mean(section, city.settings)
            )
    if as_json:
        ignored = [{"file": key.file, "key": key.key} for key in city.ignored_keys]
        result = {"settings": [setting._asdict() for setting in settings], "ignored": ignored}
        print_result(city_path=str(root), **json.loads(json.dumps(result, default=str)))
        return
    for title, group in groupby(settings, key=lambda setting: setting.section):
        say(f"[{title}]")
        for _, key, value, files in group:
            origin = ", ".join(_short(file, root) for file in files) or "default"
            say(f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}  # {origin}")
        say()
    for ignored_key in () if section else city.ignored_keys:
        note(f"{_short(ignored_key.file, root)}: {ignored_key.message}")


def _short(file: Path, root: Path) -> str:
    return str(file.relative_to(root) if file.is_relative_to(root) else file)
