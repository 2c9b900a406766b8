"""The agents of the last good configuration, so that routing and claiming need not load it."""

from dataclasses import dataclass

from gascity.store.database import Db
from gascity.store.table import Table

# The orchestrator's own pools. No agent can have these names.
CHECKS = "(check)"
COMMANDS = "(run)"
OWN = (CHECKS, COMMANDS)


@dataclass(slots=True, kw_only=True)
class Pool:
    name: str
    rig: str = ""
    provider: str = ""
    cap: int
    isolated: bool = False
    """Its sessions work in their run's worktree."""
    unpriced: bool = False
    """Its model's cost cannot be known, so no budget could hold it."""
    suspended: bool = False


POOLS = Table("pools", Pool, key="name")


def every(db: Db) -> list[Pool]:
    return POOLS.select(db, "ORDER BY name")


def replace(db: Db, pools: list[Pool]) -> None:
    db.run("DELETE FROM pools")
    POOLS.insert(db, *pools)


def resolve(db: Db, name: str, rig: str) -> str:
    """The pool in `rig` that an agent's name stands for, if there is one."""
    found = db.value(
        "SELECT name FROM pools WHERE rig = ? AND name NOT IN (?, ?) AND name IN (?, ?)",
        *(rig, *OWN, name, f"{rig}/{name}"),
    )
    return str(found or "")
