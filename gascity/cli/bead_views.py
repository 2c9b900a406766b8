"""How beads are printed."""

import json
from collections.abc import Sequence
from typing import Any

from gascity.cli import place
from gascity.cli.output import note, print_json, print_table, say
from gascity.store import archive, beads, comments, dependencies
from gascity.store.beads import Bead, Heading
from gascity.store.database import Db
from gascity.store.selection import Selection

Shown = dict[str, Any]
_HEADINGS = {
    "description": "Description",
    "design": "Design",
    "acceptance_criteria": "Acceptance criteria",
    "notes": "Notes",
}
_FACTS = {
    "status": "Status",
    "issue_type": "Type",
    "priority": "Priority",
    "assignee": "Assignee",
    "parent": "Parent",
    "external_ref": "External ref",
    "created_at": "Created",
    "updated_at": "Updated",
    "closed_at": "Closed",
    "close_reason": "Close reason",
}


def neighbours(db: Db, bead_id: str, *, dependents: bool) -> list[Shown]:
    """The beads at the far ends of a bead's edges, each with its `dependency_type`."""
    if dependents:
        ends = [(edge.bead, edge.type) for edge in dependencies.arriving(db, bead_id)]
    else:
        ends = [(edge.target, edge.type) for edge in dependencies.leaving(db, bead_id)]
    found = beads.by_id(db, [other for other, _ in ends])
    return [
        found[other].as_json() | {"dependency_type": kind} for other, kind in ends if other in found
    ]


def in_full(db: Db, bead: Bead) -> Shown:
    related = {
        "dependencies": neighbours(db, bead.id, dependents=False),
        "dependents": neighbours(db, bead.id, dependents=True),
        "comments": comments.on(db, bead.id),
    }
    return bead.as_json() | {name: value for name, value in related.items() if value}


def line(bead: Shown) -> str:
    return f"{bead['id']} [{bead['status']}] {' '.join(bead['title'].split())}"


def comment_text(comment: Shown) -> str:
    return f"{comment.get('author', '')} at {comment.get('created_at', '')}:\n" + _indent(
        str(comment.get("text", ""))
    )


def page(bead: Shown) -> str:
    """What `in_full` gave, for people."""
    facts = [f"{label}: {bead[name]}" for name, label in _FACTS.items() if name in bead]
    if "labels" in bead:
        facts.append(f"Labels: {', '.join(bead['labels'])}")
    parts = ["\n".join([f"{bead['id']}: {bead['title']}", *facts])]
    parts += [f"{label}:\n{bead[name]}" for name, label in _HEADINGS.items() if bead.get(name)]
    lists = {
        "Metadata": [
            f"{key}: {value if isinstance(value, str) else json.dumps(value)}"
            for key, value in bead.get("metadata", {}).items()
        ],
        "Depends on": [f"{line(b)} ({b['dependency_type']})" for b in bead.get("dependencies", ())],
        "Needed by": [f"{line(b)} ({b['dependency_type']})" for b in bead.get("dependents", ())],
        "Comments": [comment_text(comment) for comment in bead.get("comments", ())],
    }
    parts += [f"{label}:\n" + _indent("\n".join(rows)) for label, rows in lists.items() if rows]
    return "\n\n".join(parts)


def print_beads(found: Sequence[Bead | Heading], nothing: str) -> None:
    if found:
        print_table(
            ["ID", "PRI", "TYPE", "STATUS", "ASSIGNEE", "TITLE"],
            (
                (b.id, f"P{b.priority}", b.type, b.status, b.assignee or "-", b.title[:200])
                for b in found
            ),
        )
    else:
        say(nothing)


def print_selection(
    chosen: Selection, limit: int, sort: str, reverse: bool, as_json: bool, nothing: str
) -> None:
    if as_json:
        with place.reading() as db:
            summaries = archive.summaries(db, chosen.fetch(db, limit, sort, reverse))
        print_json(summaries)
        return
    with place.reading() as db:
        found = chosen.headings(db, limit and limit + 1, sort, reverse)
    print_beads(found[: limit or None], nothing)
    if len(found) > limit > 0:
        note(f"Showing the first {limit}; use --limit 0 for all.")


def print_changed(changed: Sequence[Bead], verb: str, as_json: bool) -> None:
    if as_json:
        print_json([bead.as_json() for bead in changed])
    else:
        say("\n".join(f"{verb} {bead.id}: {bead.title}" for bead in changed))


def _indent(text: str) -> str:
    return "\n".join(f"  {row}" for row in text.split("\n"))
