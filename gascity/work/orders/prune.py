"""Removes what the city no longer needs of its own past, so that its disk use levels off."""

import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.orders.model import Catalog
from gascity.errors import GasCityError
from gascity.sessions import environment
from gascity.store import pruning
from gascity.store.database import Db, Store, StoreError
from gascity.store.runs import RUNS, Run
from gascity.work import land, removal
from gascity.work.molecules import burning
from gascity.work.orders import scripts

LARGEST_LOG = 10 << 20
BATCH = 200
"""How much goes in one transaction, during which nobody else can write."""


def prune(layout: Layout, store: Store, catalog: Catalog, log: Path) -> list[str]:
    with store.read() as db:
        old, expired = db.now - catalog.retention, db.now - catalog.wisp_ttl
        wisps = pruning.expired_wisps(db, expired, old)
        runs = pruning.spent_order_runs(db, old)
    wisps, runs = _without_work(layout, store, wisps), _without_work(layout, store, runs)
    removed = Counter(
        {
            "wisps": _remove_beads(store, wisps, pruning.all_ephemeral),
            "wisps that nobody took": _burn_untaken(store, catalog.retention),
            "runs of orders": _remove_beads(store, runs, lambda db, ids: True),
        }
    )
    # Directories go before their records, so that a crash leaves none that nothing knows of.
    while True:
        with store.read() as db:
            sessions = pruning.old_sessions(db, old, BATCH)
            firings = pruning.old_firings(db, old, BATCH)
        for session in sessions:
            shutil.rmtree(environment.process_of(layout, session).directory, ignore_errors=True)
        for firing in firings:
            shutil.rmtree(scripts.process_of(layout, firing).directory, ignore_errors=True)
        with store.write(durable=False) as db:
            pruning.delete_sessions(db, sessions)
            notable = pruning.delete_firings(db, firings)
            events = pruning.delete_events(db, old, 10 * BATCH)
            pruning.delete_terminations(db, old)
        if not (sessions or firings or events):
            break
        removed.update({"sessions": len(sessions), "firings": notable, "events": events})
    report = [f"{kind}: {count}" for kind, count in removed.items() if count]
    return ([f"removed {', '.join(report)}"] if report else []) + _cap(log)


def _burn_untaken(store: Store, age: float) -> int:
    with store.write(durable=False) as db:
        count = 0
        for rig in pruning.rigs_with_open_wisps(db):
            for wisp in burning.stale(db, rig, age, closed=False, old_closed=False)[:BATCH]:
                count += burning.burn(db, wisp).deleted
        return count


def _without_work(layout: Layout, store: Store, roots: list[str]) -> list[str]:
    """No tree or branch is removed here. A run that has one stays, so that it can be landed."""
    with store.read() as db:
        runs = [run for root in roots if (run := RUNS.find(db, root))]
    holding = {run.id for run in runs if _holds_work(layout, store, run)}
    return [root for root in roots if root not in holding]


def _holds_work(layout: Layout, store: Store, run: Run) -> bool:
    try:
        left = land.delivery(layout, store, run)
    except (GasCityError, OSError):
        return True
    return bool(left and (left.commits or left.uncommitted or left.kept))


def _remove_beads(store: Store, roots: list[str], allowed: Callable[[Db, list[str]], bool]) -> int:
    count = 0
    for start in range(0, len(roots), BATCH // 10):
        with store.write(durable=False) as db:
            for root in roots[start : start + BATCH // 10]:
                try:
                    doomed = removal.plan(db, [root])
                except StoreError:
                    raise
                except GasCityError:  # It is in use, or has gone with its run.
                    continue
                ids = [bead.id for bead in doomed]
                if allowed(db, ids) and not pruning.still_wanted(db, ids):
                    removal.delete(db, doomed)
                    count += 1
    return count


def _cap(log: Path) -> list[str]:
    """Its writers hold it open for appending, so it is emptied where it is."""
    if not log.exists() or log.stat().st_size <= LARGEST_LOG:
        return []
    with log.open("r+b") as current:
        current.seek(-LARGEST_LOG // 2, 2)
        log.with_name(f"{log.name}.1").write_bytes(current.read())
        current.truncate(0)
    return [f"moved the end of {log.name} to {log.name}.1"]
