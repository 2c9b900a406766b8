"""An agent's hook: the work that is its own, and the work that it may take."""

from dataclasses import dataclass, field
from itertools import islice

from gascity.formula.keys import CONTINUATION_GROUP
from gascity.store import beads, keys, runs, sessions
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import STEPS, StepRow
from gascity.store.sessions import Session
from gascity.work import claim

MOST_LISTED = 20


@dataclass(frozen=True)
class Claim:
    """The answer to `gc hook --claim`, in the words of its JSON."""

    action: str
    reason: str
    bead_id: str = ""
    assignee: str = ""
    route: str = ""
    root_bead_id: str = ""
    continuation_group: str = ""
    continuation_assigned: list[str] = field(default_factory=list)


STALE = Claim("drain", "stale_session")


def of_session(db: Db, session: Session) -> list[Bead]:
    """Its work in progress, or else what it could claim."""
    if begun := _begun(db, session.name):
        return begun
    return [beads.get(db, step.id) for step in islice(claim.within_reach(db, session), MOST_LISTED)]


def of_agent(db: Db, pool: str) -> list[Bead]:
    waiting = claim.on_offer(db, pool)[:MOST_LISTED]
    found = [*_begun(db, pool), *(beads.get(db, step.id) for step in waiting)]
    return list({bead.id: bead for bead in found}.values())


def take(db: Db, session: Session) -> Claim:
    held = bool(runs.held_by(db, session.id))
    begun = [] if held else [b for b in _begun(db, session.name) if not STEPS.find(db, b.id)]
    if begun:
        return _work(db, begun[0], None, "existing_assignment")
    step = claim.pull(db, session)
    if step is None:
        return Claim("drain", "no_work")
    reason = "existing_assignment" if held else "ready_assignment" if step.assigned else "claimed"
    return _work(db, beads.get(db, step.id), step, reason)


def heard(db: Db, session: Session) -> None:
    """Note that a session has seen the steps that it was given."""
    for step in runs.held_by(db, session.id):
        sessions.mark_told(db, session.id, step.id)


def _begun(db: Db, name: str) -> list[Bead]:
    return beads.select(
        db,
        "WHERE assignee = ? AND assignee != '' AND status IN (?, ?) ORDER BY priority, position",
        *(name, beads.IN_PROGRESS, beads.HOOKED),
    )


def _work(db: Db, bead: Bead, step: StepRow | None, reason: str) -> Claim:
    reserved = []
    if step and step.lane:
        reserved = db.column(
            "SELECT id FROM steps WHERE run = ? AND lane = ? AND id != ? AND kind = 'work'"
            " AND state != 'done' AND result = '' ORDER BY position",
            *(step.run, step.lane, step.id),
        )
    return Claim(
        "work",
        reason,
        bead.id,
        bead.assignee,
        bead.text(keys.ROUTED_TO),
        bead.text(keys.ROOT_BEAD_ID),
        bead.text(CONTINUATION_GROUP),
        reserved,
    )
