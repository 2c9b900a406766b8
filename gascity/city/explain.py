"""A city's settings as `gc config show` tells them: each with its file, and secrets masked."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from gascity import durations
from gascity.city.model import City
from gascity.city.settings import Setting

MASK = "********"

_SECRET_NAME = re.compile(
    r"secret|token|passw|passphrase|credential|cookie|private|apikey|"
    r"(^|[._-])(key|pass|pwd|pat|auth|authorization|dsn)($|[._-])",
    re.IGNORECASE,
)
_SECRET_TEXT = re.compile(
    r"(?<=://)[^/@\s]*:[^/@\s]+(?=@)|(?<=Bearer )\S+|-----BEGIN (?s:.*)|"
    r"\b(sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{8,}"
)


class Explained(NamedTuple):
    section: str
    key: str
    value: Any
    files: tuple[Path, ...]
    """Empty for a default, or a value that is derived."""


def explain(city: City) -> list[Explained]:
    defaults = _defaults(city)
    found = []
    for section, settings in city.settings.items():
        entries = {key: Setting(value, ()) for key, value in defaults.get(section, {}).items()}
        for key, (value, files) in sorted((entries | dict(settings.entries)).items()):
            found.append(Explained(section, key, masked(key, value), files))
    return found


def _defaults(city: City) -> dict[str, dict[str, Any]]:
    values: dict[str, dict[str, Any]] = {
        "workspace": {"name": city.name, "prefix": city.rigs[""].prefix}
    }
    for rig in city.rigs.values():
        values[f"rigs.{rig.name}"] = {"prefix": rig.prefix}
    for provider in city.providers.values():
        values[f"providers.{provider.name}"] = {"command": provider.command}
    for agent in city.agents.values():
        formula = agent.default_sling_formula
        values[f"agents.{agent.name}"] = {
            "max_active_sessions": agent.max_active_sessions,
            "hang_timeout": durations.spell(agent.hang_timeout),
        } | ({"default_sling_formula": formula} if formula else {})
    return values


def masked(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: masked(name, item) for name, item in value.items()}
    if isinstance(value, list):
        return [masked(key, item) for item in value]
    if not isinstance(value, str):
        return value
    return MASK if value and _SECRET_NAME.search(key) else _SECRET_TEXT.sub(MASK, value)
