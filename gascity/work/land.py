"""Bringing a run's work home: into the branch that it came from, or into its parent's tree."""

from dataclasses import dataclass, field
from pathlib import Path

from gascity.city.layout import Layout
from gascity.engine.node import Outcome
from gascity.errors import GasCityError, did_you_mean
from gascity.git import contents, merging, worktrees
from gascity.git.checkout import HEADS, Checkout
from gascity.git.contents import Contents
from gascity.git.merging import ConflictError, spell
from gascity.store import beads, events, runs
from gascity.store import worktrees as records
from gascity.store.database import Store
from gascity.store.runs import RUNS, Run
from gascity.store.worktrees import WORKTREES
from gascity.work import placement, run_trees
from gascity.work.run_trees import RunTree


@dataclass(frozen=True)
class Kept:
    path: Path
    why: str


@dataclass(frozen=True)
class Delivery:
    """Where the work of a run with a tree of its own stands."""

    branch: str
    origin: str
    landed: bool = False
    commits: int = 0
    """Those on the branch that are yet to be landed."""
    uncommitted: list[str] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)
    """Its tree, those nested in it and those of the runs under it, as far as they stay."""
    host: str = ""
    """Set if it is on another host, in which case no more is known of it."""


@dataclass(frozen=True)
class Landing:
    into: str
    commits: int
    committed: list[str]
    """The files that were uncommitted, and have landed too."""
    left: Delivery


def delivery(layout: Layout, store: Store, run: Run) -> Delivery | None:
    with store.read() as db:
        run = RUNS.get(db, records.host_of(db, run.id))
        record, host = WORKTREES.find(db, run.id), placement.elsewhere(db, run)
    if record is None:
        return None
    if host:
        return Delivery(record.branch, record.origin, record.landed, host=host)
    place = run_trees.place_of(layout, run.rig, run.id)
    why = "the run is working in it"
    if run.outcome:
        try:
            source = run_trees.source_of(layout, run)
            with source.locked():
                own = run_trees.find(layout, store, source, run)
                return _delivery(layout, store, run, own) if own else None
        except GasCityError as error:
            why = str(error)
    return Delivery(record.branch, record.origin, kept=[Kept(place, why)] * place.exists())


def _delivery(layout: Layout, store: Store, run: Run, own: RunTree) -> Delivery:
    record, tip, held = own.record, own.tip(), own.contents()
    origin = record.origin and own.source.resolve(HEADS + record.origin)
    kept = _kept(run, own, held)
    with store.read() as db:
        below = [(RUNS.get(db, r.run), r) for r in records.below(db, run.id)]
    for child, childs in below:
        theirs = run_trees.opened(layout, own.source, run.rig, childs)
        if theirs.exists:
            kept += _kept(child, theirs, theirs.contents())
    commits = own.source.count(tip, record.base, origin) if tip else 0
    return Delivery(record.branch, record.origin, record.landed, commits, held.uncommitted, kept)


def _kept(run: Run, own: RunTree, held: Contents) -> list[Kept]:
    if not own.exists or not run_trees.worth_keeping(run, own, held):
        return []
    reasons = [
        held.uncommitted and f"it has uncommitted changes: {spell(held.uncommitted)}",
        held.stray and f"it has commits on {held.stray} that {own.record.branch} lacks",
        held.nested and "there is work nested in it",
    ]
    why = "; ".join(reason for reason in reasons if isinstance(reason, str) and reason)
    if not why and (run.outcome is Outcome.PASS or own.record.landed):
        why = f"it has ignored files, which do not land: {spell(held.ignored)}"
    nested = "a nested worktree or repository, whose work does not land with the run"
    return [
        Kept(own.tree.top, why or f"`gc run resume {run.id}` goes on in it"),
        *(Kept(path, nested) for path in held.nested),
    ]


def land(
    layout: Layout,
    store: Store,
    run: Run,
    *,
    into: str = "",
    force: bool = False,
    committed_only: bool = False,
) -> Landing:
    """Merge a run's branch, with what it left uncommitted, or else raise and change nothing."""
    title = _permit(store, run, force)
    source = run_trees.source_of(layout, run)
    with source.locked():
        own = run_trees.find(layout, store, source, run)
        assert own is not None
        branch, head = own.record.branch, own.tip()
        on_branch = own.exists and own.tree.branch() == branch
        files = contents.uncommitted(own.tree) if on_branch and not committed_only else []
        work = own.snapshot() if files else head
        into, commits = into or own.record.origin, 0
        if work and source.count(work, own.record.base):
            ours, checkout = _destination(own, into)
            commits = source.count(work, ours)
            try:
                merged = merging.merge(source, ours, work, f"Merge {branch}: {title}")
            except ConflictError as conflict:
                raise ConflictError(
                    f"{branch} conflicts with {into or 'HEAD'} in {conflict}. Nothing was changed; "
                    + (f"commit what is uncommitted in {own.tree.top}, then " if files else "")
                    + f"to resolve it, run `git merge {branch}` on {into or 'HEAD'} in {source.top}"
                ) from None
            if checkout:
                merging.fast_forward(checkout, merged)
            else:
                source.git("update-ref", "-m", f"gc: land {run.id}", HEADS + into, merged, ours)
        if files:
            merging.adopt(own.tree, work, head)
        with store.write() as db:
            WORKTREES.update(db, own.record, base=work or own.record.base, landed=True)
            if commits:
                events.emit(db, "run.landed", run.id, message=into, run=run.id)
        run_trees.clear(store, run, own)
        with store.read() as db:
            below = [(RUNS.get(db, r.run), r) for r in records.below(db, run.id) if r.landed]
        for child, record in below:
            if (theirs := run_trees.opened(layout, source, run.rig, record)).exists:
                run_trees.clear(store, child, theirs)
        return Landing(into or "HEAD", commits, files, _delivery(layout, store, run, own))


def _permit(store: Store, run: Run, force: bool) -> str:
    """Returns the run's title."""
    with store.read() as db:
        top, record = runs.top(db, run), WORKTREES.find(db, run.id)
        title = beads.get(db, run.id).title
    if run.parent:
        raise GasCityError(f"run {run.id} merges into the run above it; land {top.id} instead")
    if not run.outcome:
        raise GasCityError(f"run {run.id} is still open; wait for it with `gc run wait {run.id}`")
    if record is None or record.host:
        raise GasCityError(f"run {run.id} had no worktree of its own, so there is nothing to land")
    if run.outcome is not Outcome.PASS and not force:
        raise GasCityError(
            f"run {run.id} did not pass; go on with `gc run resume {run.id}`, "
            "or land it as it is with --force"
        )
    return title.replace("\0", "")


def _destination(own: RunTree, into: str) -> tuple[str, Checkout | None]:
    """The commit to merge into, and the checkout that has to move with it."""
    source = own.source
    if not into:
        head = source.resolve("HEAD")
        if source.branch() or source.count(own.record.base, head):
            raise GasCityError(
                f"run {own.record.run} started from a detached HEAD, which {source.top} has left; "
                "name a branch with --into"
            )
        return head, source
    branches = source.git("for-each-ref", "--format=%(refname:lstrip=2)", HEADS).splitlines()
    if into == own.record.branch or into not in (*branches, source.branch()):
        others = [name for name in branches if name != own.record.branch]
        raise GasCityError(
            f'there is no branch "{into}" to land on; name one with --into'
            + did_you_mean(into, others)
        )
    return source.resolve(HEADS + into), _checkout_of(source, into)


def _checkout_of(source: Checkout, into: str) -> Checkout | None:
    found = None
    for checkout in worktrees.every(source):
        for state in ("rebase-merge/head-name", "rebase-apply/head-name", "HEAD"):
            file = checkout.git_dir / state
            named = file.read_text(errors="replace").strip() if file.is_file() else ""
            if named == HEADS + into:
                raise GasCityError(f"{into} is being rebased in {checkout.top}; finish that first")
            # A repository in the reftable format keeps only a placeholder in HEAD.
            if named == f"ref: {HEADS}{into}" or (
                named.endswith("/.invalid") and checkout.branch() == into
            ):
                found = found or checkout
    return found


def advance(source: Checkout, branch: str, commit: str) -> bool:
    """Move a branch on, with its checkout. False if it has commits that `commit` lacks."""
    with source.locked():
        tip = source.resolve(HEADS + branch)
        if not tip or source.count(tip, commit):
            return False
        if checkout := _checkout_of(source, branch):
            merging.fast_forward(checkout, commit)
        else:
            source.git("update-ref", "-m", "gc: merge queue", HEADS + branch, commit, tip)
        return True


def acknowledge(layout: Layout, store: Store, run_id: str, merged: str) -> None:
    """Treat a run as landed if the commit `merged` holds all of its branch."""
    with store.read() as db:
        run, record = RUNS.find(db, run_id), WORKTREES.find(db, run_id)
    if run is None or record is None or record.host:
        return
    source = run_trees.source_of(layout, run)
    with source.locked():
        own = run_trees.opened(layout, source, run.rig, record)
        if (tip := own.tip()) and not source.count(tip, merged):
            with store.write() as db:
                WORKTREES.update(db, record, base=tip, landed=True)
            run_trees.clear(store, run, own)


def merge_back(layout: Layout, store: Store, run: Run) -> None:
    """Merge a finished child's work into its parent's tree, or else raise and change nothing."""
    with store.read() as db:
        record, run = WORKTREES.find(db, run.id), RUNS.get(db, run.id)
        parent = RUNS.find(db, run.parent)
    if parent is None or record is None or record.host:
        return
    source = run_trees.source_of(layout, run)
    with source.locked():
        own = run_trees.find(layout, store, source, run)
        assert own is not None
        if own.record.landed:
            return
        # HEAD counts too: nobody is there to notice work on a branch that the agent made up.
        head = own.tree.resolve("HEAD") if own.exists else ""
        work = left = own.snapshot() if own.exists else ""
        try:
            if tip := own.tip():
                work = merging.merge(source, left, tip, f"Merge {own.record.branch}")
            if work and source.count(work, own.record.base):
                _merge_into(run_trees.ensure(layout, store, source, parent), own, work)
        except ConflictError as conflict:
            raise ConflictError(
                f"the work of run {run.id}, on {own.record.branch}, conflicts with that of "
                f"run {parent.id} in {conflict}"
            ) from None
        if left != head:
            merging.adopt(own.tree, left, head)
        with store.write() as db:
            WORKTREES.update(db, own.record, base=work or own.record.base, landed=True)
        run_trees.clear(store, run, own)


def _merge_into(above: RunTree, own: RunTree, work: str) -> None:
    head, ours = above.tree.resolve("HEAD"), above.snapshot()
    merged = merging.merge(above.source, ours, work, f"Merge {own.record.branch}")
    if ours != head:
        merging.adopt(above.tree, ours, head)
    merging.advance(above.tree, ours, merged)
