"""Checks TOML against a description of its keys.

Not pydantic, whose import alone would cost more than loading a large city does. A check
reports every fault and returns what is sound, so that a linter can carry on past them.
"""

import json
import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from gascity import durations
from gascity.city.names import NameRule, near_miss
from gascity.errors import GasCityError, did_you_mean


class Findings:
    def __init__(self) -> None:
        self.faults: list[str] = []
        self.ignored: list[tuple[str, bool]] = []
        """Keys with no effect, and whether each is a known one."""

    def mismatch(self, key: str, expected: str, value: Any) -> None:
        if isinstance(value, dict | list):
            found = "a table" if isinstance(value, dict) else "an array"
        else:
            found = json.dumps(value, default=str, ensure_ascii=False)[:60]
        self.faults.append(f"{key} must be {expected}, not {found}")


class Shape(Protocol):
    def check(self, value: Any, key: str, findings: Findings) -> Any:
        """The sound part of `value`, or None."""


class Scalar(NamedTuple):
    expected: str
    accepts: Callable[[Any], bool]

    def check(self, value: Any, key: str, findings: Findings) -> Any:
        if self.accepts(value):
            return value
        findings.mismatch(key, self.expected, value)
        return None


class Text(NamedTuple):
    """A string in which `fault` finds nothing wrong."""

    fault: Callable[[str], str]

    def check(self, value: Any, key: str, findings: Findings) -> Any:
        if STRING.check(value, key, findings) is None:
            return None
        if fault := self.fault(value):
            findings.faults.append(f"{key}: {fault}")
            return None
        return value


class Array(NamedTuple):
    item: Shape

    def check(self, value: Any, key: str, findings: Findings) -> Any:
        if not isinstance(value, list):
            of_tables = isinstance(self.item, Table)
            expected = f"an array of tables, written [[{key}]]" if of_tables else "an array"
            findings.mismatch(key, expected, value)
            return None
        items = (self.item.check(item, f"{key}[{i}]", findings) for i, item in enumerate(value))
        return [item for item in items if item is not None]


class ByName(NamedTuple):
    """A table whose keys the user chooses."""

    item: Shape
    rule: NameRule | None = None

    def check(self, value: Any, key: str, findings: Findings) -> Any:
        if ANY_TABLE.check(value, key, findings) is None:
            return None
        sound = {}
        for name, item in value.items():
            if self.rule and (fault := self.rule.fault(name)):
                findings.faults.append(f"{key}: {fault}")
            elif (item := self.item.check(item, f"{key}.{name}", findings)) is not None:
                sound[name] = item
        return sound


class Table:
    """`ignored` lists the keys of the Go Gas City that mean nothing here.

    Any other key is a fault if the table is `closed`, if it is a near miss, or if `elsewhere`
    says where it belongs. Otherwise it is let through, as the Go Gas City lets it through.
    """

    def __init__(
        self,
        keys: dict[str, Shape],
        *,
        required: str = "",
        ignored: str = "",
        closed: bool = True,
        elsewhere: dict[str, str] | None = None,
    ) -> None:
        self.keys = keys
        self.required = required.split()
        self.ignored = ignored.split()
        self.closed = closed
        self.elsewhere = elsewhere or {}

    def check(self, value: Any, key: str, findings: Findings) -> Any:
        if ANY_TABLE.check(value, key, findings) is None:
            return None
        start = f"{key}." if key else ""
        sound = {}
        for name, item in value.items():
            if name not in self.keys:
                self._stray(start, name, findings)
            elif (item := self.keys[name].check(item, start + name, findings)) is not None:
                sound[name] = item
        for name in self.required:
            if value.get(name, "") == "":
                findings.faults.append(f"{start}{name} is required")
        return sound if all(sound.get(name, "") != "" for name in self.required) else None

    def _stray(self, start: str, name: str, findings: Findings) -> None:
        unknown = f'unknown key "{start}{name}"'
        if name in self.ignored:
            findings.ignored.append((start + name, True))
        elif name in self.elsewhere:
            findings.faults.append(f'{unknown}; did you mean "{self.elsewhere[name]}"?')
        elif self.closed or near_miss(name, list(self.keys), 0.7):
            findings.faults.append(unknown + did_you_mean(name.lower(), self.keys))
        else:
            findings.ignored.append((start + name, False))


def choice(*allowed: str) -> Text:
    def fault(text: str) -> str:
        if text in allowed or not text:
            return ""
        return f'"{text}" is not one of {", ".join(allowed)}' + did_you_mean(text.lower(), allowed)

    return Text(fault)


def _duration_fault(text: str) -> str:
    try:
        return f'"{text}" is negative' if text and durations.seconds(text) < 0 else ""
    except GasCityError as error:
        return str(error)


STRING = Scalar("a string in quotes", lambda value: isinstance(value, str) and "\0" not in value)
STRINGS = Array(STRING)
STRING_TABLE = ByName(STRING)
FLAG = Scalar("true or false", lambda value: isinstance(value, bool))
INTEGER = Scalar("a whole number", lambda value: type(value) is int)
COUNT = Scalar("a whole number, 0 or more", lambda value: type(value) is int and value >= 0)
DOLLARS = Scalar(
    "a number of dollars, 0 or more",
    lambda value: type(value) in (int, float) and 0 <= value < math.inf,
)
ANY_TABLE = Scalar("a table", lambda value: isinstance(value, dict))
DURATION = Text(_duration_fault)
