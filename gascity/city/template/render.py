"""Evaluates a parsed template."""

import json
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from gascity.city.template.syntax import (
    Call,
    Expression,
    Field,
    If,
    Include,
    Literal,
    Node,
    Print,
    TemplateError,
    expressions_in,
    nodes_in,
)
from gascity.errors import did_you_mean

Fields = Mapping[str, str | Callable[[], str]]
"""A field that is costly to work out is given as a function."""
Fragments = Mapping[str, list[Node] | TemplateError]
"""A fragment whose file does not parse holds the error, which matters only if it is used."""

_MAX_DEPTH = 40
_MANY = 1000


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        raise ValueError("the dot holds all fields here; name one, like .AgentName")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _comparing(test: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    def compare(first: Any, *others: Any) -> bool:
        for other in others:
            if type(first) is not type(other) or isinstance(first, Mapping):
                raise ValueError(
                    f"cannot compare {json.dumps(_text(first))} with {_text(other)}: "
                    "their types differ, and fields are strings"
                )
        return any(test(first, other) for other in others)

    return compare


def _printf(pattern: Any, *values: Any) -> str:
    verbs = [verb for verb in re.findall("%.?", _text(pattern)) if verb != "%%"]
    if len(verbs) != len(values) or not set(verbs) <= {"%s", "%v", "%d", "%q"}:
        raise ValueError("printf takes one value for each %s, %v, %d or %q, and no other verb")
    texts = (
        json.dumps(_text(value), ensure_ascii=False) if verb == "%q" else _text(value)
        for verb, value in zip(verbs, values, strict=True)
    )
    return re.sub("%.", lambda verb: "%" if verb[0] == "%%" else next(texts), _text(pattern))


class _Function(NamedTuple):
    least: int
    most: int
    apply: Callable[..., Any] | None
    """None for those that the renderer evaluates itself."""


_FUNCTIONS = {
    "and": _Function(1, _MANY, None),
    "or": _Function(1, _MANY, None),
    "not": _Function(1, 1, operator.not_),
    "eq": _Function(2, _MANY, _comparing(operator.eq)),
    **{
        name: _Function(2, 2, _comparing(getattr(operator, name)))
        for name in ("ne", "lt", "le", "gt", "ge")
    },
    "printf": _Function(1, _MANY, _printf),
    "cmd": _Function(0, 0, lambda: "gc"),
    "basename": _Function(1, 1, lambda name: _text(name).rpartition("/")[2]),
    # Commands find a session by its agent's name.
    "session": _Function(1, 1, _text),
    "templateFirst": _Function(1, _MANY, None),
}


def faults_in(nodes: list[Node]) -> Iterator[TemplateError]:
    """Calls that cannot work, in branches that are taken or not."""
    for node in nodes_in(nodes):
        for name, arguments in (part for part in expressions_in(node) if isinstance(part, Call)):
            if name not in _FUNCTIONS:
                yield TemplateError(
                    node.place,
                    f'unknown function "{name}" (a field is written .{name}, and literal braces '
                    '{{"{{"}})' + did_you_mean(name, _FUNCTIONS),
                )
            elif not _FUNCTIONS[name].least <= len(arguments) <= _FUNCTIONS[name].most:
                yield TemplateError(node.place, f"{name} cannot take {len(arguments)} argument(s)")


class Renderer:
    """A field that does not exist renders as nothing, unless `strict`."""

    def __init__(self, fragments: Fragments, *, strict: bool = False) -> None:
        self._fragments = fragments
        self._strict = strict
        self._depth = 0

    def render(self, nodes: list[Node], dot: Any) -> str:
        for fault in faults_in(nodes):
            raise fault
        return "".join(node if isinstance(node, str) else self._node(node, dot) for node in nodes)

    def fragment(self, name: str, dot: Any) -> str:
        """Raises ValueError if there is no such fragment."""
        if name not in self._fragments:
            hint = did_you_mean(name, self._fragments)
            raise ValueError(f'no template-fragments directory defines "{name}"{hint}')
        nodes = self._fragments[name]
        if isinstance(nodes, TemplateError):
            raise nodes
        if self._depth >= _MAX_DEPTH:
            raise ValueError(f'fragment "{name}" includes itself without end')
        self._depth += 1
        try:
            return self.render(nodes, dot)
        finally:
            self._depth -= 1

    def _node(self, node: Print | Include | If, dot: Any) -> str:
        try:
            if isinstance(node, Print):
                return _text(self._value(node.expression, dot))
            if isinstance(node, Include):
                return self.fragment(node.name, self._value(node.expression, dot))
            taken = node.then if self._value(node.expression, dot) else node.otherwise
            return self.render(taken, dot)
        except ValueError as error:
            raise TemplateError(node.place, str(error)) from None
        except RecursionError:
            raise TemplateError(node.place, "nested too deeply") from None

    def _value(self, expression: Expression, dot: Any) -> Any:
        if isinstance(expression, Literal):
            return expression.value
        if isinstance(expression, Field):
            return self._field(expression.name, dot) if expression.name else dot
        name = expression.function
        values = (self._value(argument, dot) for argument in expression.arguments)
        if apply := _FUNCTIONS[name].apply:
            return apply(*values)
        if name == "templateFirst":
            data, *candidates = values
            defined = [text for text in map(_text, candidates) if text in self._fragments]
            return self.fragment(defined[0], data) if defined else ""
        for value in values:
            if bool(value) == (name == "or"):
                break
        return value

    def _field(self, name: str, dot: Any) -> str:
        if not isinstance(dot, Mapping):
            raise ValueError(f'.{name} is not known here; pass the dot: {{{{template "NAME" .}}}}')
        if self._strict and name not in dot:
            raise ValueError(f'unknown field ".{name}"' + did_you_mean(name, dot))
        value = dot.get(name, "")
        return str(value() if callable(value) else value)
