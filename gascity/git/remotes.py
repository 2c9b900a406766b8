"""Exchanging a branch with a repository's remote."""

from gascity.git.checkout import HEADS, Checkout, GitError


def default(repository: Checkout) -> str:
    """`origin`, or else the first; empty if there is none."""
    names = repository.git("remote").split()
    return "origin" if "origin" in names else next(iter(names), "")


def last_seen(repository: Checkout, remote: str, branch: str) -> str:
    return remote and repository.resolve(f"refs/remotes/{remote}/{branch}")


def fetch(repository: Checkout, remote: str, branch: str) -> str:
    """The commit that the remote has as this branch; empty if it has no such branch."""
    spec = f"+{HEADS}{branch}:refs/remotes/{remote}/{branch}"
    status, _, complaint = repository.attempt("fetch", "--quiet", "--no-tags", "--", remote, spec)
    if status and "couldn't find remote ref" not in complaint:
        raise GitError(f"could not fetch {branch} from {remote}: {complaint}")
    return "" if status else last_seen(repository, remote, branch)


def push(repository: Checkout, remote: str, commit: str, branch: str) -> bool:
    """Never forced. False if the remote's branch has commits that this one lacks."""
    spec = f"{commit}:{HEADS}{branch}"
    status, output, complaint = repository.attempt("push", "--porcelain", "--", remote, spec)
    if status and "[rejected]" not in output:
        raise GitError(f"could not push {branch} to {remote}: {complaint}")
    return not status


def everything_on(remote: str) -> str:
    """Stands for all of a remote's branches where `count` takes a commit."""
    return f"--remotes={remote}"


def unpushed(repository: Checkout, commit: str, branch: str, published: str) -> int:
    """How many commits lead to both this one and a local branch, but not to `published`."""
    tip = branch and repository.resolve(HEADS + branch)
    if not tip:
        return 0
    return repository.count(commit, published) - repository.count(commit, published, tip)


def is_branch_name(repository: Checkout, name: str) -> bool:
    return "\0" not in name and not repository.attempt("check-ref-format", HEADS + name)[0]
