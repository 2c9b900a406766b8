"""Sets a run going again."""

from gascity.engine.node import Kind, Outcome, Result
from gascity.engine.rules import worst
from gascity.errors import GasCityError
from gascity.formula.keys import SCOPE_ROLE
from gascity.store import beads, definitions, dependencies, events, inputs, keys, runs, sessions
from gascity.store.database import Db
from gascity.store.runs import STEPS, Parked, Run, StepRow
from gascity.work import demand, materialize, pins

LOOPS = (Kind.CHECK, Kind.RETRY, Kind.UNTIL)


def resume(db: Db, run: Run) -> int:
    """Rerun what a failed or cancelled run left unfinished, or offer an open run's held steps.

    Returns how many steps that is.
    """
    if run.outcome is Outcome.PASS:
        raise GasCityError(f"run {run.id} passed; there is nothing to resume")
    steps = runs.steps_of(db, run.id)
    if not run.outcome:  # Also while it is being cancelled, when its teardown may be what is held.
        held = [step for step in steps if step.parked is Parked.HELD]
        for step in held:
            STEPS.update(db, step, crashes=0)
            if beads.get(db, step.id).status in demand.STUCK:
                _reopen(db, step.id, step)
            demand.unpark(db, step)
        return len(held) + sum(resume(db, c) for c in runs.children(db, run.id) if not c.outcome)

    _refuse_rivals(db, run)
    setups = {step.id for step in steps if step.scope and _is_setup(db, step)}
    again, afresh, unmade = _unfinished(steps, setups)
    for step in again:
        if not step.hidden:
            _reopen(db, step.id, step)
    _reopen(db, run.id, None)
    pins.accept_mending(db, run)
    demand.restart(db, run, again)
    for control in unmade:
        STEPS.update(db, control, rounds=control.rounds - 1)
    for control in afresh:
        allowance = materialize.budget_of(db, control)
        STEPS.update(db, control, budget=control.rounds + allowance, rounds=control.rounds + 1)
        materialize.add_round(db, run, control)
    _order_after_setup(db, again, setups)
    events.emit(db, "run.resumed", run.id, run=run.id)
    return len(again)


def _refuse_rivals(db: Db, run: Run) -> None:
    convoy = "" if run.parent else beads.get(db, run.id).text(keys.INPUT_CONVOY)
    for bead in [*dependencies.targets(db, convoy, dependencies.TRACKS), run.id]:
        if rivals := inputs.runs_over(db, bead):
            raise GasCityError(
                f"source bead {bead} already has live workflow(s): "
                f"{', '.join(rival.id for rival in rivals)}; wait for that, or cancel it"
            )


def _is_setup(db: Db, step: StepRow) -> bool:
    defined = definitions.find(db, step.id)
    role = defined and defined.metadata.get(SCOPE_ROLE)
    return role == "setup" and step.outcome is Outcome.PASS


def _order_after_setup(db: Db, again: list[StepRow], setups: set[str]) -> None:
    """A member may need its set-up only through steps that stay passed."""
    redone = [step for step in again if step.id in setups]
    earlier = setups.union(*(setup.needs for setup in redone))
    for step in again:
        first = [setup.id for setup in redone if setup.scope == step.scope]
        parts = [step] if first and step.id not in earlier and step.kind is not Kind.RECORD else []
        for part in parts:
            parts += runs.round_of(db, part.id, part.rounds)
            STEPS.update(db, part, after=list(dict.fromkeys([*part.after, *first])))


def _unfinished(
    steps: list[StepRow], setups: set[str]
) -> tuple[list[StepRow], list[StepRow], list[StepRow]]:
    """The steps to run again; those among them that need a new round and a new budget; and those
    whose last round could not be made.

    A step that passed stays passed, unless it is teardown, or set-up that teardown undid. A round
    that failed is history, and a new one takes its place.
    """
    rounds: dict[tuple[str, int], list[StepRow]] = {}
    for step in steps:
        rounds.setdefault((step.owner, step.round), []).append(step)
    again, afresh, unmade, levels = [], [], [], [rounds.get(("", 0), [])]
    for level in levels:
        undone = {s.id for s in level if s.blocks or s.outcome in (Outcome.FAIL, Outcome.CANCELED)}
        counted = {n for s in level if s.kind is Kind.TALLY and s.id in undone for n in s.needs}
        undone |= {s.id for s in level if s.id in counted and worst(rounds.get((s.id, 1), []))}
        undone |= {s.id for s in level if s.teardown and undone.intersection(s.after)}
        torn_down = {s.scope for s in level if s.teardown and s.id in undone and s.ended_at}
        undone |= {s.id for s in level if s.id in setups and s.scope in torn_down & undone}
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


def _reopen(db: Db, bead_id: str, step: StepRow | None) -> None:
    before = beads.get(db, bead_id)
    bead = before.copy()
    bead.status = beads.OPEN
    if step and bead.assignee in (session.name for session in sessions.of_step(db, step.id)):
        bead.assignee = step.assigned
    for key in keys.RESULT_KEYS:
        bead.metadata.pop(key, None)
    beads.update(db, before, bead)
