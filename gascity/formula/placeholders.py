"""`{{name}}`, which is filled when a run starts, and `{name}`, which loops and templates fill.

A caller's value is data. Where one is pasted into text that is scanned again later, the value's
braces travel as a Unicode noncharacter, and the last substitution puts them back.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

T = TypeVar("T")

VARIABLE = re.compile(r"\{\{([A-Za-z_]\w*)\}\}", re.ASCII)
EITHER = re.compile(r"\{\{(\w+)\}\}|\{([\w.-]+)\}", re.ASCII)
_BRACE = "\ufdd0"


def shield(value: str) -> str:
    return value.replace("{", _BRACE)


def unshield(text: str) -> str:
    return text.replace(_BRACE, "{")


def paste(text: str, values: Mapping[str, str]) -> str:
    """Fill each `{{name}}` that has a value, in one pass, for text that will be scanned again."""
    if "{{" not in text:
        return text
    return VARIABLE.sub(lambda to: shield(values[to[1]]) if to[1] in values else to[0], text)


def substitute(text: str, values: Mapping[str, str]) -> str:
    """Like `paste`, for text that will not."""
    return unshield(paste(text, values))


def mapped(value: T, change: Callable[[str], str]) -> T:
    """A copy of a string, tuple, dict or dataclass with every string in it changed."""
    made: Any = value
    if isinstance(value, str):
        made = change(value)
    elif isinstance(value, tuple):
        made = tuple(mapped(item, change) for item in value)
    elif isinstance(value, dict):
        made = {key: mapped(item, change) for key, item in value.items()}
    elif is_dataclass(value) and not isinstance(value, type):
        parts = {part.name: mapped(getattr(value, part.name), change) for part in fields(value)}
        made = replace(value, **parts)
    return cast(T, made)


def compact_json(value: Any) -> str:
    """JSON as upstream writes it into labels and metadata, where scripts may compare it."""
    text = json.dumps(value, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
    return re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", text)
