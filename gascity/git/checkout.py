"""A checkout of a git repository, and the one way in which git is run on it.

Agents write to checkouts from inside a sandbox, and this runs outside it. So git is told where its
directories are instead of reading that from the checkout, and it starts no hook, no monitor and no
git in a submodule. The repository's own `config` is trusted, since sandboxes keep it read-only.
"""

import errno
import fcntl
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gascity.errors import GasCityError
from gascity.git import locks

HEADS = "refs/heads/"
LOCK_PATIENCE = 5.0

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "submodule.recurse=false",
    "diff.ignoreSubmodules=dirty",
    "maintenance.auto=false",
    "gc.auto=0",
)
_INHERITED = ("GIT_CONFIG_", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_SSH", "GIT_LFS_", "GIT_EXEC_")
_NO_ROOM = re.compile("No space left|quota exceeded|Out of diskspace")
_LITTLE_ROOM = 1 << 20
_NAMES_A_PROGRAM = re.compile(rb"\[\s*(filter|merge|diff|gpg|include|remote|lfs)", re.IGNORECASE)


class GitError(GasCityError):
    code = "git_failed"


@dataclass(frozen=True)
class Checkout:
    top: Path
    git_dir: Path
    common: Path
    """What it shares with the repository's other checkouts: objects, branches, configuration."""

    def attempt(
        self, *arguments: str, stdin: str = "", env: Mapping[str, str] = {}
    ) -> tuple[int, str, str]:
        """Exit status, output and complaint. It waits a while for a lock that another git holds."""
        program = shutil.which("git")
        if program is None:
            raise GitError(f"{self.top} is a git checkout, but git is not on PATH; install it")
        own = self.git_dir / "config.worktree"
        if self.git_dir != self.common and own.is_file():
            # `git worktree add` copies this file, so it may just be the user's.
            users, text = self.common / own.name, own.read_bytes()
            if _NAMES_A_PROGRAM.search(text) and not (
                users.is_file() and users.read_bytes() == text
            ):
                raise GitError(f"{own} could make git run a program; look at it, and remove that")
        command = [program, f"--git-dir={self.git_dir}", f"--work-tree={self.top}"]
        command += [word for setting in _SETTINGS for word in ("-c", setting)]
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_INHERITED)
        }
        variables |= {"GIT_COMMON_DIR": str(self.common), "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        deadline = time.monotonic() + LOCK_PATIENCE
        while True:
            done = subprocess.run(
                [*command, *arguments],
                cwd=self.top,
                env={**variables, "GIT_TERMINAL_PROMPT": "0", **env},
                input=os.fsencode(stdin),
                capture_output=True,
                check=False,
            )
            complaint = done.stderr.decode(errors="replace").strip()
            lock = locks.in_the_way(complaint)
            if lock and locks.clear_if_abandoned(self.common, lock):
                continue
            if not lock or time.monotonic() > deadline:
                self._raise_if_passing(done.returncode, complaint)
                return done.returncode, os.fsdecode(done.stdout).removesuffix("\n"), complaint
            time.sleep(0.05)

    def _raise_if_passing(self, status: int, complaint: str) -> None:
        """Neither of these is git's answer, and a GitError would fail the step."""
        if status == -signal.SIGKILL:
            raise OSError(errno.EINTR, f"git was killed in {self.top}")
        if status and complaint:
            places = (place for place in (self.top, self.common) if place.exists())
            full = any(shutil.disk_usage(place).free < _LITTLE_ROOM for place in places)
            if full or _NO_ROOM.search(complaint):
                raise OSError(errno.ENOSPC, f"git has no room in {self.top}: {complaint}")

    def git(self, *arguments: str, stdin: str = "", env: Mapping[str, str] = {}) -> str:
        status, output, complaint = self.attempt(*arguments, stdin=stdin, env=env)
        if status:
            raise GitError(f"git {arguments[0]} failed in {self.top}: {complaint}")
        return output

    def resolve(self, name: str) -> str:
        """The id of the object that a name stands for; empty if there is none."""
        status, output, complaint = self.attempt("rev-parse", "--quiet", "--verify", name)
        if status > 1:
            raise GitError(f"git cannot read {self.top}: {complaint}")
        return output

    def branch(self) -> str:
        """Empty for a detached HEAD."""
        return self.attempt("symbolic-ref", "--quiet", "HEAD")[1].removeprefix(HEADS)

    def count(self, commit: str, *known: str) -> int:
        """How many commits lead to this one that lead to none of `known`."""
        return int(self.git("rev-list", "--count", commit, "--not", *filter(None, known), "--"))

    def linked(self, top: Path, entry: str) -> "Checkout":
        """Another checkout of this repository, whatever its own `.git` says."""
        return Checkout(top, self.common / "worktrees" / entry, self.common)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep out every other thread and process of ours that would change this repository."""
        descriptor = os.open(self.common, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def around(directory: Path) -> Checkout | None:
    """The checkout that a directory is in. This reads a few files and starts no process."""
    parts = os.path.realpath(directory).rstrip("/").split("/")
    tops = ("/".join(parts[:length]) + "/" for length in range(len(parts), 0, -1))
    return next(filter(None, (at(Path(t)) for t in tops if os.access(t + ".git", os.F_OK))), None)


def at(top: Path) -> Checkout | None:
    git_dir = top / ".git"
    if git_dir.is_file():
        git_dir = pointer(git_dir) or git_dir
    if not (git_dir / "HEAD").is_file():
        return None
    git_dir = git_dir.resolve()
    return Checkout(top, git_dir, pointer(git_dir / "commondir") or git_dir)


def is_acknowledged(checkout: Checkout) -> bool:
    """Whether the repository agrees that this is its checkout. Anyone can write a `.git` file."""
    dot_git = checkout.top / ".git"
    if checkout.git_dir == checkout.common:
        return checkout.git_dir == dot_git
    listed = checkout.git_dir.parent == checkout.common / "worktrees"
    return listed and pointer(checkout.git_dir / "gitdir") == dot_git


def pointer(file: Path) -> Path | None:
    """Where one of git's one-line files points."""
    if not file.is_file():
        return None
    try:
        named = os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
        return (file.parent / named).resolve()
    except (OSError, ValueError):
        return None
