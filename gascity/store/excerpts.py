"""The end of each session's output, which its host copies to a shared store for the others."""

from dataclasses import dataclass, field

from gascity.store.database import Db
from gascity.store.table import Table


@dataclass(slots=True, kw_only=True)
class Excerpt:
    session: str
    host: str
    lines: list[str] = field(default_factory=list)
    total: int = 0
    """How many lines there have been in all."""
    whole: bool = False
    """The session has ended, and these are its last lines."""


EXCERPTS = Table("excerpts", Excerpt, key="session")


def unfinished(db: Db) -> list[str]:
    """This host's sessions whose last lines have yet to be copied."""
    return db.column("SELECT session FROM excerpts WHERE host = ? AND NOT whole", db.host)
