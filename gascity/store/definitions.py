"""Each step as its recipe had it. What a run executes comes from here, never from its beads."""

import json
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from gascity.store.database import Db

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from gascity.formula.recipe import Step


@cache
def _codec() -> "TypeAdapter[Step]":
    from pydantic import TypeAdapter

    from gascity.formula.recipe import Step

    return TypeAdapter(Step)


def _fields(part: Any) -> dict[str, Any]:
    return {name: getattr(part, name) for name in part.__slots__}


def insert(db: Db, steps: Iterable[tuple[str, "Step"]]) -> None:
    """Without pydantic, whose import would slow every `gc sling`."""
    encode = json.JSONEncoder(default=_fields, ensure_ascii=False, separators=(",", ":")).encode
    rows = ((step_id, encode(step)) for step_id, step in steps)
    db.run_many("INSERT INTO definitions VALUES (?, ?)", rows)


def find(db: Db, step_id: str) -> "Step | None":
    """None for a step that no formula made."""
    stored = db.value("SELECT definition FROM definitions WHERE step = ?", step_id)
    return None if stored is None else _codec().validate_json(stored)


def get(db: Db, step_id: str) -> "Step":
    step = find(db, step_id)
    assert step is not None, step_id
    return step
