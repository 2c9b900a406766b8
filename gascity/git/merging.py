"""Merges are worked out among git's objects, and a checkout is touched only to fast-forward it."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gascity.git import contents
from gascity.git.checkout import Checkout, GitError

MOST_NAMED = 20
UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")

ADVANCING = "gc-advancing"
"""In a checkout's git directory during `advance`: the two commits."""

_OURSELVES = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Gas City"), ("EMAIL", "gc@localhost"))
}


class ConflictError(GitError):
    code = "conflict"


def spell(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def empty_root(repository: Checkout) -> str:
    """A commit to branch from where there is none. It is the same one every time."""
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2000-01-01T00:00:00Z")
    nothing = repository.git("mktree")
    return repository.git("commit-tree", "-m", "Start", nothing, env=_OURSELVES | dates)


def snapshot(tree: Checkout, message: str) -> str:
    """HEAD, with any uncommitted changes as a commit on top. The checkout stays as it is."""
    head, changed = tree.resolve("HEAD"), contents.uncommitted(tree)
    if not changed:
        return head
    if any((tree.git_dir / name).exists() for name in UNFINISHED):
        raise GitError(f"{tree.top} is in the middle of a merge or a rebase; finish or abort it")
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        shutil.copy2(tree.git_dir / "index", index["GIT_INDEX_FILE"])
        # `git add` would run git in each submodule, under a configuration that an agent wrote.
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        tree.git("update-index", *options, stdin="\0".join([*changed, ""]), env=index)
        files = tree.git("write-tree", env=index)
    return head if files == tree.resolve("HEAD^{tree}") else _commit(tree, files, message, head)


def adopt(tree: Checkout, commit: str, head: str) -> None:
    """Move from `head` to the snapshot that was taken of it. No file changes."""
    tree.git("update-ref", "-m", "gc: commit", "HEAD", commit, head)
    tree.git("read-tree", "--reset", commit)


def merge(repository: Checkout, ours: str, theirs: str, message: str) -> str:
    """A commit that holds both. No branch moves."""
    if ours and not repository.count(theirs, ours):
        return ours
    if not ours or not repository.count(ours, theirs):
        return theirs
    options = ("--write-tree", "--name-only", "--no-messages", "-z", "--allow-unrelated-histories")
    status, output, complaint = repository.attempt("merge-tree", *options, ours, theirs)
    files, *conflicts = output.rstrip("\0").split("\0")
    if status == 1 and files:
        raise ConflictError(spell(conflicts) or "a renamed directory")
    if status:
        raise GitError(f"git merge-tree, which needs git 2.38 or later, failed: {complaint}")
    return _commit(repository, files, message, ours, theirs)


def fast_forward(checkout: Checkout, commit: str) -> None:
    """Uncommitted changes stay. If any is in the way, nothing happens."""
    options = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-stat")
    status, _, complaint = checkout.attempt("merge", "--quiet", *options, commit)
    if in_the_way := [line.strip() for line in complaint.splitlines() if line.startswith("\t")]:
        raise ConflictError(
            f"uncommitted changes in {checkout.top} are in the way: {spell(in_the_way)}; "
            "commit or stash them. Nothing was changed"
        )
    if status:
        raise GitError(f"git merge failed in {checkout.top}: {complaint}")


def advance(tree: Checkout, head: str, commit: str) -> None:
    """Fast-forward a clean tree in such a way that `finish_advance` can, if this is cut short."""
    intent = tree.git_dir / ADVANCING
    intent.write_text(f"{head} {commit}\n")
    try:
        fast_forward(tree, commit)
    except GitError:
        intent.unlink()
        raise
    intent.unlink()


def finish_advance(tree: Checkout) -> None:
    """Files that were half written must not pass for an agent's uncommitted work."""
    intent = tree.git_dir / ADVANCING
    if not intent.is_file():
        return
    stated = re.fullmatch(rb"([0-9a-f]{40,64}) ([0-9a-f]{40,64})\n", intent.read_bytes())
    head, commit = map(bytes.decode, stated.groups()) if stated else ("", "")
    if head and head == tree.resolve("HEAD"):
        if paths := tree.git("diff-tree", "-r", "--name-only", "-z", head, commit):
            # From the old index, since `restore` refuses a path that is in neither it nor `commit`.
            options = ("--pathspec-from-file=-", "--pathspec-file-nul")
            literally = {"GIT_LITERAL_PATHSPECS": "1"}
            tree.git("reset", "--quiet", *options, head, stdin=paths, env=literally)
            tree.git("restore", "-SW", f"--source={commit}", *options, stdin=paths, env=literally)
        tree.git("update-ref", "-m", "gc: merge", "HEAD", commit, head)
    intent.unlink()


def _commit(repository: Checkout, files: str, message: str, *parents: str) -> str:
    nameless = repository.attempt("var", "GIT_COMMITTER_IDENT")[0]
    options = [word for parent in parents if parent for word in ("-p", parent)]
    return repository.git(
        "commit-tree", *options, files, stdin=message + "\n", env=_OURSELVES if nameless else {}
    )
