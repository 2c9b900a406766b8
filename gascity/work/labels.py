"""What may be said of a run in Temporal, where no variable's value and no key may go."""

import os
import re

from gascity.store import runs, settings
from gascity.store.database import Db
from gascity.store.runs import SNAPSHOTS, Run

CITY_NAME = "city_name"
LONGEST_REASON = 300
_SECRET = re.compile("KEY|TOKEN|SECRET|PASSW", re.IGNORECASE)


def attributes(db: Db, run: Run) -> tuple[str, ...]:
    """Its city, rig, formula and order."""
    if settings.get(db, settings.UNFILED):
        return ()
    top = runs.top(db, run).id
    order = db.value("SELECT name FROM firings WHERE run = ? AND run != ''", top)
    return settings.get(db, CITY_NAME, ""), run.rig, run.formula, order or ""


def reason(db: Db, run: Run) -> str:
    """Why it failed. A worker wrote part of that, and may have quoted anything."""
    hidden = {
        value: f"{{{{{name}}}}}" for name, value in SNAPSHOTS.get(db, run.id).variables.items()
    }
    hidden |= {value: f"${name}" for name, value in os.environ.items() if _SECRET.search(name)}
    said = run.reason
    for value in sorted(hidden, key=len, reverse=True):
        if len(value) > 2:
            said = said.replace(value, hidden[value])
    return said[:LONGEST_REASON]
