"""Each run's worktree and branch. The record is written before either is made."""

from dataclasses import dataclass

from gascity.store.database import Db
from gascity.store.table import Table


@dataclass(slots=True, kw_only=True)
class Worktree:
    run: str
    host: str = ""
    """The run whose tree it shares, in which case nothing else is set."""
    repository: str = ""
    """The git directory that all of the repository's checkouts share."""
    entry: str = ""
    """Its name under `worktrees/` there."""
    branch: str = ""
    origin: str = ""
    """The branch that it came from; empty for a detached HEAD, and for a child run."""
    base: str = ""
    """The commit that it started from, or the last that was landed."""
    landed: bool = False


WORKTREES = Table("worktrees", Worktree, key="run")


def put(db: Db, worktree: Worktree) -> None:
    db.run("DELETE FROM worktrees WHERE run = ?", worktree.run)
    WORKTREES.insert(db, worktree)


def host_of(db: Db, run: str) -> str:
    """The run whose tree this one works in: itself, unless it shares one."""
    return str(db.value("SELECT host FROM worktrees WHERE run = ?", run) or run)


def below(db: Db, run: str) -> list[Worktree]:
    """The trees of the runs under this one, however deep."""
    return WORKTREES.select(
        db,
        """WHERE host = '' AND run != ? AND run IN (
            WITH RECURSIVE family (id) AS (
                SELECT ? UNION SELECT runs.id FROM family CROSS JOIN runs
                WHERE parent = family.id AND parent != '')
            SELECT id FROM family) ORDER BY run""",
        run,
        run,
    )
