"""The lock files that a killed git leaves behind, and that would stop a run for good."""

import re
from contextlib import suppress
from pathlib import Path

_TAKEN = re.compile(r"'([^\n']*\.lock)': File exists")
# A run's worktree and its branch. The user's are left alone: an editor may hold those without git.
_OURS = re.compile(r"worktrees/[^/]+-[0-9a-f]{6}/\w+\.lock|refs/heads/gc[/-][^/]+\.lock")
_CLOCK_SLACK = 2.0
"""A process's start time is known only to the second."""


def in_the_way(complaint: str) -> Path | None:
    found = _TAKEN.search(complaint)
    return Path(found[1]) if found else None


def clear_if_abandoned(common: Path, lock: Path) -> bool:
    """Remove a run's lock if no live git is old enough to have made it."""
    import psutil

    with suppress(OSError, ValueError):
        if not _OURS.fullmatch(lock.resolve().relative_to(common.resolve()).as_posix()):
            return False
        seen = lock.stat()
        for process in psutil.process_iter():
            with suppress(psutil.NoSuchProcess):
                is_git = process.name().startswith("git") and process.status() != "zombie"
                if is_git and process.create_time() <= seen.st_mtime + _CLOCK_SLACK:
                    return False
        if lock.stat() == seen:
            lock.unlink()
            return True
    return False
