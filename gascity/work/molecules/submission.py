"""`gt done`: hands a branch to the merge queue, closes the work and ends the session.

Git comes first and the store last, so a push that fails leaves the work open to try again.
"""

from dataclasses import dataclass, field
from pathlib import Path

from gascity.city.model import City
from gascity.engine.node import Outcome, Result
from gascity.errors import GasCityError
from gascity.formula.keys import FORMULA_NAME
from gascity.formula.variables import ISSUE
from gascity.git import checkout, contents, merging, remotes
from gascity.git.checkout import HEADS, Checkout
from gascity.store import beads, convoys, keys, molecules, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS
from gascity.store.sessions import Drain
from gascity.store.worktrees import WORKTREES
from gascity.work import edit, leaving, run_trees, targets
from gascity.work.molecules import hooks, progress
from gascity.work.molecules.hooks import Owner

COMPLETED = "completed"
STATUSES = (COMPLETED, "escalated", "deferred")


@dataclass(frozen=True, kw_only=True)
class Terms:
    status: str = COMPLETED
    issue: str = ""
    target: str = ""
    priority: int | None = None
    merge: bool = True
    push: bool = True
    committed_only: bool = False
    pre_verified: bool = False


@dataclass(frozen=True)
class Work:
    owner: Owner
    issue: Bead
    root: Bead
    """The molecule that works the issue, or the issue again."""
    target: str
    origin: str = ""
    """The branch that its run's worktree came from."""
    tree: Path | None = None
    """That worktree, if it is where the work is going on."""


@dataclass
class Branch:
    name: str = ""
    commit: str = ""
    commits: int = 0
    """Those that its target lacks."""
    remote: str = ""
    """Where it was pushed."""
    withheld: str = ""
    """Why it was not."""
    committed: list[str] = field(default_factory=list)


def find_work(db: Db, city: City, terms: Terms) -> Work:
    owner = hooks.caller(db)
    # Gas Town's formulas close the last step, or the issue itself, just before this.
    works = [(_issue_of(db, bead), progress.root_of(db, bead)) for bead in hooks.in_hand(db, owner)]
    if terms.issue:
        issue = beads.get(db, terms.issue)
        unbound = [r for i, r in works if i.id == r.id and FORMULA_NAME in r.metadata]
        works += [(_issue_of(db, b), progress.root_of(db, b)) for b in hooks.on_hook(db, owner)]
        roots = [*(r for i, r in works if i.id == issue.id), *unbound, progress.root_of(db, issue)]
        works = [(issue, roots[0])]
    if not works:
        raise GasCityError(f"nothing is on the hook of {owner.name}; name the work with --issue")
    issue, root = works[0]
    record = WORKTREES.find(db, root.id)
    target = (
        terms.target
        or targets.variables_of(root).get("base_branch")
        or (record and record.origin)
        or targets.rig_variables(city, issue.rig).get("base_branch", "")
    )
    if record is None:
        return Work(owner, issue, root, target)
    under_way = owner.session or not RUNS.get(db, root.id).outcome
    tree = run_trees.place_of(city.layout, root.rig, root.id) if under_way else None
    return Work(owner, issue, root, target, record.origin, tree)


def offer_branch(city: City, work: Work, directory: Path, terms: Terms) -> Branch:
    """Commit and push what is in the checkout. Empty for a patrol, and outside a git rig."""
    source = checkout.around(city.rigs[work.issue.rig].path) if work.issue.rig else None
    if source is None or keys.PATROL in work.root.metadata:
        return Branch()
    tree = _checkout_of(work, source, directory)
    remote = remotes.default(tree)
    known = [tree.resolve(HEADS + work.target), remotes.last_seen(tree, remote, work.target)]
    if not any(known) and tree.resolve("HEAD") and terms.target:
        raise GasCityError(f'there is no branch "{work.target}" to merge into')
    branch = Branch(tree.branch())
    if not terms.committed_only:
        branch.committed = _commit_the_rest(tree, source, work)
    branch.commit = tree.resolve("HEAD")
    if branch.commit and branch.name != work.target:
        branch.commits = tree.count(branch.commit, *known)
    elif known[1] and (ahead := tree.count(branch.commit, known[1]) if branch.commit else 0):
        branch.withheld = f"it is the target, and has {ahead} commit(s) that {remote} lacks"
    if branch.commits and not branch.name:
        raise GasCityError("HEAD is detached; put the work on a branch with `git switch -c NAME`")
    if branch.commits and remote and terms.push:
        try:
            _push(source, remote, work, branch)
        except GasCityError as error:
            advice = "The work is still open; --no-push submits the local branch"
            raise GasCityError(f"{error}\n{advice}") from None
    return branch


def _checkout_of(work: Work, source: Checkout, directory: Path) -> Checkout:
    """The rig's own comes last: an agent may have wandered there, and it is the user's."""
    session = work.owner.session
    places = [directory, Path(session.work_dir) if session else None, work.tree]
    found = (checkout.around(place) for place in places if place and place.is_dir())
    trees = [tree for tree in found if tree and tree.common == source.common]
    if not trees:
        raise GasCityError(f"run this in the checkout of {source.top} that holds the work")
    return min(trees, key=lambda tree: tree.top == source.top)


def _push(source: Checkout, remote: str, work: Work, branch: Branch) -> None:
    """From the rig's checkout, which is what a remote's relative path starts from."""
    published = remotes.everything_on(remote)
    for base in dict.fromkeys(name for name in (work.target, work.origin) if name != branch.name):
        if remotes.unpushed(source, branch.commit, base, published):
            remotes.fetch(source, remote, base)
        if count := remotes.unpushed(source, branch.commit, base, published):
            branch.withheld = f"it contains {count} commit(s) of {base} that {remote} lacks"
            return
    if not remotes.push(source, remote, branch.commit, branch.name):
        raise GasCityError(f"{branch.name} on {remote} has other commits; merge them first")
    branch.remote = remote


def conclude(db: Db, city: City, work: Work, branch: Branch, terms: Terms) -> Bead | None:
    """Returns the merge request, if there is one to make."""
    issue, request = beads.get(db, work.issue.id), None
    if branch.commits:
        issue.metadata[keys.BRANCH] = branch.name
    if terms.status == COMPLETED:
        issue.metadata.pop(keys.REJECTION_REASON, None)
        if branch.commits and terms.merge:
            request = _file_request(db, city, work, branch, terms)
    reason = f"submitted as {request.id}" if request else terms.status
    finished = terms.status == COMPLETED or issue.status == beads.CLOSED
    if not finished and not progress.is_poured(db, issue.id):
        issue.status, issue.assignee = terms.status, ""
    edit.save(db, issue)
    if finished:
        _pass_molecule(db, work.root.id, reason)
        if issue.id != work.root.id:
            hooks.pass_bead(db, beads.get(db, issue.id), reason)
    elif issue.id != work.root.id or progress.is_poured(db, issue.id):
        _fail_molecule(db, work.root.id, reason)
    if work.owner.session:
        leaving.drain(db, work.owner.session, Drain.ACKED)
    return request


def _issue_of(db: Db, hooked: Bead) -> Bead:
    root = progress.root_of(db, hooked)
    if root.id != hooked.id and keys.ROOT_BEAD_ID not in hooked.metadata:
        return hooked
    members = convoys.members(db, root.text(keys.INPUT_CONVOY))
    named = beads.find(db, targets.variables_of(root).get(ISSUE, ""))
    return members[0] if len(members) == 1 else named or root


def _commit_the_rest(tree: Checkout, source: Checkout, work: Work) -> list[str]:
    files = contents.uncommitted(tree)
    if files and tree.top == source.top:
        raise GasCityError(
            f"{tree.top} has uncommitted changes, which may be someone else's: "
            f"{merging.spell(files)}; commit yours, and leave the rest with --committed-only"
        )
    if files and (new := contents.untracked(tree)):
        raise GasCityError(
            f"{tree.top} has untracked files, which may not be meant for others to see: "
            f"{merging.spell(new)}; `git add` or delete them, or leave them with --committed-only"
        )
    if files:
        head = tree.resolve("HEAD")
        merging.adopt(tree, merging.snapshot(tree, f"Commit the rest of {work.issue.id}"), head)
    return files


def _file_request(db: Db, city: City, work: Work, branch: Branch, terms: Terms) -> Bead:
    issue = work.issue
    queued = molecules.merge_queue(db, issue.rig)
    earlier = next((each for each in queued if each.text(keys.BRANCH) == branch.name), None)
    request = earlier or Bead(
        id=beads.new_ids(db, city.rigs[issue.rig].prefix)[0],
        rig=issue.rig,
        title=f"Merge {issue.id}: {issue.title}",
        type=molecules.MERGE_REQUEST,
    )
    request.priority = issue.priority if terms.priority is None else terms.priority
    request.metadata |= {
        keys.BRANCH: branch.name,
        keys.COMMIT: branch.commit,
        keys.TARGET: work.target,
        keys.SOURCE_ISSUE: issue.id,
        keys.SOURCE_MOLECULE: work.root.id,
        keys.WORKER: work.owner.name,
        keys.PRE_VERIFIED: terms.pre_verified,
    }
    (edit.save if earlier else edit.create)(db, request)
    return request


def _pass_molecule(db: Db, root_id: str, reason: str) -> None:
    """The other steps of a v2 formula may be other agents', so they are left to its run."""
    if not progress.is_poured(db, root_id):
        hooks.pass_bead(db, beads.get(db, root_id), reason)
    elif not RUNS.get(db, root_id).graph:
        hooks.wind_up(db, root_id, reason)
    else:
        for bead in _held(db, root_id):
            hooks.pass_bead(db, bead, reason)


def _fail_molecule(db: Db, root_id: str, reason: str) -> None:
    root = beads.get(db, root_id)
    if held := _held(db, root_id):
        edit.fail(db, held[0], Result.HARD, reason)
    elif root.status != beads.CLOSED:
        root.metadata[keys.OUTCOME] = Outcome.CANCELED
        edit.close(db, root, reason, force=True)


def _held(db: Db, root_id: str) -> list[Bead]:
    return [beads.get(db, step.id) for step in runs.held_by(db, db.session) if step.run == root_id]
