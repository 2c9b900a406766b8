"""The conditions that are judged while a run goes on: a loop's `until`, and `compose.gate`."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from gascity.errors import GasCityError, did_you_mean
from gascity.formula.outputs import MISSING, as_text, field_of

STATUSES = ("pending", "in_progress", "complete", "failed")
CURRENT = "step"
"""The name of the step that the condition belongs to."""


class World(Protocol):
    """A run as a condition sees it. Steps go by their authored id, or by CURRENT."""

    def status(self, step: str) -> str | None:
        """One of STATUSES; None if there is no such step."""

    def output(self, step: str) -> Any:
        """Its parsed `gc.output_json`; None if it has none."""

    def children(self, step: str) -> Sequence[str]:
        """Names for its children, which the other methods understand."""

    def steps(self) -> Sequence[str]:
        """Names for all the steps that `steps.complete` counts."""

    def file_exists(self, path: str) -> bool: ...

    def env(self, name: str) -> str: ...


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}


class Comparison(NamedTuple):
    operator: str
    expected: str

    def __call__(self, actual: Any) -> bool:
        compare = _OPERATORS[self.operator]
        equality = self.operator in ("==", "!=")
        if actual is None or actual is MISSING:
            return equality and compare("", self.expected)
        text = as_text(actual)
        if not equality or type(actual) in (int, float):
            try:
                return compare(float(text), float(self.expected))
            except ValueError:
                pass
        return compare(text, self.expected)


class Field(NamedTuple):
    """`review.status == 'complete'`, or with a `path`, `review.output.approved == true`."""

    step: str
    path: str | None
    comparison: Comparison

    def holds_for(self, step: str, world: World) -> bool:
        status = world.status(step)
        if status is None:
            return False
        return self.comparison(
            status if self.path is None else field_of(world.output(step), self.path)
        )


class Aggregate(NamedTuple):
    """`children(x).all(…)`, `.any(…)` and `.count(…) >= 2`; `steps.complete >= 3` is a count."""

    over: str
    step: str
    each: Field
    matches: Comparison | None
    """What the number of matching steps must be; None for `all`."""


class Environment(NamedTuple):
    name: str
    comparison: Comparison


class FileExists(NamedTuple):
    path: str


Condition = Field | Aggregate | Environment | FileExists

_COMPARED = re.compile(r"([\w.-]+)\s*(==|!=|>=|<=|>|<)(?![=<>])\s*(.*)", re.DOTALL)
_FIELD = re.compile(r"(?:(.+?)\.)??(?:status|output\.(.+))")
_FILE = re.compile(r"""file\.exists\(['"](.+)['"]\)""", re.DOTALL)
_AGGREGATE = re.compile(
    r"(children|descendants|steps)\(([\w.-]+)\)\.(all|any|count)\((.+)\)"
    r"(?:\s*(==|!=|>=|<=|>|<)\s*(\d+))?",
    re.DOTALL,
)


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def parse(text: str) -> Condition:
    text = text.strip()
    if found := _FILE.fullmatch(text):
        return FileExists(found[1])
    if found := _AGGREGATE.fullmatch(text):
        over, step, function, inner, sign, number = found.groups()
        each = parse(inner)
        if not isinstance(each, Field) or (function == "count" and not sign):
            raise _unreadable(text)
        at_least_one = Comparison(">", "0") if function == "any" else None
        return Aggregate(over, step, each, Comparison(sign, number) if sign else at_least_one)
    if not (found := _COMPARED.fullmatch(text)) or not found[3]:
        raise _unreadable(text)
    subject, comparison = found[1], Comparison(found[2], unquote(found[3]))
    head, _, rest = subject.partition(".")
    if head == "env" and rest:
        return Environment(rest, comparison)
    if field := _FIELD.fullmatch(subject):
        if field[2] is None and "{" not in comparison.expected:
            _check_status(comparison.expected)
        return Field(field[1] or CURRENT, field[2], comparison)
    if head == "steps":
        _check_status(rest)
        return Aggregate("steps", CURRENT, Field(CURRENT, None, Comparison("==", rest)), comparison)
    raise _unreadable(text)


def named_steps(condition: str) -> list[str]:
    """The authored ids that a condition mentions."""
    match parse(condition):
        case Field(step=step) | Aggregate(over="children" | "descendants", step=step):
            return [] if step == CURRENT else [step]
    return []


def holds(condition: str | Condition, world: World) -> bool:
    parsed = parse(condition) if isinstance(condition, str) else condition
    match parsed:
        case FileExists():
            return world.file_exists(parsed.path)
        case Environment():
            return parsed.comparison(world.env(parsed.name))
        case Field():
            return parsed.holds_for(parsed.step, world)
        case Aggregate():
            verdicts = [parsed.each.holds_for(step, world) for step in _members(parsed, world)]
            # `all` of nothing is false, so that a gate does not open before the children exist.
            return (
                parsed.matches(sum(verdicts))
                if parsed.matches
                else bool(verdicts) and all(verdicts)
            )


def _members(aggregate: Aggregate, world: World) -> Iterator[str]:
    if aggregate.over == "steps":
        yield from world.steps()
        return
    seen, todo = {aggregate.step}, [aggregate.step]
    while todo:
        for child in world.children(todo.pop()):
            yield child
            if aggregate.over == "descendants" and child not in seen:
                seen.add(child)
                todo.append(child)


def _check_status(status: str) -> None:
    if status not in STATUSES:
        raise GasCityError(
            f'"{status}" is not one of the statuses {", ".join(STATUSES)}'
            + did_you_mean(status, STATUSES)
        )


def _unreadable(text: str) -> GasCityError:
    return GasCityError(
        f"cannot read the condition \"{text}\"; write it like probe.status == 'complete', "
        "probe.output.ready == true, children(probe).all(status == 'complete') "
        "or steps.complete >= 3"
    )
