"""The servers that city.toml names. Every `bd` call asks, so a city with none pays for no parse."""

import re
from typing import Any

from gascity.city.layout import Layout

TABLES = ("store", "temporal")
"""They can stand only in city.toml itself."""
DEFAULT_SCHEMA = "gascity"


def table(layout: Layout, name: str) -> dict[str, Any]:
    """One of `TABLES`, checked; empty if there is none."""
    try:
        text = layout.config.read_bytes()
    except FileNotFoundError:
        return {}
    key = name.encode()
    if key not in text or not re.search(rb"(?m)^\W*%b[\"' \t]*[].=]" % key, text):
        return {}
    from gascity.city.service_keys import read_table

    return read_table(layout.config, name)
