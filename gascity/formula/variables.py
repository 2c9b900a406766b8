"""What a declared variable accepts."""

import re
from collections.abc import Callable, Iterator, Mapping

from gascity.errors import did_you_mean
from gascity.formula.problems import Origin, Problem
from gascity.formula.recipe import Variable
from gascity.formula.schema import Formula

CONVOY_ID = "convoy_id"
ISSUE = "issue"
BEAD_ID = "bead_id"
RESERVED = (CONVOY_ID, BEAD_ID)

FALSE = ("false", "0", "no", "off")
_TRUE = ("true", "1", "yes", "on")

TYPES: dict[str, tuple[str, Callable[[str], object]]] = {
    "string": ("text", lambda _: True),
    "int": ("a whole number", lambda value: re.fullmatch(r"[-+]?[0-9]+", value)),
    "number": ("a number", lambda value: re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", value)),
    "bool": ("true or false", lambda value: value.lower() in _TRUE + FALSE),
}
TYPES |= {"integer": TYPES["int"], "boolean": TYPES["bool"]}

_POSIX_CLASSES = {
    "[:alpha:]": "A-Za-z",
    "[:alnum:]": "A-Za-z0-9",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:space:]": r"\s",
    "[:word:]": r"\w",
    "[:xdigit:]": "0-9A-Fa-f",
}


def declared(formula: Formula) -> dict[str, Variable]:
    """A formula's variables. A default satisfies `required`."""
    return {
        name: Variable(
            description=spec.description,
            default=spec.default,
            required=spec.required and spec.default is None,
            enum=spec.enum,
            pattern=spec.pattern,
            type=spec.type,
            required_unless=spec.required_unless,
        )
        for name, spec in formula.vars.items()
    }


def defaults(variables: Mapping[str, Variable]) -> dict[str, str]:
    return {name: known.default for name, known in variables.items() if known.default is not None}


def unfit(
    variables: Mapping[str, Variable], values: Mapping[str, str], file: str
) -> Iterator[Problem]:
    """A problem for each value that its variable does not accept. Empty values always pass."""
    for name, value in values.items():
        if value and name in variables and (reason := _objection(variables[name], value)):
            yield Origin(file).problem(f"vars.{name}", reason)


def missing(
    variables: Mapping[str, Variable], values: Mapping[str, str], file: str
) -> Iterator[Problem]:
    """One problem that names every required variable without a value."""
    absent = [name for name, known in variables.items() if known.required and name not in values]
    if absent:
        names = ", ".join(f'"{name}"' for name in absent)
        flags = " ".join(f"--var {name}=VALUE" for name in absent)
        said = f"variables {names} are" if absent[1:] else f"variable {names} is"
        key = "vars" if absent[1:] else f"vars.{absent[0]}"
        yield Origin(file).problem(key, f"{said} required; pass {flags}")
    for name, known in variables.items():
        choices = sorted({name, *known.required_unless})
        if known.required_unless and not any(values.get(choice) for choice in choices):
            message = f"one of {', '.join(choices)} is required; pass it with --var NAME=VALUE"
            yield Origin(file).problem("vars", message)


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Read a pattern as Go does, where `$` does not let a final newline through."""

    def translate(found: re.Match[str]) -> str:
        if found[0] == r"\z" or (found[0] == "$" and "(?m" not in pattern):
            return r"\Z"
        return found[0]

    for name, members in _POSIX_CLASSES.items():
        pattern = pattern.replace(name, members)
    return re.compile(re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|\$", translate, pattern), re.ASCII)


def _objection(variable: Variable, value: str) -> str:
    shown = f'"{value:.200}"'
    if variable.enum and value not in variable.enum:
        choices = ", ".join(variable.enum)
        return f"{shown} is not one of {choices}" + did_you_mean(value[:200], variable.enum)
    wanted, fits = TYPES.get(variable.type, TYPES["string"])
    if not fits(value):
        return f'{shown} is not {wanted}, as type = "{variable.type}" asks'
    try:
        if variable.pattern and not compile_pattern(variable.pattern).search(value):
            return f'{shown} does not match the pattern "{variable.pattern}"'
    except re.error as error:
        return f'the pattern "{variable.pattern}" is not a regular expression: {error.msg}'
    return ""
