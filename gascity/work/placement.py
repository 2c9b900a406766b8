"""Which host may start a step. With a store that is not shared, there is nothing to decide.

A run that has a worktree stays on the host that made it. Otherwise an agent's step goes to any
host that serves its pool, and a check or a command goes where the run's last session was.
"""

from gascity.errors import GasCityError
from gascity.store import hosts, pools, runs, settings, worktrees
from gascity.store.database import Db
from gascity.store.hosts import HOSTS, Host, Presence
from gascity.store.runs import Run


def serves(db: Db, host: Host, pool: str) -> bool:
    for_workers = pool in settings.get(db, hosts.WORKER_POOLS, [])
    return for_workers and pool in host.pools if host.is_worker else not for_workers


def tree_host(db: Db, run: Run) -> Host | None:
    return hosts.pinned(db, runs.top(db, run).id) if db.host else None


def elsewhere(db: Db, run: Run) -> str:
    """The name of the other host that has a run's worktree, if one has."""
    host = tree_host(db, run)
    return host.name if host and host.name != db.host else ""


def is_mine_to_tidy(db: Db, run: Run) -> bool:
    host = tree_host(db, run)
    return host.name == db.host if host else not hosts.is_worker(db)


def obstacle(db: Db, run: Run, pool: str) -> str:
    """Why no host at all can start a step of this run and pool."""
    host = tree_host(db, run)
    if host is None:
        return ""
    top = runs.top(db, run).id
    where = f"the worktree of run {top} is on host {host.name}"
    if host.state is not Presence.UP:
        return f"{where}, which is {host.state}; bring that back, or run `gc run cancel {top}`"
    if pool not in pools.OWN and not serves(db, host, pool):
        return f"{where}, which does not serve {pool}; have it do so, or run `gc run cancel {top}`"
    return ""


def objection(db: Db, run: Run, pool: str, name: str) -> str:
    """Why the host of this name may not start it, although another may."""
    if not name:
        return ""
    host, home = HOSTS.find(db, name), tree_host(db, run)
    if home is None and pool in pools.OWN:
        last = hosts.last_to_work_on(db, run.id)
        home, pool = last if last and last.state is Presence.UP else None, run.target
    if home and home.name != name:
        return f"it is for host {home.name}"
    if not home and not (host and serves(db, host, pool)):
        if pool in settings.get(db, hosts.WORKER_POOLS, []):
            return f"it is for a host that runs `gc worker --pool {pool}`"
        return "it is for the orchestrator's host"
    if host is None or host.state is not Presence.UP:
        return f"host {name} is not up"
    return "the city is stopped" if host.is_worker and not hosts.orchestrator(db) else ""


def keep_here(db: Db, run: Run) -> None:
    """Note that a session is about to work in a run's worktree on this host."""
    if not db.host:
        return
    if run.parent and hosts.is_worker(db) and worktrees.host_of(db, run.id) == run.id:
        raise GasCityError(
            "a worker cannot merge the worktrees of a drain's items; give the drain "
            'context = "shared", or sling it to a pool that the orchestrator serves'
        )
    hosts.pin(db, runs.top(db, run).id)
