"""The arithmetic of a loop's `range = "START..END"`."""

import ast
import math
import operator
import re
from collections.abc import Callable

from gascity.errors import GasCityError

_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_ARITHMETIC = re.compile(r"[0-9.+\-*/^()\s]{1,200}")


def numbers(text: str) -> range:
    """The numbers from start to end, both included. Raises OverflowError for an endless range."""
    start, dots, end = text.rpartition("..")
    if not dots:
        raise GasCityError(f'cannot read "{text:.200}"; write it like "1..3" or "1..{{n}}"')
    first, last = _evaluate(start), _evaluate(end)
    if last < first:
        raise GasCityError(f'"{text}" ends at {last}, before its start at {first}')
    return range(first, last + 1)


def _evaluate(text: str) -> int:
    try:
        if not _ARITHMETIC.fullmatch(text):
            raise ValueError
        # Floats, because 9^9^9 overflows at once where Python's integers would work it out.
        source = re.sub(r"[0-9.]+", lambda found: repr(float(found[0])), text)
        source = " ".join(source.replace("^", "**").split())
        if re.search(r"[0-9)] ?\(", source):
            raise ValueError
        return int(_value(ast.parse(source, mode="eval").body))
    except ZeroDivisionError:
        raise GasCityError(f'"{text}" divides by zero') from None
    except (SyntaxError, ValueError):
        raise GasCityError(
            f'cannot work out "{text:.200}"; a bound is made of numbers, + - * / ^, parentheses '
            "and variables in single braces, like {n}"
        ) from None


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=float(number)):
            return number
        case ast.UnaryOp(op=ast.USub()):
            return -_value(node.operand)
        case ast.BinOp() if type(node.op) in _OPERATIONS:
            return _OPERATIONS[type(node.op)](_value(node.left), _value(node.right))
    raise ValueError
