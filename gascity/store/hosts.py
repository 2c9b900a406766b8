"""The hosts that share a store, their leases, and the runs whose worktrees they have."""

from dataclasses import dataclass
from enum import StrEnum

from gascity.store.database import Db
from gascity.store.dialect import CLOCK
from gascity.store.table import Table

WORKER_POOLS = "worker_pools"
"""The setting that lists the pools which the orchestrator leaves to workers."""


class Presence(StrEnum):
    UP = "up"
    STOPPED = "stopped"
    LOST = "lost"


@dataclass(slots=True, kw_only=True)
class Host:
    name: str
    pools: list[str]
    """Those that it serves as a worker. The orchestrator's host has none."""
    state: Presence = Presence.UP

    @property
    def is_worker(self) -> bool:
        return bool(self.pools)


HOSTS = Table("hosts", Host, key="name")


def every(db: Db) -> list[Host]:
    return HOSTS.select(db, "ORDER BY name") if db.host else []


def here(db: Db) -> Host | None:
    return HOSTS.find(db, db.host) if db.host else None


def is_worker(db: Db) -> bool:
    host = here(db)
    return bool(host and host.is_worker)


def orchestrator(db: Db) -> Host | None:
    """The host of the city's orchestrator, if that holds a lease."""
    leased = HOSTS.select(db, f"WHERE state = 'up' AND expires > {CLOCK}")
    return next((host for host in leased if not host.is_worker), None)


def lease(db: Db, pools: list[str], seconds: float) -> None:
    db.run(
        f"INSERT INTO hosts VALUES (?, ?, 'up', {CLOCK} + ?) ON CONFLICT (name) DO UPDATE"
        " SET pools = excluded.pools, state = 'up', expires = excluded.expires",
        *(db.host, pools, seconds),
    )


def renew(db: Db, seconds: float) -> bool:
    """False once this host has stopped, or has been given up for lost."""
    sql = f"UPDATE hosts SET expires = {CLOCK} + ? WHERE name = ? AND state = 'up'"
    return bool(db.run(sql, seconds, db.host))


_LAPSED = (
    f"name != ? AND expires < {CLOCK} AND (state = 'up' OR EXISTS"
    " (SELECT 1 FROM sessions WHERE ended_at IS NULL AND host = hosts.name))"
)


def any_lapsed(db: Db) -> bool:
    return bool(db.value(f"SELECT 1 FROM hosts WHERE {_LAPSED}", db.host))


def give_up_lapsed(db: Db) -> list[str]:
    """One statement, so that a renewal at the same moment either wins or fails."""
    return db.column(f"UPDATE hosts SET state = 'lost' WHERE {_LAPSED} RETURNING name", db.host)


def pin(db: Db, run: str) -> None:
    db.run("INSERT INTO placements VALUES (?, ?) ON CONFLICT DO NOTHING", run, db.host)


def pinned(db: Db, run: str) -> Host | None:
    return HOSTS.first(db, "JOIN placements ON host = name WHERE run = ?", run)


def open_runs_on(db: Db, host: str) -> list[str]:
    return db.column(
        "SELECT id FROM runs JOIN placements ON run = id"
        " WHERE NOT tidy AND outcome = '' AND host = ? ORDER BY created_at",
        host,
    )


def last_to_work_on(db: Db, run: str) -> Host | None:
    return HOSTS.first(
        db, "JOIN sessions ON host = hosts.name WHERE run = ? ORDER BY started_at DESC", run
    )
