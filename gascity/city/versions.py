"""Picks a git tag for version constraints such as `^1.2` or `>=1.0, <2`."""

import re
from collections.abc import Iterable
from contextlib import suppress

from semantic_version import NpmSpec, Version


def best_tag(tags: Iterable[str], constraints: Iterable[str]) -> str | None:
    """The highest tag that is a version and meets every constraint."""
    try:
        specs = [NpmSpec(_npm_spelling(text)) for text in constraints]
    except ValueError:
        return None
    matching = {}
    for tag in tags:
        with suppress(ValueError):
            version = Version(tag.removeprefix("v"))
            if all(spec.match(version) for spec in specs or [NpmSpec("*")]):
                matching[version] = tag
    return matching[max(matching)] if matching else None


def _npm_spelling(constraint: str) -> str:
    spaced = " ".join(constraint.replace(",", " ").split())
    return re.sub(r"([<>=^~]) ?v?", r"\1", spaced)
