"""Making and removing worktrees. Both end or begin with a rename, so one that exists is whole."""

import os
import shutil
import stat
from pathlib import Path

from gascity.git import checkout as checkouts
from gascity.git.checkout import Checkout, GitError


def add(source: Checkout, tree: Checkout, branch: str) -> None:
    """Check a branch out as `tree`, clearing away whatever an earlier try left."""
    draft = tree.top.with_name(".new") / tree.git_dir.name
    listed = checkouts.pointer(tree.git_dir / "gitdir")
    if listed and listed.exists() and listed.parent != draft.resolve():
        raise GitError(f"the worktree {tree.top} was moved to {listed.parent}; move it back")
    delete(draft)
    delete(tree.git_dir)
    draft.parent.mkdir(parents=True, exist_ok=True)
    source.git("worktree", "add", "--quiet", "--no-checkout", str(draft), branch)
    source.linked(draft, tree.git_dir.name).git("read-tree", "--reset", "-u", "HEAD")
    # Git may have written relative paths, which the rename would break.
    (draft / ".git").write_bytes(b"gitdir: %s\n" % bytes(tree.git_dir))
    (tree.git_dir / "gitdir").write_bytes(bytes(tree.top.resolve() / ".git") + b"\n")
    draft.rename(tree.top)


def set_aside(tree: Checkout) -> None:
    """The quick half of removal."""
    _bin(tree).parent.mkdir(exist_ok=True)
    tree.top.rename(_bin(tree))


def purge(tree: Checkout, nested: list[Checkout]) -> None:
    """The slow half, for a tree that is no longer in its place."""
    for gone in (tree, *nested):
        listed = checkouts.pointer(gone.git_dir / "gitdir")
        if not (listed and listed.exists()):
            delete(gone.git_dir)
    delete(_bin(tree))


def _bin(tree: Checkout) -> Path:
    return tree.top.with_name(".old") / tree.git_dir.name


def delete(directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    if directory.is_dir() and not directory.is_symlink():
        # Some build tools make their caches read-only.
        for parent, names, _ in os.walk(directory):
            for path in (Path(parent, name) for name in names):
                if not path.is_symlink():
                    path.chmod(stat.S_IRWXU)
        shutil.rmtree(directory)


def every(source: Checkout) -> list[Checkout]:
    """The repository's checkouts that are still there."""
    entries = (source.common / "worktrees").glob("*/gitdir")
    places = [source.common, *filter(None, map(checkouts.pointer, entries))]
    found = filter(None, (checkouts.at(dot_git.parent) for dot_git in places))
    others = (c for c in found if c.common == source.common and checkouts.is_acknowledged(c))
    return list(dict.fromkeys((source, *others)))
