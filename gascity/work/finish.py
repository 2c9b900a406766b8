"""Writes the engine's verdicts on steps and runs onto their beads, where packs read them."""

import json
from contextlib import suppress

from gascity.engine.node import Action, Decision, Kind, Outcome, Result, State, item_of
from gascity.engine.results import Contract
from gascity.store import beads, convoys, events, keys, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS, Parked, Run, StepRow
from gascity.work import demand, edit

LOGGED_ACTIONS = {"pass": "close", "hard": "hard-fail", "transient": "retry"}


def finish_step(db: Db, step: StepRow, decision: Decision) -> None:
    cause = STEPS.find(db, decision.cause)
    outcome, reason = decision.outcome, _explain(step, decision, cause)
    log_attempt(db, step, decision)
    STEPS.update(
        db,
        step,
        state=State.DONE,
        outcome=outcome,
        blocks=decision.blocks,
        reason=reason,
        holder="",
        parked=Parked.NO,
        due=None,
        ended_at=db.now,
    )
    if step.hidden:
        return
    bead = beads.get(db, step.id)
    said = dict(bead.metadata)
    # What an attempt's worker said stays; its control records what was made of it.
    if step.contract is not Contract.ATTEMPT or keys.OUTCOME not in bead.metadata:
        bead.metadata[keys.OUTCOME] = outcome
        if outcome is Outcome.FAIL:
            bead.metadata[keys.FAILURE_REASON] = reason
    if step.kind in (Kind.CHECK, Kind.RETRY) and outcome is not Outcome.SKIPPED:
        _conclude(db, step, bead, cause)
    elif step.kind is Kind.SCOPE:
        members = (STEPS.get(db, need) for need in step.needs)
        _carry_up(db, [m for m in members if m.scope == step.id], bead)
    if bead.status != beads.CLOSED or bead.metadata != said:
        edit.close(db, bead, reason or outcome, force=True)


def _explain(step: StepRow, decision: Decision, cause: StepRow | None) -> str:
    if decision.outcome is Outcome.SKIPPED and decision.blocks:
        if cause is None:
            return "the run was canceled"
        return cause.reason if cause.outcome is Outcome.SKIPPED else f"{cause.label} did not pass"
    if step.result and step.result is not Result.WITHDRAWN:
        spent = step.kind in (Kind.CHECK, Kind.UNTIL) and step.result is Result.TRANSIENT
        return f"{step.reason} (attempt {step.rounds} of {step.budget})" if spent else step.reason
    if cause and cause.outcome is not Outcome.PASS:
        return cause.reason if step.kind is Kind.RETRY else f"{cause.label}: {cause.reason}"
    return ""


def _conclude(db: Db, control: StepRow, bead: Bead, cause: StepRow | None) -> None:
    degraded = control.soft and cause is not None and cause.outcome is Outcome.FAIL
    if control.outcome is Outcome.FAIL or degraded:
        transient = Result.TRANSIENT in (control.result, cause and cause.result)
        bead.metadata |= {
            keys.FAILED_ATTEMPT: str(control.rounds),
            keys.FAILURE_CLASS: Result.TRANSIENT if transient else Result.HARD,
            keys.FAILURE_REASON: control.reason,
            keys.FINAL_DISPOSITION: "hard_fail" if control.outcome is Outcome.FAIL else "soft_fail",
        }
    elif control.outcome is Outcome.PASS:
        _carry_up(db, runs.round_of(db, control.id, control.rounds), bead)


def _carry_up(db: Db, sources: list[StepRow], bead: Bead) -> None:
    """Give a control what its workers left: their output, and any metadata of their own."""
    for source in sorted(sources, key=lambda step: step.ended_at or 0):
        if not source.hidden and source.kind is not Kind.RECORD:
            bead.metadata |= {
                key: value
                for key, value in beads.get(db, source.id).metadata.items()
                if key == keys.OUTPUT_JSON or not key.startswith(keys.RESERVED_PREFIX)
            }


def log_attempt(db: Db, control: StepRow, decision: Decision) -> None:
    """Record a round that its own failure decided. A script's verdict is recorded as it comes."""
    cause = STEPS.find(db, decision.cause)
    if cause is None or cause.owner != control.id:
        return
    if control.kind is Kind.RETRY:
        append_to_log(db, control, cause.result, cause.reason)
    elif control.kind is Kind.CHECK:
        append_to_log(db, control, "fail", f"{cause.label}: {cause.reason}")


def attempt_log(bead: Bead) -> list[dict[str, str]]:
    with suppress(ValueError, TypeError):  # Anyone can write metadata.
        return [dict(entry) for entry in json.loads(bead.text(keys.ATTEMPT_LOG))]
    return []


def append_to_log(db: Db, control: StepRow, outcome: str, reason: str) -> None:
    bead = beads.get(db, control.id)
    log = attempt_log(bead)
    entry = {
        "attempt": str(control.rounds),
        "outcome": outcome,
        "action": LOGGED_ACTIONS.get(outcome, outcome),
    }
    log.append(entry | ({"reason": reason} if reason else {}))
    bead.metadata[keys.ATTEMPT_LOG] = json.dumps(log, separators=(",", ":"))
    edit.save(db, bead)


def end_run(db: Db, run: Run, decision: Decision) -> None:
    # A cancel that was acknowledged holds, even if the workflow had yet to hear of it.
    outcome = Outcome.CANCELED if run.halt else decision.outcome
    cause = STEPS.find(db, decision.cause)
    reason = cause.reason if cause else ""
    if cause and cause.id != run.id:
        reason = f"{cause.label}: {reason}"
    RUNS.update(db, run, outcome=outcome, reason=reason, ended_at=db.now)
    for step in STEPS.select(db, "WHERE run = ? AND kind = ?", run.id, Kind.FINALIZE):
        STEPS.update(db, step, result=Result.NONE, reason="")
        finish_step(db, step, Decision(Action.FINISH, step.id, outcome, cause=decision.cause))
    root = beads.get(db, run.id)
    root.metadata[keys.OUTCOME] = outcome
    if outcome is Outcome.FAIL:
        root.metadata[keys.FAILURE_REASON] = reason
    edit.close(db, root, reason or outcome, force=True)
    if convoy := root.text(keys.INPUT_CONVOY):
        for member in convoys.members(db, convoy):
            demand.refresh(db, member)
    item = STEPS.find(db, item_of(run.parent, run.id)) if run.parent else None
    if item and item.state is State.RELEASED and not item.result:
        runs.report(db, item, due=db.now)
    events.emit(db, "run.ended", run.id, message=reason, payload={"outcome": outcome}, run=run.id)
