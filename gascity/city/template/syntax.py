"""Parses a template into nodes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gascity.errors import GasCityError


class Place(NamedTuple):
    file: str
    line: int


class TemplateError(GasCityError):
    def __init__(self, place: Place, reason: str) -> None:
        super().__init__(f"{place.file}:{place.line}: {reason}")
        self.place = place
        self.reason = reason


class Literal(NamedTuple):
    value: str | int | bool


class Field(NamedTuple):
    name: str
    """Empty for the dot itself."""


class Call(NamedTuple):
    function: str
    arguments: tuple["Expression", ...]


Expression = Literal | Field | Call


class Print(NamedTuple):
    place: Place
    expression: Expression


class Include(NamedTuple):
    place: Place
    name: str
    expression: Expression


class If(NamedTuple):
    place: Place
    expression: Expression
    then: list["Node"]
    otherwise: list["Node"]


Node = str | Print | Include | If


@dataclass
class Template:
    body: list[Node] = field(default_factory=list)
    fragments: dict[str, list[Node]] = field(default_factory=dict)


class _Action(NamedTuple):
    place: Place
    words: list[str]


_SPACE = " \t\r\n"
_OPEN = re.compile(r"\{\{(-[ \t\r\n])?")
_CLOSE = re.compile(r"(\s+-)?\}\}|\s+\}\}")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_WORD = re.compile(r"""\s*("(?:[^"\\\n]|\\.)*"|`[^`]*`|[()|]|[^\s()|"`}]+)""")
_UNSUPPORTED = ("range", "with", "block", "break", "continue")


def parse(text: str, file: str, first_line: int = 1) -> Template:
    template = Template()
    try:
        template.body, stop = _nodes(_scan(text, file, first_line), template, top=True)
    except RecursionError:
        raise TemplateError(Place(file, first_line), "nested too deeply") from None
    if stop:
        raise TemplateError(stop.place, f"{{{{{stop.words[0]}}}}} has no matching {{{{if}}}}")
    return template


def nodes_in(nodes: list[Node]) -> Iterator[Print | Include | If]:
    """Every action, those in branches included."""
    pending = nodes[::-1]
    while pending:
        if not isinstance(node := pending.pop(), str):
            yield node
            if isinstance(node, If):
                pending += (node.then + node.otherwise)[::-1]


def expressions_in(node: Print | Include | If) -> Iterator[Expression]:
    pending = [node.expression]
    while pending:
        yield (expression := pending.pop())
        if isinstance(expression, Call):
            pending += expression.arguments[::-1]


def _scan(text: str, file: str, line: int) -> Iterator[str | _Action]:
    """Runs of text, already trimmed, and actions as words."""
    position = counted = 0
    while opening := _OPEN.search(text, position):
        before = text[position : opening.start()]
        yield before.rstrip(_SPACE) if opening[1] else before
        line += text.count("\n", counted, opening.start())
        counted, place = opening.start(), Place(file, line)
        comment = _COMMENT.match(text, opening.end())
        position = (comment or opening).end()
        words: list[str] = []
        while not (closing := _CLOSE.match(text, position)):
            if comment or not (word := _WORD.match(text, position)):
                raise TemplateError(place, "{{ is not closed by }}, or a quote in it is not")
            words.append(word[1])
            position = word.end()
        position = closing.end()
        while closing[1] and position < len(text) and text[position] in _SPACE:
            position += 1
        if words:
            yield _Action(place, words)
        elif not comment:
            raise TemplateError(place, "there is nothing between {{ and }}")
    yield text[position:]


def _nodes(
    items: Iterator[str | _Action], template: Template, top: bool = False
) -> tuple[list[Node], _Action | None]:
    """The nodes up to the next `else` or `end`, and that action."""
    nodes: list[Node] = []
    for item in items:
        if isinstance(item, str):
            nodes.append(item)
            continue
        place, (keyword, *rest) = item
        if keyword in ("else", "end"):
            return nodes, item
        if keyword in _UNSUPPORTED:
            raise TemplateError(place, f"{{{{{keyword}}}}} is not supported")
        if keyword == "if":
            nodes.append(_if(place, rest, items, template))
        elif keyword == "template":
            argument = _expression(place, rest[1:]) if rest[1:] else Literal("")
            nodes.append(Include(place, _name(item), argument))
        elif keyword == "define":
            if not top or len(rest) > 1:
                raise TemplateError(place, "{{define}} takes one name, and cannot be nested")
            name = _name(item)
            template.fragments[name], stop = _nodes(items, template)
            _expect_end(place, "define", stop)
        else:
            nodes.append(Print(place, _expression(place, item.words)))
    return nodes, None


def _if(place: Place, words: list[str], items: Iterator[str | _Action], template: Template) -> If:
    condition = _expression(place, words)
    then, stop = _nodes(items, template)
    otherwise: list[Node] = []
    if stop and stop.words[:2] == ["else", "if"]:
        return If(place, condition, then, [_if(stop.place, stop.words[2:], items, template)])
    if stop and stop.words == ["else"]:
        otherwise, stop = _nodes(items, template)
    _expect_end(place, "if", stop)
    return If(place, condition, then, otherwise)


def _expect_end(place: Place, keyword: str, stop: _Action | None) -> None:
    if stop is None:
        raise TemplateError(place, f"{{{{{keyword}}}}} has no {{{{end}}}}")
    if stop.words != ["end"]:
        raise TemplateError(stop.place, f"expected {{{{end}}}}, not {{{{{' '.join(stop.words)}}}}}")


def _name(action: _Action) -> str:
    place, words = action
    if len(words) < 2 or words[1][0] not in '"`':
        raise TemplateError(place, f"{{{{{words[0]}}}}} needs a name in quotes")
    return _string(place, words[1])


def _expression(place: Place, words: list[str]) -> Expression:
    groups: list[list[Expression]] = [[]]
    for word in words:
        if word == "(":
            groups.append([])
        elif word == ")" and len(groups) > 1:
            inner = _command(place, groups.pop())
            groups[-1].append(inner)
        else:
            groups[-1].append(_operand(place, word))
    if len(groups) > 1:
        raise TemplateError(place, "( is not closed")
    return _command(place, groups[0])


def _command(place: Place, operands: list[Expression]) -> Expression:
    match operands:
        case [only]:
            return only
        case [Call(function, ()), *arguments]:
            return Call(function, tuple(arguments))
        case []:
            raise TemplateError(place, "a value is missing")
    raise TemplateError(place, "only a function takes arguments, and it comes first: eq .A .B")


def _operand(place: Place, word: str) -> Expression:
    if word[0] in '"`':
        return Literal(_string(place, word))
    if word in ("true", "false"):
        return Literal(word == "true")
    if re.fullmatch(r"[+-]?[0-9]{1,18}", word):
        return Literal(int(word))
    if re.fullmatch(r"\.\w*", word):
        return Field(word[1:])
    if word.isidentifier():
        return Call(word, ())
    kind = {"|": "pipes are", "$": "variables are"}.get(word[0], f'"{word}" is')
    raise TemplateError(place, f"{kind} not supported")


def _string(place: Place, word: str) -> str:
    if word[0] == "`" or "\\" not in word:
        return word[1:-1]
    try:
        if re.fullmatch(r'(?:[^\\]|\\[abfnrtv\\"xuU0-7])*', word):
            return word[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape")
    except UnicodeDecodeError:
        pass
    raise TemplateError(place, f"{word} has an invalid escape")
