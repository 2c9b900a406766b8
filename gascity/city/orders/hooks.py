"""A scope's bead hooks, as the event orders that they amount to."""

import os
from collections.abc import Iterator
from pathlib import Path

from gascity.city.model import Rig
from gascity.city.orders.model import Order

EVENTS = {"create": "bead.created", "update": "bead.updated", "close": "bead.closed"}
TIMEOUT = 10.0
# The Go Gas City leaves hooks that copy each change into its event log. Here that would double it.
FORWARDERS = (b"# gc-hook-stamp:", b"# Installed by gc")


def hook_directory(rig: Rig) -> Path:
    return rig.path / ".beads" / "hooks"


def read_hooks(rig: Rig) -> Iterator[Order]:
    for verb, event_type in EVENTS.items():
        script = hook_directory(rig) / f"on_{verb}"
        if os.access(script, os.R_OK | os.X_OK) and script.is_file() and not _forwards(script):
            yield Order(
                name=f"hook:{script.name}",
                rig=rig.name,
                home=rig.name,
                source=script,
                trigger="event",
                on=event_type,
                action="hook",
                body=verb,
                timeout=TIMEOUT,
            )


def _forwards(script: Path) -> bool:
    with script.open("rb") as file:
        head = file.read(1024)
    return any(mark in head for mark in FORWARDERS)
