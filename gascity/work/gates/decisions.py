"""Lists the gates that are waiting, and takes a person's word on one."""

import getpass
from dataclasses import dataclass
from typing import Any

from gascity.engine.node import Kind, Outcome, Result, State
from gascity.errors import GasCityError
from gascity.store import beads, events, keys
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import STEPS
from gascity.work import edit

TYPE = "gate"


@dataclass(frozen=True)
class Waiting:
    bead: Bead
    run: str
    step: str
    reason: str
    since: float

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.bead.id,
            "title": self.bead.title,
            "run_id": self.run,
            "step": self.step,
            "reason": self.reason,
            "since": events.timestamp(self.since),
        }


def waiting(db: Db, *, upcoming: bool = False) -> list[Waiting]:
    """Open gates whose turn has come; with `upcoming`, those further on in their runs too."""
    gates = beads.select(db, "WHERE status = 'open' AND type = ? ORDER BY position", TYPE)
    rows = STEPS.select(db, f"WHERE id {beads.AMONG}", [bead.id for bead in gates])
    found, steps = [], {row.id: row for row in rows}
    for bead in gates:
        step = steps.get(bead.id)
        if step is None:
            found.append(Waiting(bead, "", "", "waiting to be closed", bead.created_at))
        elif step.state is State.RELEASED or upcoming:
            reason = step.reason or "not reached yet"
            found.append(Waiting(bead, step.run, step.label, reason, step.released_at or db.now))
    return found


def decide(db: Db, gate_id: str, *, approved: bool, reason: str) -> Bead:
    bead, step = beads.get(db, gate_id), STEPS.find(db, gate_id)
    if bead.type != TYPE and not (step and step.kind is Kind.GATE):
        raise GasCityError(
            f"{gate_id} is a {bead.type}, not a gate; `gc gate list` shows the gates"
        )
    if bead.status == beads.CLOSED:
        raise GasCityError(f"gate {gate_id} is closed already: {bead.close_reason}")
    who = getpass.getuser() if db.actor == "human" else db.actor
    word = "approved" if approved else "rejected"
    said = f"{word} by {who}" + (f": {reason}" if reason else "")
    bead.metadata |= {keys.GATE_DECIDED_BY: who, keys.GATE_REASON: reason}
    if approved:
        bead.metadata[keys.OUTCOME] = Outcome.PASS
        edit.close(db, bead, said, force=True)
    else:
        edit.fail(db, bead, Result.HARD, said)
    events.emit(db, f"gate.{word}", bead.id, message=said, run=step.run if step else "")
    return bead
