"""Checks a turn's options, so that a typo is an error and a value is never taken for a flag."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from gascity.errors import GasCityError, did_you_mean
from gascity.sessions.providers.adapter import Turn


@dataclass(frozen=True)
class Shape:
    pattern: str
    described: str


NAME = Shape(r"[A-Za-z0-9][A-Za-z0-9_.:/@\[\]-]*", "a name that starts with a letter or a digit")
COUNT = Shape(r"[1-9][0-9]*", "a whole number above zero")

Schema = Mapping[str, Shape | tuple[str, ...]]


def checked(turn: Turn, schema: Schema) -> dict[str, str]:
    """The options that are set. An empty value leaves the choice to the CLI."""
    where = f'provider "{turn.provider.name}"'
    options = {key: value for key, value in turn.options.items() if value}
    for key, value in options.items():
        allowed = schema.get(key)
        if allowed is None:
            raise GasCityError(
                f'{where} has no option "{key}" (`option_defaults` and a step\'s `opt_*` may set '
                f"{', '.join(schema)})" + did_you_mean(key, schema)
            )
        if isinstance(allowed, Shape):
            if not re.fullmatch(allowed.pattern, value):
                raise GasCityError(f'{where}: {key} must be {allowed.described}, not "{value}"')
        elif value not in allowed:
            raise GasCityError(
                f'{where}: {key} must be one of {", ".join(allowed)}, not "{value}"'
                + did_you_mean(value, allowed)
            )
    if turn.resume and not re.fullmatch(NAME.pattern, turn.resume):
        raise GasCityError(f'{where}: "{turn.resume}" is not the id of a conversation')
    return options


def flags(options: Mapping[str, str], **flag_of: str) -> list[str]:
    """`--flag=value` for each of the named options that is set."""
    return [f"{flag}={options[key]}" for key, flag in flag_of.items() if key in options]
