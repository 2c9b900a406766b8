"""Works a rig's merge requests, one at a time. The target moves only to a commit that was checked.

Each merge is worked out afresh from the target, so a queue that was cut short can simply run again.
"""

import fcntl
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from gascity.city.model import City
from gascity.city.scripts import link_scripts
from gascity.errors import GasCityError
from gascity.git import checkout, merging, remotes, worktrees
from gascity.git.checkout import HEADS, Checkout, GitError
from gascity.git.merging import ConflictError
from gascity.store import beads, dependencies, events, keys, molecules, settings
from gascity.store.beads import Bead
from gascity.store.database import Store
from gascity.store.worktrees import WORKTREES
from gascity.work import edit, land
from gascity.work.access import acting
from gascity.work.molecules import hooks, rework

PUSHES = 3
KEPT_OUTPUT = 2000
_PLACE = "merge-queue"


@dataclass(frozen=True)
class Verdict:
    request: Bead
    commit: str = ""
    """What the target moved to, if it was merged."""
    fault: str = ""


class _RejectedError(Exception):
    """The fault is the branch's, so it goes back."""


class _HeldError(Exception):
    """No agent could mend this, so the request stays open and those behind it get their turn."""


class Queue:
    def __init__(self, city: City, store: Store, rig: str, check: str, timeout: float) -> None:
        source = checkout.around(city.rigs[rig].path) if rig else None
        if source is None:
            raise GasCityError("a merge queue belongs to a git rig; name one with --rig")
        if not check.strip():
            raise GasCityError("the check is empty; to merge without one, make it `true`")
        self._city, self._store, self._rig, self._source = city, store, rig, source
        self._check, self._timeout = check, timeout
        self._home = city.layout.worktrees / rig
        self._remote = remotes.default(source)
        self._faults: dict[str, str] = {}
        """How the check fared on a target alone, by commit."""
        with store.read() as db:
            self._identity = settings.identity(db)

    def work(self) -> Iterator[Verdict]:
        """Until the queue is empty. It first waits for whoever else is working it.

        Raises at the end if a request had to be left open.
        """
        held: dict[str, str] = {}
        self._home.mkdir(parents=True, exist_ok=True)
        with (self._home / f".{_PLACE}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            while request := self._next(held):
                try:
                    verdict = Verdict(request, commit=self._merge(request))
                except _RejectedError as error:
                    verdict = Verdict(request, fault=str(error))
                except _HeldError as error:
                    held[request.id] = str(error)
                    continue
                self._record(verdict)
                if verdict.commit:  # It may be what the others were waiting for.
                    held.clear()
                yield verdict
        if held:
            self._report(held)
            raise GasCityError("\n".join(f"{name} stays open: {why}" for name, why in held.items()))

    def _report(self, held: dict[str, str]) -> None:
        """Once for each reason, however often an order works the queue."""
        with acting(self._store) as db:
            for request in beads.by_id(db, list(held)).values():
                line = "Not merged: " + held[request.id].partition("\n")[0]
                if line not in request.notes:
                    request.notes = "\n".join(filter(None, [request.notes, line]))
                    edit.save(db, request)
                    events.emit(db, "city.attention", request.id, message=f"{request.id}: {line}")

    def _next(self, held: dict[str, str]) -> Bead | None:
        with self._store.read() as db:
            waiting = [r for r in molecules.merge_queue(db, self._rig) if r.id not in held]
            return next((each for each in waiting if not dependencies.blockers(db, each.id)), None)

    def _merge(self, request: Bead) -> str:
        source, branch, target = self._source, request.text(keys.BRANCH), request.text(keys.TARGET)
        if not all(remotes.is_branch_name(source, name) for name in (branch, target)):
            raise _RejectedError(f"its metadata needs a {keys.BRANCH} and a {keys.TARGET}")
        theirs = self._submitted(request, branch)
        for _ in range(PUSHES):
            shared = self._remote and remotes.fetch(source, self._remote, target)
            if not (ours := shared or source.resolve(HEADS + target)):
                raise _RejectedError(f'there is no branch "{target}" to merge into')
            try:
                merged = merging.merge(source, ours, theirs, request.title.replace("\0", ""))
            except ConflictError as conflict:
                raise _RejectedError(f"it conflicts with {target} in {conflict}") from None
            if merged == ours:
                return merged
            if shared:
                self._keep_private(request, theirs, target, shared)
            if fault := self._fault(merged, "the merged result"):
                if ours not in self._faults:
                    self._faults[ours] = self._fault(ours, f"{target} itself")
                raise (
                    _HeldError(self._faults[ours]) if self._faults[ours] else _RejectedError(fault)
                )
            if not shared:
                if land.advance(source, target, merged):
                    return merged
            elif remotes.push(source, self._remote, merged, target):
                with suppress(GasCityError):  # It is merged, whatever the user's checkout is up to.
                    land.advance(source, target, merged)
                return merged
        raise GitError(f"{target} moved during each of {PUSHES} checks; {request.id} is still open")

    def _keep_private(self, request: Bead, theirs: str, target: str, shared: str) -> None:
        """A run branches from the user's checkout, with whatever that has not pushed."""
        with self._store.read() as db:
            record = WORKTREES.find(db, request.text(keys.SOURCE_MOLECULE))
        origin = record.origin if record and record.origin != request.text(keys.BRANCH) else ""
        for base, published in ((target, shared), (origin, remotes.everything_on(self._remote))):
            if count := remotes.unpushed(self._source, theirs, base, published):
                raise _HeldError(
                    f"merging it would publish {count} commit(s) of {base} that {self._remote} "
                    f"lacks; push {base} first"
                )

    def _submitted(self, request: Bead, branch: str) -> str:
        commit = request.text(keys.COMMIT)
        found = self._source.resolve(HEADS + branch)
        if not found and self._remote:
            found = remotes.fetch(self._source, self._remote, branch)
        if re.fullmatch("[0-9a-f]{40,64}", commit):
            found = self._source.resolve(commit + "^{commit}")
        if not found:
            raise _RejectedError(f"the work on {branch} is not in the repository")
        return found

    def _fault(self, commit: str, what: str) -> str:
        """Empty if the check passes on this commit."""
        source, rig = self._source, self._city.rigs[self._rig]
        tree = source.linked(self._home / f".{_PLACE}", f"{_PLACE}-{self._identity}-{rig.prefix}")
        self._clear(tree)
        with source.locked():
            worktrees.add(source, tree, commit)
        try:
            directory = tree.top / rig.path.resolve().relative_to(source.top)
            link_scripts(self._city, self._rig, directory)
            # A pipe would stay open for as long as anything that the check left running.
            log = self._home / f".{_PLACE}.log"
            with log.open("wb") as output:
                status = _run(self._check, directory, output.fileno(), self._timeout)
        finally:
            self._clear(tree)
        if status == 0:
            return ""
        how = "timed out" if status is None else f"exited {status}"
        said = log.read_bytes()[-KEPT_OUTPUT:].decode(errors="replace").replace("\0", "")
        return f"the check {how} on {what}\n{said}".rstrip()

    def _clear(self, tree: Checkout) -> None:
        worktrees.delete(tree.top)
        worktrees.delete(tree.git_dir)

    def _record(self, verdict: Verdict) -> None:
        with acting(self._store) as db:
            request = beads.get(db, verdict.request.id)
            if request.text(keys.COMMIT) != verdict.request.text(keys.COMMIT):
                return  # It was submitted again meanwhile, so it has another turn.
            if verdict.fault:
                rework.send_back(db, self._city, request, verdict.fault)
                return
            request.metadata[keys.MERGE_COMMIT] = verdict.commit
            hooks.pass_bead(db, request, f"merged as {verdict.commit[:12]}")
        land.acknowledge(
            self._city.layout, self._store, request.text(keys.SOURCE_MOLECULE), verdict.commit
        )


def _run(command: str, directory: Path, output: int, timeout: float) -> int | None:
    """Its exit status, or None if it ran out of time."""
    process = subprocess.Popen(
        ["/bin/sh", "-c", command],
        cwd=directory,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
    )
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        process.kill()
        process.wait()
        return None
