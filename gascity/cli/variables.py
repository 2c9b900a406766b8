"""The `--var NAME=VALUE` option."""

from typing import Annotated

import typer

from gascity.errors import GasCityError

VarOption = Annotated[
    list[str] | None,
    typer.Option("--var", metavar="NAME=VALUE", help="Set a variable. Repeat it for more."),
]


def parse_variables(pairs: list[str] | None) -> dict[str, str]:
    values = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not name or not equals:
            raise GasCityError(f'--var "{pair}": write it as NAME=VALUE')
        values[name] = value
    return values
