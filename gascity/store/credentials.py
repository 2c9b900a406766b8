"""Passwords and keys that a long-lived process needs, and that nothing it starts may inherit."""

import os
from collections.abc import Iterable

STORE_PASSWORD = "GC_STORE_PASSWORD"
STORE = (STORE_PASSWORD, "PGPASSWORD")
TEMPORAL = ("TEMPORAL_API_KEY", "TEMPORAL_TLS_CLIENT_KEY_DATA")

_withheld: dict[str, str] = {}


def withhold(names: Iterable[str]) -> None:
    for name in names:
        if name in os.environ:
            _withheld[name] = os.environ.pop(name)


def environment() -> dict[str, str]:
    """The whole environment, as it was before anything was withheld."""
    return {**os.environ, **_withheld}


def store_password() -> str | None:
    """None leaves it to libpq's files."""
    return next(filter(None, map(environment().get, STORE)), None)
