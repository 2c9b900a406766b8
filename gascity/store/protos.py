"""Protos: formulas that were frozen, whatever has become of their files since."""

from dataclasses import dataclass
from typing import Any

from gascity.store.database import Db
from gascity.store.table import Table

LABEL = "template"


@dataclass(slots=True, kw_only=True)
class Proto:
    bead: str
    parts: list[dict[str, Any]]
    """Each has a `formula`, its `sources`, and the `bond` that ties it to the part before."""


PROTOS = Table("protos", Proto, key="bead")


def in_rig(db: Db, rig: str) -> list[Proto]:
    return PROTOS.select(db, "CROSS JOIN beads WHERE id = bead AND rig = ? ORDER BY bead", rig)


def named(db: Db, rig: str, name: str) -> Proto | None:
    return PROTOS.first(db, "JOIN beads ON id = bead WHERE rig = ? AND bead = ?", rig, name)
