"""What things may be called. Names end up in paths, branches and bead ids."""

import re
from typing import NamedTuple

from gascity.errors import GasCityError


class NameRule(NamedTuple):
    noun: str
    pattern: str
    advice: str

    def fault(self, name: str) -> str:
        if len(name) <= 100 and re.fullmatch(self.pattern, name):
            return ""
        return f'"{name}" is not a valid {self.noun}: use {self.advice}, 100 at most'

    def require(self, name: str) -> None:
        if fault := self.fault(name):
            raise GasCityError(fault)


_WORD = r"[A-Za-z0-9][A-Za-z0-9_-]*"
_DOTTED = rf"{_WORD}(\.[A-Za-z0-9_-]+)*"
_ADVICE = "a letter or digit, then letters, digits, - and _"

AGENT = NameRule("agent name", _WORD, _ADVICE)
BINDING = NameRule("binding", _WORD, _ADVICE)
PROVIDER = NameRule("provider name", _DOTTED, _ADVICE)
RIG = NameRule("rig name", _DOTTED, _ADVICE)
PREFIX = NameRule("bead prefix", r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", "letters and digits")


def derive_prefix(name: str) -> str:
    """The initials of a name's words; for one word, all of a short one, else two letters."""
    words = re.findall(r"[A-Za-z0-9]+", re.sub(r"-(py|go)$", "", name))
    if len(words) == 1:
        words = re.split(r"(?<=[^A-Z])(?=[A-Z])", words[0])
    if len(words) > 1:
        return "".join(word[0] for word in words).lower()
    word = words[0].lower() if words else "gc"
    return word if len(word) <= 3 else word[:2]


def qualify(rig: str, binding: str, name: str) -> str:
    return (f"{rig}/" if rig else "") + (f"{binding}." if binding else "") + name


def near_miss(name: str, valid: list[str], cutoff: float) -> str | None:
    """The valid name that `name` is probably a slip for."""
    import difflib

    matches = difflib.get_close_matches(name.lower(), valid, n=1, cutoff=cutoff)
    return matches[0] if matches else None
