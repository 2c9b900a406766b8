"""A run's own worktree, from its making to its removal.

Whatever here runs git expects its caller to hold the repository's lock.
"""

import hashlib
import os
import re
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from gascity.city.deployment import read_deployment
from gascity.city.layout import Layout
from gascity.city.reader import Reader
from gascity.city.scopes import read_scopes
from gascity.engine.node import Outcome
from gascity.errors import GasCityError
from gascity.git import checkout, contents, merging, worktrees
from gascity.git.checkout import HEADS, Checkout
from gascity.git.contents import Contents
from gascity.store import sessions
from gascity.store import worktrees as records
from gascity.store.database import Store
from gascity.store.runs import RUNS, Run
from gascity.store.worktrees import WORKTREES, Worktree
from gascity.work import placement


@dataclass(frozen=True)
class RunTree:
    record: Worktree
    source: Checkout
    """The rig's checkout."""
    tree: Checkout

    @property
    def exists(self) -> bool:
        return self.tree.top.is_dir()

    def tip(self) -> str:
        """Empty if the branch is gone."""
        return self.source.resolve(HEADS + self.record.branch)

    def contents(self) -> Contents:
        if not self.exists:
            return Contents()
        origin = self.record.origin and self.source.resolve(HEADS + self.record.origin)
        return contents.inspect(self.tree, self.tip(), self.record.base, origin)

    def snapshot(self) -> str:
        return merging.snapshot(self.tree, f"Commit what run {self.record.run} left uncommitted")


def place_of(layout: Layout, rig: str, run_id: str) -> Path:
    return layout.worktrees / rig / _name(run_id)


def _name(run_id: str) -> str:
    """An imported bead's id may be no name for a directory or a branch."""
    if re.fullmatch(r"\w[\w-]*(\.(?!lock)[\w-]+)*", run_id, re.ASCII):
        return run_id
    return "run-" + hashlib.sha256(run_id.encode()).hexdigest()[:12]


def source_of(layout: Layout, run: Run) -> Checkout:
    """From the city's own files if they can be read, since the store is open to agents."""
    try:
        paths = {rig.name: rig.path for rig in read_deployment(Reader(layout)).rigs}
    except GasCityError:
        paths = {scope.rig: scope.path for scope in read_scopes(layout)}
    path = paths.get(run.rig)
    if path and path.is_dir() and (found := checkout.around(path)):
        return found
    raise GasCityError(f'rig "{run.rig}" of run {run.id} is no longer a git repository here')


def find(layout: Layout, store: Store, source: Checkout, run: Run) -> RunTree | None:
    """None if the run has never had a tree of its own."""
    with store.read() as db:
        record = WORKTREES.find(db, run.id)
        if host := placement.elsewhere(db, run):
            raise GasCityError(f"the worktree of run {run.id} is on host {host}; do this there")
    return None if record is None or record.host else opened(layout, source, run.rig, record)


def opened(layout: Layout, source: Checkout, rig: str, record: Worktree) -> RunTree:
    name = re.escape(_name(record.run))
    if not (
        re.fullmatch(rf"gc[/-]{name}(-\d+)?", record.branch)
        and re.fullmatch(rf"{name}-[0-9a-f]+", record.entry)
        and re.fullmatch("[0-9a-f]{40,64}", record.base)
    ):
        raise GasCityError(f"the store's record of the worktree of run {record.run} is damaged")
    tree = source.linked(place_of(layout, rig, record.run), record.entry)
    if record.repository != str(source.common) and not tree.git_dir.is_dir():
        raise GasCityError(
            f"run {record.run} branched from {record.repository}, "
            f'but rig "{rig}" is now in {source.common}'
        )
    if tree.top.is_symlink():
        raise GasCityError(f"the worktree {tree.top} has been replaced by a link; remove that")
    return RunTree(record, source, tree)


def ensure(layout: Layout, store: Store, source: Checkout, run: Run) -> RunTree:
    """The tree that a run works in, made if need be."""
    with store.read() as db:
        run = RUNS.get(db, records.host_of(db, run.id))
    found = find(layout, store, source, run)
    if found and found.exists:
        if not found.tree.git_dir.is_dir():
            raise GasCityError(
                f"git no longer knows the worktree {found.tree.top}; move it away, and it is "
                f"made again from branch {found.record.branch}"
            )
        merging.finish_advance(found.tree)
        return found
    if place_of(layout, run.rig, run.id).exists():
        raise GasCityError(f"{place_of(layout, run.rig, run.id)} is in the way; move it away")
    if found is None or not found.tip():
        if found:
            worktrees.purge(found.tree, [])
        found = _branch(layout, store, source, run)
    worktrees.add(source, found.tree, found.record.branch)
    return found


def _branch(layout: Layout, store: Store, source: Checkout, run: Run) -> RunTree:
    if run.parent:
        with store.read() as db:
            parent = RUNS.get(db, run.parent)
        above = ensure(layout, store, source, parent)
        head, base, origin = above.tree.resolve("HEAD"), above.snapshot(), ""
        if base != head:
            merging.adopt(above.tree, base, head)
    else:
        base, origin = source.resolve("HEAD") or merging.empty_root(source), source.branch()
    # Git cannot have both a branch `gc` and branches under `gc/`.
    stem = ("gc-" if source.resolve(HEADS + "gc") else "gc/") + _name(run.id)
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    record = Worktree(
        run=run.id,
        repository=str(source.common),
        entry=f"{_name(run.id)}-{os.urandom(3).hex()}",
        branch=next(name for name in names if not source.resolve(HEADS + name)),
        origin=origin,
        base=base,
    )
    with store.write() as db:
        records.put(db, record)
    source.git("update-ref", "-m", "gc: branch", HEADS + record.branch, base, "")
    return opened(layout, source, run.rig, record)


def worth_keeping(run: Run, own: RunTree, held: Contents) -> bool:
    """Whether the tree of a run that has ended stays."""
    if held.has_work or held.ignored:
        return True
    return run.outcome is not Outcome.PASS and not own.record.landed


def clear(store: Store, run: Run, own: RunTree) -> None:
    """Remove the tree unless it is worth keeping, and then the branch if it has nothing to land."""
    held = own.contents()
    if worth_keeping(run, own, held):
        return
    # In a transaction, so that the run cannot start again between the look and the rename.
    with store.write(durable=False) as db:
        now = RUNS.find(db, run.id)
        if now is None or not now.outcome or now.epoch != run.epoch:
            return
        if any(s.confined and records.host_of(db, s.run) == run.id for s in sessions.live(db)):
            return
        if own.exists:
            worktrees.set_aside(own.tree)
    worktrees.purge(own.tree, held.spent)
    branch, tip = own.record.branch, own.tip()
    if tip and (tip == own.record.base or not own.source.count(tip, own.record.base)):
        # Unlike update-ref, this declines if the user has the branch checked out.
        own.source.attempt("branch", "--quiet", "-D", branch)
