"""What a worktree holds that its branch does not."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from gascity.git import checkout as checkouts
from gascity.git.checkout import Checkout

CACHES = frozenset(("__pycache__", "node_modules", ".venv", ".DS_Store"))
"""Ignored files that tools make again. So is any directory with a CACHEDIR.TAG."""


@dataclass
class Contents:
    uncommitted: list[str] = field(default_factory=list)
    """Changed and untracked files."""
    ignored: list[str] = field(default_factory=list)
    """Other than caches."""
    stray: str = ""
    """Where HEAD is, if it has commits that the branch lacks."""
    nested: list[Path] = field(default_factory=list)
    """Worktrees inside it that hold work, and repositories, which are assumed to."""
    spent: list[Checkout] = field(default_factory=list)
    """Worktrees inside it that hold none."""

    @property
    def has_work(self) -> bool:
        return bool(self.uncommitted or self.stray or self.nested)


def uncommitted(tree: Checkout) -> list[str]:
    # A name with a final slash is a repository, whose files are not this one's to commit.
    return sorted({name for _, name in _status(tree) if not name.endswith("/")})


def untracked(tree: Checkout) -> list[str]:
    return [name for state, name in _status(tree) if state == "??" and not name.endswith("/")]


def inspect(tree: Checkout, *safe: str) -> Contents:
    """`safe` are commits that outlive the tree."""
    found = Contents(uncommitted(tree), _ignored(tree), _stray(tree, safe))
    for top in _repositories_in(tree.top.resolve()):
        inner = checkouts.at(top)
        ours = inner and inner.common == tree.common and checkouts.is_acknowledged(inner)
        if inner and ours and not (uncommitted(inner) or _stray(inner, safe)):
            found.spent.append(inner)
            place = top.relative_to(tree.top.resolve())
            found.ignored += [f"{place}/{name}" for name in _ignored(inner)]
        else:
            found.nested.append(top)
    return found


def _status(tree: Checkout, *options: str) -> list[tuple[str, str]]:
    listing = tree.git(
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--ignore-submodules=dirty",
        "-uall",
        *options,
    )
    return [(line[:2], line[3:]) for line in listing.split("\0") if line]


def _ignored(tree: Checkout) -> list[str]:
    def matters(path: Path) -> bool:
        inside = path.relative_to(tree.top)
        if CACHES.intersection(inside.parts):
            return False
        if any((tree.top / place / "CACHEDIR.TAG").exists() for place in (inside, *inside.parents)):
            return False
        if path.is_dir() and not path.is_symlink():
            return not (path / ".git").exists() and any(map(matters, path.iterdir()))
        # The links to packs' scripts are ours.
        return ".gc" not in inside.parts or not (path.is_symlink() or path.name == ".gitignore")

    names = (name for state, name in _status(tree, "--ignored=matching") if state == "!!")
    return [name for name in names if matters(tree.top / name)]


def _stray(tree: Checkout, safe: tuple[str, ...]) -> str:
    head = tree.resolve("HEAD")
    if not head or head in safe or not tree.count(head, *safe, "--remotes"):
        return ""
    return f"branch {branch}" if (branch := tree.branch()) else f"a detached HEAD ({head[:10]})"


def _repositories_in(top: Path) -> list[Path]:
    found = []
    for parent, directories, files in os.walk(top):
        bare = "HEAD" in files and "objects" in directories and "refs" in directories
        if ".git" in directories or (parent != str(top) and (bare or ".git" in files)):
            found.append(Path(parent))
        directories[:] = [] if bare else [name for name in directories if name != ".git"]
    return sorted(found)
