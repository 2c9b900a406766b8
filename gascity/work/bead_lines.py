"""Reads one line of a beads JSONL file."""

import json
import math
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from gascity.errors import GasCityError
from gascity.store import archive, beads, dependencies, events
from gascity.store.beads import Bead
from gascity.store.comments import Comment
from gascity.store.dependencies import Edge
from gascity.work import edit, filing

_KINDS = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_TEXTS = ("assignee", "external_ref", "created_by", "close_reason", "description", "notes")


@dataclass(slots=True)
class Line:
    bead: Bead
    """Its times are 0 where the line has none."""
    edges: list[Edge]
    comments: list[Comment]
    spellings: dict[str, str]
    """The times that we would write in another way."""


def parse(raw: bytes) -> Line | None:
    """None for a record that is not a bead: a memory, or the tombstone of a deleted one."""
    fields = _object(raw)
    if fields.get("_type", "issue") != "issue" or fields.get("status") == "tombstone":
        return None
    bead = Bead(
        id=_take(fields, "id", str),
        rig="",
        title=_take(fields, "title", str),
        type=_take(fields, "issue_type", str) or "task",
        status=_take(fields, "status", str) or beads.OPEN,
        priority=2 if fields.get("priority") is None else _take(fields, "priority", int),
        ephemeral=_take(fields, "ephemeral", bool),
        labels=sorted(set(_take_list(fields, "labels", str))),
        metadata=_take(fields, "metadata", dict),
        **{name: _take(fields, name, str) for name in _TEXTS},
    )
    if bead.id:
        filing.check_id(bead.id)
    edit.validate(bead)
    # A status of the user's own is kept, but a misspelt one of ours would hide the bead's work.
    # Only the same letters count as that, since `locked` is as good a status as `blocked`.
    for ours in beads.STATUSES if bead.status not in beads.STATUSES else ():
        if sorted(bead.status.strip().lower().replace("-", "_")) == sorted(ours):
            raise GasCityError(f'unknown status "{bead.status}"; did you mean "{ours}"?')
    spellings = {}
    for name in archive.TIMES:
        if text := _take(fields, name, str):
            setattr(bead, name, moment(name, text))
            if events.timestamp(getattr(bead, name)) != text:
                spellings[name] = text
    edges = [_edge(bead.id, edge) for edge in _take_list(fields, "dependencies", dict)]
    if (parent := _take(fields, "parent", str)) and all(e.target != parent for e in edges):
        edges.append(Edge(bead.id, parent, dependencies.PARENT_CHILD))
    if len({(e.target, e.type) for e in edges}) != len({e.target for e in edges}):
        raise GasCityError("it has two types of dependency on the same bead; keep one")
    remarks = _take_list(fields, "comments", dict)
    bead.extra = {k: v for k, v in fields.items() if k not in (*archive.DERIVED, "priority")}
    return Line(bead, edges, remarks, spellings)


def moment(name: str, text: str) -> float:
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        parsed = None
    if parsed is None or parsed.tzinfo is None:
        raise GasCityError(
            f'{name} "{text[:60]}" is not a time with a zone; write it like 2026-01-31T09:00:00Z'
        )
    return parsed.timestamp()


def _finite(number: str) -> float:
    if not math.isfinite(float(number)):
        raise ValueError(f"{number} is not a finite number")
    return float(number)


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)


def _object(raw: bytes) -> dict[str, Any]:
    try:
        fields = _DECODER.decode(raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise GasCityError(f"not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise GasCityError(
            f"invalid JSON at column {error.pos + 1} ({error.msg}); "
            "each line must be one whole bead"
        ) from None
    except (ValueError, RecursionError) as error:
        raise GasCityError(f"invalid JSON ({error})") from None
    if not isinstance(fields, dict):
        raise GasCityError("not a JSON object; each line must be one whole bead")
    return fields


def _take(fields: dict[str, Any], name: str, kind: type) -> Any:
    """Remove a field that we know, leaving those that we do not."""
    value = fields.pop(name, None)
    if value is not None and type(value) is not kind:
        raise GasCityError(f"{name} must be {_KINDS[kind]}, not {json.dumps(value)[:60]}")
    return kind() if value is None else value


def _take_list(fields: dict[str, Any], name: str, kind: type) -> list[Any]:
    items: list[Any] = _take(fields, name, list)
    if any(type(item) is not kind for item in items):
        raise GasCityError(f"each of {name} must be {_KINDS[kind]}")
    return items


def _edge(bead_id: str, fields: dict[str, Any]) -> Edge:
    owner, target = _take(fields, "issue_id", str), _take(fields, "depends_on_id", str)
    if not target:
        raise GasCityError("a dependency has no depends_on_id")
    if owner not in ("", bead_id):
        raise GasCityError(f'a dependency has the issue_id "{owner}", which is not this bead')
    edge_type = _take(fields, "type", str) or dependencies.BLOCKS
    if edge_type not in dependencies.TYPES:
        # A type of the user's own is kept, but a misspelt blocker would quietly hold nothing up.
        plain = unicodedata.normalize("NFKC", edge_type).lower().strip()
        if meant := get_close_matches(plain, dependencies.ORDERING, n=1, cutoff=0.85):
            raise GasCityError(f'unknown dependency type "{edge_type}"; did you mean "{meant[0]}"?')
    any_child = "any-children" in str(fields.get("metadata"))
    return Edge(bead_id, target, edge_type, any_child=any_child, extra=fields)
