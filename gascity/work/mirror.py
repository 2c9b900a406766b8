"""A workflow's one exchange with the store: it hands over decisions and gets back changes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gascity.engine.node import Action, Decision, Halt, Kind, Node, Outcome, Result, State
from gascity.errors import GasCityError
from gascity.store import runs
from gascity.store.database import Db, Store, StoreError
from gascity.store.runs import RUNS, STEPS, Parked, Run, StepRow
from gascity.work import demand, finish, halt, materialize

PAGE = 500


@dataclass(frozen=True, slots=True)
class Look:
    run: str
    epoch: int | None = None
    """What the last page said; None when loading."""
    revision: int = 0
    decisions: list[Decision] = field(default_factory=list)
    cancel: bool = False


@dataclass(frozen=True, slots=True)
class Page:
    epoch: int = 0
    revision: int = 0
    nodes: list[Node] = field(default_factory=list)
    more: bool = False
    halt: Halt = Halt.NONE
    wait: float | None = None
    """Seconds until some step is due."""
    outcome: Outcome = Outcome.NONE
    stale: bool = False
    """The run has moved on without this workflow, which must load it again. Nothing was written."""


Effect = Callable[[Db, Run, StepRow], None]

SPAWNERS: dict[Kind, Effect] = {
    Kind.CHECK: materialize.add_round,
    Kind.RETRY: materialize.add_round,
    Kind.UNTIL: materialize.add_round,
}
"""What makes a control's next round."""

OPENERS: dict[Kind, Effect] = {}
"""What looks for the result of a step that no pool works, on its release and whenever it is due."""


def exchange(store: Store, look: Look) -> Page:
    if not look.decisions and not look.cancel:
        with store.read() as db:
            if not runs.overdue(db, look.run):
                return _page(db, look.run, look.epoch, look.revision)
    with store.write(durable=False) as db:
        run = RUNS.find(db, look.run)
        if run is None or look.epoch not in (None, run.epoch):
            return Page(stale=True)
        if look.cancel and not run.halt:
            halt.halt_run(db, run)
        if look.decisions:
            RUNS.update(db, run, epoch=run.epoch + 1)
        for decision in look.decisions:
            _apply(db, run, decision)
        for step in runs.overdue(db, run.id):
            _wake(db, run, step)
        return _page(db, run.id, None, look.revision)


def _page(db: Db, run_id: str, epoch: int | None, revision: int) -> Page:
    run = RUNS.find(db, run_id)
    if run is None or run.outcome:
        return Page(outcome=run.outcome if run else Outcome.CANCELED)
    if epoch not in (None, run.epoch):
        return Page(stale=True)
    changed = runs.changed(db, run.id, revision, PAGE)
    due = runs.next_due(db, run.id)
    return Page(
        epoch=run.epoch,
        revision=changed[-1].revision if changed else revision,
        nodes=[step.node() for step in changed],
        more=len(changed) == PAGE,
        halt=run.halt,
        wait=None if due is None else max(due - db.now, 0.001),
    )


def _apply(db: Db, run: Run, decision: Decision) -> None:
    if decision.action is Action.END:
        finish.end_run(db, run, decision)
        return
    step = STEPS.get(db, decision.node)
    match decision.action:
        case Action.RELEASE:
            STEPS.update(db, step, state=State.RELEASED, released_at=db.now)
            _attempt(db, run, step, OPENERS.get(step.kind))
        case Action.SPAWN:
            finish.log_attempt(db, step, decision)
            STEPS.update(
                db, step, state=State.WAITING, result=Result.NONE, reason="", rounds=step.rounds + 1
            )
            _attempt(db, run, step, SPAWNERS[step.kind])
        case Action.WITHDRAW if not step.result and (run.halt or not step.holder):
            runs.revise(db, step, result=Result.WITHDRAWN, holder="", parked=Parked.NO, due=None)
        case Action.FINISH:
            finish.finish_step(db, step, decision)


def _wake(db: Db, run: Run, step: StepRow) -> None:
    if step.parked:
        demand.unpark(db, step)
    else:
        STEPS.update(db, step, due=None)
        _attempt(db, run, step, OPENERS.get(step.kind))


def _attempt(db: Db, run: Run, step: StepRow, effect: Effect | None) -> None:
    """An error that trying again cannot mend fails the step, with its cause."""
    if effect is None:
        return
    try:
        with db.savepoint():
            effect(db, run, step)
    except StoreError:
        raise
    except GasCityError as error:
        runs.revise(db, step, result=Result.HARD, reason=str(error), due=None)
