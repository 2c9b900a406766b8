"""Changes that someone asks for by a bead's id."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gascity.engine.node import State
from gascity.errors import GasCityError
from gascity.store import beads, comments, dependencies, events
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS
from gascity.work import claim, edit, links

HEARTBEAT = "gc.last_heartbeat_at"


@dataclass(kw_only=True)
class Amendment:
    claim: bool = False
    fields: dict[str, Any] = field(default_factory=dict)
    """New values for attributes of `Bead`."""
    extra: dict[str, Any] = field(default_factory=dict)
    more_notes: str = ""
    add_labels: Sequence[str] = ()
    remove_labels: Sequence[str] = ()
    set_metadata: dict[str, Any] = field(default_factory=dict)
    unset_metadata: Sequence[str] = ()
    parent: str | None = None


def amend(db: Db, bead_id: str, change: Amendment) -> Bead:
    if change.claim or change.fields.get("status") == beads.CLOSED:
        _catch_up(db, bead_id, claiming=change.claim)
    if change.claim:
        claim.claim_bead(db, bead_id)
    if change.parent is not None:
        links.reparent(db, bead_id, change.parent)
    bead = replace(beads.get(db, bead_id), **change.fields)
    if "close_reason" in change.fields and bead.status != beads.CLOSED:
        raise GasCityError(f"--reason says why a bead was closed, and {bead_id} is {bead.status}")
    if change.more_notes:
        bead.notes = "\n".join(filter(None, [bead.notes, change.more_notes]))
    bead.extra |= change.extra
    if change.extra.get(beads.DEFER_UNTIL) == "":
        del bead.extra[beads.DEFER_UNTIL]
    bead.labels = [x for x in (*bead.labels, *change.add_labels) if x not in change.remove_labels]
    bead.metadata |= change.set_metadata
    for key in change.unset_metadata:
        bead.metadata.pop(key, None)
    edit.save(db, bead)
    return bead


def reopen(db: Db, bead_id: str, reason: str) -> Bead:
    """Reopening a bead that is not closed changes nothing, so that it stays with its holder."""
    bead = beads.get(db, bead_id)
    if bead.status == beads.CLOSED:
        bead.status = beads.OPEN
        edit.save(db, bead)
        if reason:
            comments.add(db, bead_id, reason)
    return bead


def set_state(db: Db, bead_id: str, dimension: str, value: str, reason: str) -> Bead:
    """Make `dimension:value` the bead's only label of that dimension."""
    bead = beads.get(db, bead_id)
    bead.labels = [label for label in bead.labels if not label.startswith(f"{dimension}:")]
    bead.labels.append(f"{dimension}:{value}")
    edit.save(db, bead)
    if reason:
        comments.add(db, bead_id, f"{dimension}={value}: {reason}")
    return bead


def beat(db: Db, bead_id: str) -> Bead:
    return amend(db, bead_id, Amendment(set_metadata={HEARTBEAT: events.timestamp(db.now)}))


def close_all(db: Db, ids: Sequence[str], reason: str, *, force: bool = False) -> list[Bead]:
    """Close beads in an order that lets one of them be another's blocker."""
    from graphlib import CycleError, TopologicalSorter

    named = dict.fromkeys(ids)
    waits = {one: [b for b in dependencies.blockers(db, one) if b in named] for one in named}
    try:
        order = list(TopologicalSorter(waits).static_order())
    except CycleError:
        order = list(named)
    for bead_id in order:
        _catch_up(db, bead_id, claiming=False)
        edit.close(db, beads.get(db, bead_id), reason, force=force)
    return [beads.get(db, bead_id) for bead_id in named]


def _catch_up(db: Db, bead_id: str, *, claiming: bool) -> None:
    """Someone who follows a molecule by hand is not refused for being ahead of its workflow."""
    step = STEPS.find(db, bead_id)
    if step is None:
        behind = RUNS.find(db, bead_id) is not None
    else:
        waiting = step.state is State.WAITING and step.id != step.run
        behind = waiting and (claiming or bool(dependencies.blockers(db, bead_id)))
    if behind:
        from gascity.work.molecules import progress  # The engine's side is slow to import.

        progress.catch_up(db, step.run if step else bead_id)
