"""Input convoys: the beads that a run was started on."""

import json

from gascity.store import keys
from gascity.store.database import Db
from gascity.store.runs import RUNS, Run


def runs_over(db: Db, bead: str) -> list[Run]:
    """The runs, neither ended nor cancelled, whose input convoy this bead is or is in."""
    around = db.column("SELECT bead FROM dependencies WHERE target = ? AND type = 'tracks'", bead)
    # Given a plain `value = ?`, SQLite puts that constant into `substr`, which hides the index.
    return [
        run
        for convoy in map(json.dumps, (bead, *around))
        for run in RUNS.select(
            db,
            "WHERE outcome = '' AND halt = '' AND id IN (SELECT bead FROM metadata"
            " WHERE key = ? AND substr(value, 1, 64) = ? AND value || '' = ?)",
            *(keys.INPUT_CONVOY, convoy[:64], convoy),
        )
    ]


def drivers(db: Db, bead: str) -> list[Run]:
    """Those that work the bead, as opposed to those that it was made to wait for."""
    waits = "SELECT 1 FROM dependencies WHERE bead = ? AND target = ? AND type = 'blocks'"
    return [run for run in runs_over(db, bead) if not db.value(waits, bead, run.id)]
