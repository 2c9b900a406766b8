"""A workflow's one exchange with the store: it hands over decisions and gets back changes."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate

from gascity.city.layout import Layout
from gascity.engine.node import Action, Decision, Halt, Kind, Node, Outcome, Result, State, child_of
from gascity.errors import GasCityError
from gascity.store import beads, lookouts, runs
from gascity.store.database import Db, Store, StoreError
from gascity.store.runs import RUNS, STEPS, Parked, Run, StepRow
from gascity.work import (
    conditions,
    demand,
    edit,
    fanout,
    finish,
    halt,
    items,
    labels,
    materialize,
    outputs,
)
from gascity.work.audit import UnfoundedError, require_founded
from gascity.work.gates import table as gates
from gascity.work.probe import Finding, Probe, Scene

PAGE = 500
HEAVIEST_PAGE = 2000

log = logging.getLogger(__name__)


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
    reason: str = ""
    attributes: tuple[str, ...] = ()
    """On the first page: what to file the workflow under."""
    stale: bool = False
    """The run has moved on without this workflow, which must load it again. Nothing was written."""


SPAWNERS: dict[Kind, Callable[[Db, Run, StepRow], None]] = {
    Kind.CHECK: materialize.add_round,
    Kind.RETRY: materialize.add_round,
    Kind.UNTIL: materialize.add_round,
    Kind.FANOUT: fanout.spawn,
    Kind.DRAIN: items.spawn,
}
"""What makes a control's next round."""

PROBES: dict[Kind, Probe] = {
    Kind.GATE: gates.probe,
    Kind.UNTIL: conditions.until,
    Kind.TALLY: fanout.tally,
    Kind.ITEM: items.probe,
}


def exchange(store: Store, look: Look) -> Page:
    """It waits on nothing but the store. If some step is due, `probe_due` comes next."""
    if look.epoch is None:
        items.start(store, look.run)
    if look.decisions or look.cancel:
        try:
            with store.write(durable=False) as db:
                run = RUNS.find(db, look.run)
                if run is None or look.epoch not in (None, run.epoch):
                    return Page(stale=True)
                record(db, run, look)
                return _page(db, run.id, run.epoch, look.revision)
        except UnfoundedError as error:
            log.warning("refused a decision: %s", error)
            return Page(stale=True)
    with store.read() as db:
        return _page(db, look.run, look.epoch, look.revision)


def probe_due(layout: Layout, store: Store, run_id: str) -> None:
    """This can take a while: it may ask GitHub, or merge a branch."""
    with store.read() as db:
        overdue, run, now = runs.overdue(db, run_id), RUNS.find(db, run_id), db.now
    if run is None or not overdue:
        return
    findings = [_probe(Scene(layout, store, run, step, now)) for step in overdue]
    with store.write(durable=False) as db:
        for step, finding in zip(overdue, findings, strict=True):
            if STEPS.find(db, step.id) == step:  # If not, it is finished or due again.
                _take(db, step, finding)


def weight_of(node: Node) -> int:
    """Its size in a history, in units of about 100 bytes."""
    return 1 + (len(node.label) + 12 * (len(node.needs) + len(node.after))) // 100


def _page(db: Db, run_id: str, epoch: int | None, revision: int) -> Page:
    run = RUNS.find(db, run_id)
    if run is None:
        return Page(outcome=Outcome.CANCELED)
    if run.outcome:
        return Page(outcome=run.outcome, reason=run.reason and labels.reason(db, run))
    if epoch not in (None, run.epoch):
        return Page(stale=True)
    found = runs.changed(db, run.id, revision, PAGE)
    before = accumulate(map(weight_of, found), initial=0)
    changed = [step for step, weight in zip(found, before, strict=False) if weight < HEAVIEST_PAGE]
    due = runs.next_due(db, run.id)
    return Page(
        epoch=run.epoch,
        revision=changed[-1].revision if changed else revision,
        nodes=[step.node() for step in changed],
        more=len(found) == PAGE or len(changed) < len(found) or (due is not None and due <= db.now),
        halt=run.halt,
        attributes=() if revision else labels.attributes(db, run),
        wait=None if due is None else due - db.now,
    )


def record(db: Db, run: Run, look: Look) -> None:
    if look.cancel and not run.halt:
        halt.halt_run(db, run)
    if look.decisions:
        RUNS.update(db, run, epoch=run.epoch + 1)
    for decision in look.decisions:
        step = STEPS.find(db, decision.node)
        require_founded(db, run, step, decision)
        if step:
            _apply(db, run, step, decision)
        else:
            finish.end_run(db, run, decision)
    if any(decision.action is Action.FINISH for decision in look.decisions):
        lookouts.rouse_run(db, run.id)


def _apply(db: Db, run: Run, step: StepRow, decision: Decision) -> None:
    match decision.action:
        case Action.RELEASE:
            due = db.now if step.kind in PROBES and not step.result else step.due
            STEPS.update(db, step, state=State.RELEASED, released_at=db.now, due=due)
            if not step.result and not step.hidden:
                with _failing(db, step):
                    outputs.fill(db, step)
        case Action.SPAWN:
            finish.log_attempt(db, step, decision)
            STEPS.update(
                db, step, state=State.WAITING, result=Result.NONE, reason="", rounds=step.rounds + 1
            )
            with _failing(db, step):
                SPAWNERS[step.kind](db, run, step)
        case Action.WITHDRAW if step.kind is Kind.ITEM and RUNS.find(db, child_of(step.id)):
            pass  # Its run ends by itself, after its own teardown.
        case Action.WITHDRAW if not step.result and (run.halt or not step.holder):
            runs.revise(db, step, result=Result.WITHDRAWN, holder="", parked=Parked.NO, due=None)
        case Action.FINISH:
            finish.finish_step(db, step, decision)


@contextmanager
def _failing(db: Db, step: StepRow) -> Iterator[None]:
    """An error that trying again cannot mend fails the step, with its cause."""
    try:
        with db.savepoint():
            yield
    except StoreError:
        raise
    except GasCityError as error:
        runs.revise(db, step, result=Result.HARD, reason=str(error), due=None)


def _probe(scene: Scene) -> Finding:
    try:
        return Finding() if scene.step.parked else PROBES[scene.step.kind](scene)
    except StoreError:
        raise
    except GasCityError as error:
        return Finding(Result.HARD, str(error))


def _take(db: Db, step: StepRow, finding: Finding) -> None:
    if step.parked:
        demand.unpark(db, step)
        return
    if finding.metadata:
        bead = beads.get(db, step.id)
        bead.metadata |= finding.metadata
        edit.save(db, bead)
    change = runs.revise if finding.result else STEPS.update
    change(db, step, result=finding.result, reason=finding.reason, due=finding.due)
