"""`{{steps.ID.output.FIELD}}`: one step's text quoting an earlier step's `gc.output_json`."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from gascity.errors import GasCityError, did_you_mean
from gascity.formula.placeholders import unshield
from gascity.formula.recipe import Gate, Step

MISSING = object()
FORGONE = object()
"""The output of a step that did not pass. Any part of it reads as nothing."""
_REFERENCE = re.compile(r"\{\{\s*steps\.([^\s{}]+?)\.output(?:\.([^\s{}]+))?\s*\}\}")


class Reference(NamedTuple):
    step: str
    field: str
    """A dotted path; empty for the whole output."""


def output_references(text: str) -> list[Reference]:
    return [Reference(*found) for found in _REFERENCE.findall(text)] if "{{" in text else []


def quoting_texts(step: Step) -> dict[str, str]:
    """The texts of a step that may quote an output, by their keys in a formula."""
    texts = {"title": step.title, "description": step.description, "notes": step.notes}
    texts |= {f"metadata.{key}": value for key, value in step.metadata.items()}
    return texts | ({"gate.id": step.control.id} if isinstance(step.control, Gate) else {})


def fill_outputs(text: str, lookup: Callable[[str], Any]) -> str:
    """Fill the references in one pass, and unshield the text between them.

    One for which `lookup` raises KeyError stays as it is. A field that is not there is an error.
    """

    def fill(found: re.Match[str]) -> str:
        try:
            output = lookup(found[1])
        except KeyError:
            return found[0]
        if output is FORGONE:
            return ""
        if output is None:
            raise GasCityError(f'{found[0]}: step "{found[1]}" set no gc.output_json')
        value = field_of(output, found[2] or "")
        if value is MISSING:
            known = output if isinstance(output, dict) else ()
            raise GasCityError(
                f'{found[0]}: the output of step "{found[1]}" has no "{found[2]}"'
                + did_you_mean(found[2], known)
            )
        return as_text(value)

    parts: list[str] = []
    end = 0
    for found in _REFERENCE.finditer(text):
        parts += unshield(text[end : found.start()]), fill(found)
        end = found.end()
    return "".join(parts) + unshield(text[end:])


def field_of(value: Any, path: str) -> Any:
    """What a dotted path leads to in parsed JSON, or MISSING. A number picks from a list."""
    for key in path.split(".") if path else ():
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return MISSING
    return value


def as_text(value: Any) -> str:
    """A string as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
