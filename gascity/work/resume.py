"""Sets a run going again."""

from gascity.engine.node import Kind, Outcome, Result
from gascity.errors import GasCityError
from gascity.store import beads, events, keys, runs
from gascity.store.database import Db
from gascity.store.runs import SNAPSHOTS, STEPS, Parked, Run, StepRow
from gascity.work import demand, materialize
from gascity.work.checks import ALTERED

LOOPS = (Kind.CHECK, Kind.RETRY, Kind.UNTIL)


def resume(db: Db, run: Run) -> int:
    """Rerun what a failed or cancelled run left unfinished, or offer an open run's held steps.

    Returns how many steps that is.
    """
    if run.outcome is Outcome.PASS:
        raise GasCityError(f"run {run.id} passed; there is nothing to resume")
    if run.halt and not run.outcome:
        raise GasCityError(
            f"run {run.id} is still being cancelled; wait with `gc run wait {run.id}`"
        )
    steps = runs.steps_of(db, run.id)
    if not run.outcome:
        held = [step for step in steps if step.parked is Parked.HELD]
        for step in held:
            demand.unpark(db, step)
        return len(held) + sum(resume(db, c) for c in runs.children(db, run.id) if not c.outcome)

    again, afresh, unmade = _unfinished(steps)
    for step in again:
        if not step.hidden:
            _reopen(db, step.id, step.assigned if step.released_at else None)
    _reopen(db, run.id, None)
    if not any(ALTERED in step.reason for step in steps):
        # The scripts were as pinned when they last ran, so any change since is the user's mending.
        SNAPSHOTS.update(db, SNAPSHOTS.get(db, run.id), scripts={})
    demand.restart(db, run, again)
    for control in unmade:
        STEPS.update(db, control, rounds=control.rounds - 1)
    for control in afresh:
        allowance = materialize.budget_of(db, control)
        STEPS.update(db, control, budget=control.rounds + allowance, rounds=control.rounds + 1)
        materialize.add_round(db, run, control)
    events.emit(db, "run.resumed", run.id, run=run.id)
    return len(again)


def _unfinished(steps: list[StepRow]) -> tuple[list[StepRow], list[StepRow], list[StepRow]]:
    """The steps to run again; those among them that need a new round and a new budget; and those
    whose last round could not be made.

    A step that passed stays passed, unless it is teardown. So does a round that failed: it is
    history, and a new one takes its place.
    """
    rounds: dict[tuple[str, int], list[StepRow]] = {}
    for step in steps:
        rounds.setdefault((step.owner, step.round), []).append(step)
    again, afresh, unmade, levels = [], [], [], [rounds.get(("", 0), [])]
    for level in levels:
        undone = {s.id for s in level if s.blocks or s.outcome in (Outcome.FAIL, Outcome.CANCELED)}
        undone |= {s.id for s in level if s.teardown and undone.intersection(s.after)}
        undone |= {s.id for s in level if s.kind is Kind.RECORD and s.needs[0] in undone}
        for step in level:
            if step.id not in undone:
                continue
            again.append(step)
            last = rounds.get((step.id, step.rounds), [])
            spent = step.outcome is not Outcome.SKIPPED and step.outcome is not Outcome.CANCELED
            if step.rounds and not last:
                unmade.append(step)
            elif step.kind in LOOPS and spent and not _only_the_script_was_wanting(step):
                afresh.append(step)
            else:
                levels.append(last)
    return again, afresh, unmade


def _only_the_script_was_wanting(control: StepRow) -> bool:
    """A check that could not be run is run again on the work as it stands."""
    return control.kind is Kind.CHECK and control.result is Result.HARD


def _reopen(db: Db, bead_id: str, assignee: str | None) -> None:
    before = beads.get(db, bead_id)
    bead = before.copy()
    bead.status = beads.OPEN
    if assignee is not None:
        bead.assignee = assignee
    for key in keys.RESULT_KEYS:
        bead.metadata.pop(key, None)
    beads.update(db, before, bead)
