"""Where a session works."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.model import Agent, City, Rig
from gascity.city.prompts import SessionContext, render_setting
from gascity.city.scripts import link_scripts
from gascity.errors import GasCityError
from gascity.git import checkout
from gascity.git.checkout import Checkout
from gascity.store import beads, keys, pools, runs, sessions, worktrees
from gascity.store.database import Db, Store, StoreError
from gascity.store.runs import RUNS, Run
from gascity.store.worktrees import WORKTREES, Worktree
from gascity.work import run_trees
from gascity.work.access import open_store
from gascity.work.land import merge_back

__all__ = ["Workspace", "isolated", "isolates", "locate", "merge_back", "prepare", "share", "tidy"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workspace:
    path: Path
    confined: bool = False
    """It is its run's own worktree."""


def isolates(city: City, agent: Agent) -> bool:
    """Whether this agent works in its runs' worktrees."""
    return bool(isolated(city, [agent]))


def isolated(city: City, agents: Iterable[Agent]) -> set[str]:
    """The names of those that do. Each rig is looked at once."""
    able = [agent for agent in agents if agent.rig in city.rigs and not agent.work_dir]
    versioned = {rig: _is_versioned(city.rigs[rig]) for rig in {agent.rig for agent in able}}
    return {agent.name for agent in able if versioned[agent.rig]}


def locate(city: City, run: Run, agent: Agent | None, session: str) -> Workspace:
    """Where a session of `agent`, or else a check or command, belongs. This creates nothing."""
    rig, host, in_place = city.rigs[run.rig], run.id, run.in_place
    if run.parent:
        with _aside(city.layout).read() as db:
            host, in_place = worktrees.host_of(db, run.id), in_place or runs.top(db, run).in_place
    tree = run_trees.place_of(city.layout, run.rig, host)
    if agent is None and not tree.is_dir():
        if last := _last_work_dir(city, run):
            return Workspace(last)
        agent = city.agents.get(run.target)
    if agent and agent.work_dir:
        rendered = render_setting(agent.work_dir, city, agent, SessionContext(session))
        return Workspace(city.layout.root / Path(rendered).expanduser())
    source = checkout.around(rig.path) if run.rig and not in_place else None
    if source and (tree.is_dir() or _is_versioned(rig)):
        return Workspace(tree / rig.path.resolve().relative_to(source.top), confined=True)
    return Workspace(rig.path)


def prepare(city: City, store: Store, run: Run, workspace: Workspace) -> tuple[Path, ...]:
    """Make it exist. Returns the other directories that work there has to write to."""
    rig = city.rigs[run.rig]
    if not rig.path.is_dir():
        raise GasCityError(rig.problem or f'{rig.path}, the directory of "{rig.name}", is missing')
    source = checkout.around(rig.path)
    if workspace.confined:
        if source is None:
            raise GasCityError(f'{rig.path}, of rig "{rig.name}", is no longer a git repository')
        writable = _enter(city.layout, store, source, run, workspace.path)
    else:
        writable = _git_directories(city, rig, source, workspace.path)
    workspace.path.mkdir(parents=True, exist_ok=True)
    link_scripts(city, run.rig, workspace.path)
    return writable


def share(db: Db, run: Run, parent: Run) -> None:
    """Have a child run, which is stored but has not started, work in its parent's tree."""
    worktrees.put(db, Worktree(run=run.id, host=worktrees.host_of(db, parent.id)))


def tidy(layout: Layout, store: Store, run: Run) -> None:
    """Clear up after a run that has ended, once its last session has."""
    with store.read() as db:
        record = WORKTREES.find(db, run.id)
    if record is None or record.host:
        return
    try:
        source = run_trees.source_of(layout, run)
        with source.locked():
            if own := run_trees.find(layout, store, source, run):
                run_trees.clear(store, run, own)
    except StoreError:
        raise
    except (GasCityError, OSError) as error:
        log.warning("the worktree of run %s stays: %s", run.id, error)


def _enter(
    layout: Layout, store: Store, source: Checkout, run: Run, path: Path
) -> tuple[Path, ...]:
    with store.read() as db:
        host = RUNS.get(db, worktrees.host_of(db, run.id))
        stated = beads.get(db, run.id).text(keys.WORK_DIR)
    own = run_trees.find(layout, store, source, host)
    if not (own and own.exists and own.tree.git_dir.is_dir()):
        with source.locked():
            own = run_trees.ensure(layout, store, source, run)
    if not path.resolve().is_relative_to(own.tree.top.resolve()):
        raise GasCityError(f"{path} leads out of the run's worktree")
    if not stated or own.record.landed:
        with store.write() as db:
            WORKTREES.update(db, own.record, landed=False)
            before = beads.get(db, run.id)
            root = before.copy()
            root.metadata[keys.WORK_DIR] = before.text(keys.WORK_DIR) or str(path)
            beads.update(db, before, root)
    return source.common, own.tree.git_dir


def _git_directories(city: City, rig: Rig, source: Checkout | None, path: Path) -> tuple[Path, ...]:
    found = []
    if source and (source.top == rig.path.resolve() or _tracks(source, rig.path)):
        # Even from outside the rig, since a `pre_start` may yet make a worktree of it there.
        found.append(source.common)
        if path == rig.path:
            found.append(source.git_dir)
    here = checkout.around(path) if path != rig.path else None
    # The city's runtime directory is no part of a repository that happens to lie around it.
    runtime = city.layout.runtime.resolve()
    foreign = here and path.resolve().is_relative_to(runtime) and runtime.is_relative_to(here.top)
    if here and not foreign and (here == source or checkout.is_acknowledged(here)):
        found += [here.common, here.git_dir]
    return tuple(dict.fromkeys(found))


def _is_versioned(rig: Rig) -> bool:
    source = checkout.around(rig.path) if rig.name and not rig.problem else None
    return source is not None and (source.top == rig.path.resolve() or _tracks(source, rig.path))


def _tracks(source: Checkout, directory: Path) -> bool:
    """A worktree would not hold a directory that merely lies in a repository, such as a home's."""
    inside = directory.resolve().relative_to(source.top)
    return _is_committed(source, inside, source.git_dir.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _is_committed(source: Checkout, inside: Path, _changed: int) -> bool:
    try:
        return bool(source.resolve(f"HEAD:{inside}"))
    except GasCityError:
        return True  # Making the tree then says what is wrong, and the checkout stays untouched.


def _last_work_dir(city: City, run: Run) -> Path | None:
    """Where the run's agents last worked, if that was an agent's own `work_dir`."""
    if not any(agent.work_dir for agent in city.agents.values() if agent.rig == run.rig):
        return None
    with _aside(city.layout).read() as db:
        theirs = [s for s in sessions.of_run(db, run.id) if s.pool not in pools.OWN]
    last = max(theirs, key=lambda session: session.started_at, default=None)
    agent = city.agents.get(last.pool) if last else None
    if last is None or agent is None or not agent.work_dir:
        return None
    # Rendered again, because a path in the store is one that an agent could have written.
    name = last.name if ".." not in last.name else last.pool
    rendered = render_setting(agent.work_dir, city, agent, SessionContext(name))
    return city.layout.root / Path(rendered).expanduser()


@cache
def _aside(layout: Layout) -> Store:
    """A connection of its own, for reading while the caller's transaction is open."""
    return open_store(layout).another()
