"""The gates that wait for a person, with what that person needs in order to decide."""

from dataclasses import dataclass

from gascity.store import browsing, definitions, runs
from gascity.store.database import Db
from gascity.work.gates import decisions
from gascity.work.gates.decisions import Waiting
from gascity.work.gates.human import WAITING

MOST = 10


@dataclass(frozen=True)
class Approval:
    gate: Waiting
    question: str
    """The title of the step that it holds back."""
    run_title: str


def waiting(db: Db) -> list[Waiting]:
    return [gate for gate in decisions.waiting(db) if gate.reason == WAITING or not gate.run]


def approvals(db: Db, gates: list[Waiting]) -> list[Approval]:
    """For those that have waited longest."""
    found = []
    for gate in gates[:MOST]:
        step = definitions.find(db, gate.bead.id)
        held = runs.step_at(db, gate.run, step.parent).id if step and step.parent else ""
        question = browsing.title(db, held) or gate.bead.title
        found.append(Approval(gate, question, browsing.title(db, gate.run)))
    return found
