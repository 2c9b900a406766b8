"""Deleting beads for good."""

from collections.abc import Sequence

from gascity.errors import GasCityError
from gascity.store import beads, convoys, dependencies, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS
from gascity.store.sessions import SESSIONS
from gascity.work import links


def plan(db: Db, ids: Sequence[str], *, cascade: bool = False) -> list[Bead]:
    """All that would go: a run goes whole, and with `cascade` so does what waits on a bead."""
    doomed: dict[str, Bead] = {}
    pending = list(reversed(ids))
    while pending:
        if (bead_id := pending.pop()) in doomed:
            continue
        doomed[bead_id] = beads.get(db, bead_id)
        _permit(db, bead_id)
        pending += [step.id for step in runs.steps_of(db, bead_id) if not step.hidden]
        pending += [child.id for child in runs.children(db, bead_id)]
        if cascade:
            pending += [
                edge.bead
                for edge in dependencies.arriving(db, bead_id)
                if edge.type in dependencies.ORDERING
            ]
    for bead_id in doomed:
        step, run = STEPS.find(db, bead_id), RUNS.find(db, bead_id)
        owner = run.parent if run else step.run if step else ""
        if owner and owner not in doomed and RUNS.find(db, owner):
            raise GasCityError(
                f"{bead_id} is part of run {owner}; to delete the whole run, delete {owner}"
            )
    return list(doomed.values())


def delete(db: Db, doomed: Sequence[Bead]) -> None:
    """Delete what `plan` gave."""
    gone = {bead.id for bead in doomed}
    freed = {held: None for bead in doomed for held in dependencies.held_up_by(db, bead.id)}
    trackers = {convoy.id: None for bead in doomed for convoy in convoys.tracking(db, bead.id)}
    for bead in doomed:
        beads.delete(db, bead)
    links.refresh(db, (bead_id for bead_id in freed if bead_id not in gone))
    for convoy_id in trackers:
        if convoy_id not in gone:
            links.close_if_complete(db, convoy_id)


def _permit(db: Db, bead_id: str) -> None:
    session, step = SESSIONS.find(db, bead_id), STEPS.find(db, bead_id)
    if session and session.ended_at is None:
        raise GasCityError(f"{bead_id} is a live session; first end it with `gc session kill`")
    run = RUNS.find(db, step.run if step else bead_id)
    if run and not run.outcome:
        raise GasCityError(
            f"{bead_id} belongs to run {run.id}, which is still open; "
            f"first end it with `gc run cancel {run.id}`"
        )
    if run and not run.tidy:
        raise GasCityError(
            f"{bead_id} belongs to run {run.id}, which the city has yet to clean up after; "
            "try again in a moment, with the city started"
        )
