"""Sends work that the merge queue turned down back to the agent that did it."""

from contextlib import nullcontext

from gascity.city.model import City
from gascity.engine.node import Result
from gascity.errors import GasCityError
from gascity.formula.keys import FORMULA_NAME
from gascity.formula.variables import CONVOY_ID, ISSUE
from gascity.store import beads, keys
from gascity.store.beads import Bead
from gascity.store.database import Db, StoreError
from gascity.work import cook, edit, mail, sling, targets

MOST_RETURNS = 3
"""After so many, an agent and the queue are going round in circles at the user's expense."""


def send_back(db: Db, city: City, request: Bead, fault: str) -> None:
    edit.fail(db, request, Result.HARD, f"rejected: {fault}")
    try:
        with db.savepoint():
            issue = _reopen(db, request, fault)
        with db.savepoint():
            _sling_again(db, city, request, issue)
    except StoreError:
        raise
    except GasCityError as error:
        body = f"{request.text(keys.BRANCH)}: {fault}\n\nNo agent was started on it: {error}"
        subject = f"Not merged: {request.title} ({request.id})"
        mail.send(db, city.rigs[""].prefix, db.actor, mail.HUMAN, subject, body)


def _reopen(db: Db, request: Bead, fault: str) -> Bead:
    issue = beads.get(db, request.text(keys.SOURCE_ISSUE))
    returns = issue.text(keys.REJECTIONS)
    issue.metadata |= {
        keys.REJECTION_REASON: fault,
        keys.REJECTIONS: 1 + (int(returns) if returns.isdecimal() else 0),
        keys.BRANCH: request.text(keys.BRANCH),
    }
    # Its notes are what an agent is shown if no formula works it.
    line = f"The merge queue sent {request.text(keys.BRANCH)} back: {fault}"
    issue.notes = "\n".join(filter(None, [issue.notes, line]))
    if issue.status == beads.CLOSED:
        issue.status, issue.assignee = beads.OPEN, ""
        issue.metadata.pop(keys.ROUTED_TO, None)
    edit.save(db, issue)
    return issue


def _sling_again(db: Db, city: City, request: Bead, issue: Bead) -> None:
    if issue.metadata[keys.REJECTIONS] > MOST_RETURNS:
        raise GasCityError(f"{issue.id} has been sent back {MOST_RETURNS} times already")
    if issue.assignee:
        raise GasCityError(f"{issue.id} is with {issue.assignee}")
    agent = city.agent(request.text(keys.WORKER), issue.rig)
    root = beads.find(db, request.text(keys.SOURCE_MOLECULE)) or issue
    formula = root.text(FORMULA_NAME) if root.id != issue.id else ""
    kept = targets.variables_of(root) if formula else {}
    given = {name: value for name, value in kept.items() if name not in (CONVOY_ID, ISSUE)}
    # Forced, since the run that submitted it may not have quite ended.
    terms = sling.Terms(on=formula, variables=given, no_convoy=True, force=True)
    with cook.making_wisps() if root.ephemeral else nullcontext():
        sling.sling_work(db, city, agent, issue.id, terms)
