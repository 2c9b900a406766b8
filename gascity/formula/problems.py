"""What is wrong with a formula, and where."""

from collections.abc import Iterable
from typing import NamedTuple

from gascity.errors import GasCityError

_SHOWN = 20


class Problem(NamedTuple):
    file: str
    key: str
    message: str

    def __str__(self) -> str:
        return ": ".join(part for part in self if part)


class FormulaError(GasCityError):
    code = "invalid_formula"

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_SHOWN]]
        if len(self.problems) > _SHOWN:
            lines.append(f"and {len(self.problems) - _SHOWN} more; `gc lint` lists them all")
        return "\n".join(lines)


class Origin(NamedTuple):
    """A table in a formula's file."""

    file: str = ""
    key: str = ""

    def at(self, key: str) -> "Origin":
        return Origin(self.file, f"{self.key}.{key}" if self.key and key else self.key or key)

    def problem(self, key: str, message: str) -> Problem:
        return Problem(*self.at(key), message)

    def error(self, key: str, message: str) -> FormulaError:
        return FormulaError([self.problem(key, message)])


def refuse(problems: Iterable[Problem]) -> None:
    """Raise the problems as one error, if there are any."""
    if found := list(problems):
        raise FormulaError(found)
