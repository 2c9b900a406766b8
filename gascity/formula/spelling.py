"""Tells a slip of the fingers from another word."""

from collections.abc import Iterable

_SLIPS = {"retries": "retry", "depends": "depends_on", "child": "children"}


def near_miss(word: str, real: Iterable[str]) -> str | None:
    """The real name that `word` was meant to be, if it is that close to one."""
    letters = _letters(word)
    for name in real:
        meant = _letters(name)
        if letters == meant or _SLIPS.get(letters) == name or _close(letters, meant):
            return name
    return None


def _letters(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "").strip()


def _close(word: str, meant: str) -> bool:
    # One changed letter turns a short word into another word (`date`, `gate`).
    if len(meant) <= 4 and len(word) == len(meant):
        return sorted(word) == sorted(meant) and _within(word, meant, 1)
    if len(meant) <= 3:
        return word == meant + "s"
    return _within(word, meant, 2 if len(meant) >= 9 else 1)


def _within(one: str, other: str, edits: int) -> bool:
    """Whether so many added, dropped, changed or swapped letters turn one into the other."""
    if abs(len(one) - len(other)) > edits:
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if not one or not other:
        return True
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return edits > 0 and any(_within(*rest, edits - 1) for rest in rests)
