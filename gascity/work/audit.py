"""Holds a workflow's decisions against the store before they are written.

A workflow's history can be written to by anyone who reaches Temporal, and what a step's activity
returns is only a hint. So no decision that starts work, or counts it as done, is taken on trust.
"""

from gascity.engine.node import Action, Decision, Kind, Outcome, Result, State
from gascity.engine.rules import OUTCOMES
from gascity.errors import GasCityError
from gascity.store import runs
from gascity.store.database import Db
from gascity.store.runs import Run, StepRow

REPORTED = (Kind.WORK, Kind.GATE, Kind.ITEM, Kind.TALLY)
VERIFIED = (Kind.CHECK, Kind.UNTIL)


class UnfoundedError(GasCityError):
    """The store does not bear a decision out."""


def require_founded(db: Db, run: Run, step: StepRow | None, decision: Decision) -> None:
    if not _founded(db, run, step, decision):
        raise UnfoundedError(f"run {run.id}: {decision}")


def _founded(db: Db, run: Run, step: StepRow | None, decision: Decision) -> bool:
    if decision.action is Action.END:
        unfinished, failed = runs.shortfall(db, run.id)
        return not unfinished and not (failed and decision.outcome is Outcome.PASS)
    if step is None or step.run != run.id or step.state is State.DONE:
        return False
    if decision.action is Action.RELEASE:
        done, blocking = runs.how_needs_stand(db, step)
        return done and (step.teardown or not blocking)
    if decision.action is Action.SPAWN:
        return step.rounds < step.budget and not step.holder
    if decision.action is Action.FINISH and decision.outcome in (Outcome.PASS, Outcome.FAIL):
        if step.kind in REPORTED:
            return OUTCOMES.get(step.result) is decision.outcome
        if step.kind in VERIFIED:
            return decision.outcome is Outcome.FAIL or step.result is Result.PASS
        return all(member.outcome for member in runs.round_of(db, step.id, step.rounds))
    return True
