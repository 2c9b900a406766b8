"""Clears up after runs that have ended."""

import shutil

from gascity.city.layout import Layout
from gascity.engine.node import Outcome
from gascity.sessions import trees
from gascity.sessions.environment import process_of
from gascity.store import runs, sessions
from gascity.store.database import Store
from gascity.store.runs import RUNS
from gascity.store.sessions import Mode
from gascity.work import placement, workspace


def tidy_runs(layout: Layout, store: Store) -> None:
    with store.read() as db:
        ended = [run for run in runs.untidy(db) if placement.is_mine_to_tidy(db, run)]
        live = sessions.live(db) if ended else []
    busy = {s.run for s in live if s.confined or s.mode is not Mode.INTERACTIVE}
    ready = [run for run in ended if run.id not in busy]
    end_leftovers(layout, store, [run.id for run in ready if run.outcome is Outcome.CANCELED])
    for run in ready:
        workspace.tidy(layout, store, run)
        if run.outcome is Outcome.PASS:
            shutil.rmtree(layout.runtime / "molecules" / run.id, ignore_errors=True)
    if ready:
        with store.write(durable=False) as db:
            for run in ready:
                if RUNS.find(db, run.id) == run:
                    RUNS.update(db, run, tidy=True)


def end_leftovers(layout: Layout, store: Store, run_ids: list[str]) -> None:
    """End whatever the finished sessions of these runs left running."""
    with store.read() as db:
        ended = [s.id for run in run_ids for s in sessions.of_run(db, run) if s.ended_at]
    trees.end(process_of(layout, session) for session in ended)
