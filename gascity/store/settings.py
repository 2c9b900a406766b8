"""Single values that outlive a process: the city's identity, readers' cursors, limits."""

import json
from typing import Any

from gascity.store.database import Db

UNFILED = "no_search_attributes"
"""Set if the Temporal cluster would refuse a workflow that gave itself search attributes."""


def get(db: Db, name: str, default: Any = None) -> Any:
    stored = db.value("SELECT value FROM settings WHERE name = ?", name)
    return default if stored is None else json.loads(stored)


def put(db: Db, name: str, value: Any) -> None:
    db.run(
        "INSERT INTO settings VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"
        " WHERE settings.value != excluded.value",
        name,
        json.dumps(value),
    )


def identity(db: Db) -> str:
    """What tells this city's workflows and task queues from another's."""
    return str(get(db, "identity"))
