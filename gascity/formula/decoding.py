"""Reads a parsed file into the dataclasses of the schema, and collects every problem on the way.

The dataclasses drive it, without pydantic, whose import alone would double `gc formula show`.
"""

from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from gascity.formula import limits
from gascity.formula.problems import Origin, Problem
from gascity.formula.schema import CheckSpec, Draft, Located, Requires, ScriptSpec, VarSpec
from gascity.formula.spelling import near_miss

T = TypeVar("T")

_WRONG = object()
_SORTS = {str: "a quoted string", int: "a whole number", bool: "true or false"}
_CONTAINERS: dict[type, str] = {dict: "a table", list: "a list"}
_ADVICE = {"count": '; to take it from a variable, write range = "1..{n}"'}
# Real formulas use words close to these for their own purposes.
_NOT_MISSED = {"run", "labels", "ralph", "required_unless"}
_REFUSED = {CheckSpec: ("exec", "inference"), ScriptSpec: ("exec", "inference")}


class Decoder:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.notes: list[Problem] = []
        self._depth = 0

    def table(self, cls: type[T], table: dict[str, Any], origin: Origin) -> T:
        sort: type = cls
        known = _keys(sort)
        values = {}
        for key, raw in table.items():
            entry = known.get(key) or known.get(key.lower())
            if entry is None:
                # A slip is read as what was meant, so that it causes no further complaints.
                entry = known.get(self._unknown(cls, key, origin))
                if entry is None or entry[0] in values:
                    continue
            if entry[0] in values:
                self.problems.append(origin.problem(key, "is set twice, in two spellings"))
            elif type(raw) is entry[1]:
                values[entry[0]] = raw
            elif raw is not None:
                value = self._value(entry[1], raw, origin.at(key))
                if value is not _WRONG:
                    values[entry[0]] = value
        made = cls(**values)
        if isinstance(made, Located):
            made.origin = origin
        return made

    def _unknown(self, cls: type, key: str, origin: Origin) -> str:
        """Report the key, and return the one that was meant, if any."""
        known = _keys(cls)
        if meant := near_miss(key, (name for name in known if name not in _NOT_MISSED)):
            self.problems.append(origin.problem(key, f'unknown key; did you mean "{meant}"?'))
        elif cls is Requires or key in _REFUSED.get(cls, ()):
            self.problems.append(origin.problem(key, f"unknown key; use {', '.join(known)}"))
        else:
            self.notes.append(origin.problem(key, "unknown key, which has no effect"))
        return meant or ""

    def _value(self, hint: Any, raw: Any, origin: Origin) -> Any:
        shape, inner = _shape(hint)
        if hint is Any or type(raw) is hint:
            return raw
        if shape is Annotated:
            if isinstance(raw, dict | list):
                return self._wrong(origin, "a string, a number, true or false", raw)
            return str(raw).lower() if isinstance(raw, bool) else str(raw)
        if shape is tuple:
            if not isinstance(raw, list):
                return self._wrong(origin, "a list, in [brackets]", raw)
            items = (self._item(inner, item, origin, n) for n, item in enumerate(raw))
            return tuple(item for item in items if item is not _WRONG)
        if hint is VarSpec and not isinstance(raw, dict):
            raw = {"default": raw}
        if hint in _SORTS:
            return self._wrong(origin, _SORTS[hint], raw)
        if not isinstance(raw, dict):
            return self._wrong(origin, "a table", raw)
        if shape is dict:
            pairs = ((key, self._value(inner, item, origin.at(key))) for key, item in raw.items())
            return {key: item for key, item in pairs if item is not _WRONG}
        return self.table(hint, raw, origin)

    def _item(self, hint: Any, raw: Any, origin: Origin, number: int) -> Any:
        if type(raw) is hint:
            return raw
        name = raw.get("id") if isinstance(raw, dict) else None
        origin = Origin(origin.file, f"{origin.key}[{number}]" + (f" ({name})" if name else ""))
        if hint is not Draft:
            return self._value(hint, raw, origin)
        if self._depth == limits.NESTING:
            raise origin.error("", f"steps nest more than {limits.NESTING} deep")
        self._depth += 1
        step = self._value(hint, raw, origin)
        self._depth -= 1
        return step

    def _wrong(self, origin: Origin, wanted: str, raw: Any) -> object:
        found = _CONTAINERS.get(type(raw)) or f"{raw!r:.60}"
        advice = _ADVICE.get(origin.key.rpartition(".")[2], "")
        if isinstance(raw, dict) and ".metadata." in origin.key:
            advice = '; put quotes around a key that has dots, as in "gc.run_target"'
        self.problems.append(origin.problem("", f"must be {wanted}, not {found}{advice}"))
        return _WRONG


@cache
def _keys(cls: type) -> dict[str, tuple[str, Any]]:
    """For each key of a table: its field, and that field's type when it is set."""
    assert is_dataclass(cls)
    hints = get_type_hints(cls, include_extras=True)
    return {
        field.name.rstrip("_"): (field.name, _when_set(hints[field.name]))
        for field in fields(cls)
        if field.init
    }


def _when_set(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) in (Union, UnionType) else hint


@cache
def _shape(hint: Any) -> tuple[Any, Any]:
    """The container that a type is, if any, and the type of what it holds."""
    shape = get_origin(hint)
    return shape, shape and get_args(hint)[shape is dict]
