"""How runs and their steps stand, for people and for `--json`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gascity.engine.dispatch import offered
from gascity.engine.node import Kind, State, child_of
from gascity.store import beads, browsing, events, runs, sessions, spending
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS, Parked, Run, StepRow
from gascity.store.spending import Total
from gascity.work.finish import attempt_log

UNREMARKABLE = (Kind.RECORD, Kind.FINALIZE)


@dataclass(frozen=True)
class StepView:
    id: str
    label: str
    title: str
    kind: Kind
    state: str
    attempt: int
    agent: str
    session: str
    started_at: float | None
    seconds: float | None
    reason: str
    spent: Total | None
    setbacks: tuple[str, ...]
    """For a check, what was said of each iteration that did not pass."""

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "step": self.label,
            "title": self.title,
            "kind": self.kind,
            "state": self.state,
            "attempt": self.attempt,
            "agent": self.agent,
            "session": self.session,
            "seconds": self.seconds,
            "reason": self.reason,
            "usage": self.spent and self.spent.as_json(),
        }


@dataclass(frozen=True)
class RunView:
    run: Run
    title: str
    state: str
    seconds: float
    done: int
    total: int
    spent: Total | None

    def as_json(self) -> dict[str, Any]:
        run = self.run
        return {
            "id": run.id,
            "formula": run.formula,
            "title": self.title,
            "rig": run.rig,
            "target": run.target,
            "parent": run.parent,
            "state": self.state,
            "outcome": run.outcome,
            "reason": run.reason,
            "progress": {"done": self.done, "total": self.total},
            "created_at": events.timestamp(run.created_at),
            "ended_at": run.ended_at and events.timestamp(run.ended_at),
            "budget_usd": run.budget,
            "usage": self.spent and self.spent.as_json(),
        }


def step_state(step: StepRow) -> str:
    if step.outcome:
        return step.outcome
    if step.holder or step.result or (step.kind is Kind.ITEM and offered(step)):
        return "running"
    if step.parked:
        return {Parked.HELD: "held", Parked.LIMIT: "paused"}.get(step.parked, "queued")
    if step.state is State.RELEASED and step.kind in (Kind.WORK, Kind.CHECK):
        return "queued" if step.pool else "ready"
    return "waiting"


def view_each(db: Db, rows: Sequence[StepRow], spent: Mapping[str, Total] = {}) -> list[StepView]:
    """`spent` is by step."""
    found = beads.by_id(db, [row.id for row in rows if not row.hidden])
    return [_view(db, row, found.get(row.id), spent.get(row.id)) for row in rows]


def _view(db: Db, step: StepRow, bead: Bead | None, spent: Total | None) -> StepView:
    worked = sessions.of_step(db, step.id) if step.released_at else []
    start = worked[0].started_at if worked else None
    log = attempt_log(bead) if bead and step.kind is Kind.CHECK else []
    if step.kind is Kind.ITEM and (child := RUNS.find(db, child_of(step.id))):
        bead, start, spent = (
            beads.get(db, child.id),
            child.created_at,
            spending.of_run(db, child.id),
        )
    start = start and max(start, step.released_at or 0)
    return StepView(
        id=bead.id if bead else step.id,
        label=step.label,
        title=bead.title if bead else "",
        kind=step.kind,
        state=step_state(step),
        attempt=step.rounds or step.round or 1,
        agent=worked[-1].pool if worked else step.pool,
        session=worked[-1].id if worked else "",
        started_at=start,
        seconds=start and (step.ended_at or db.now) - start,
        reason=step.reason,
        spent=spent,
        setbacks=tuple(e.get("reason", "") for e in log if e.get("outcome") != "pass"),
    )


def view_steps(db: Db, run: Run) -> list[StepView]:
    """In the recipe's order, with each control's later rounds just before it."""
    rows = [step for step in runs.steps_of(db, run.id) if step.kind not in UNREMARKABLE]
    inside: dict[str, list[StepRow]] = {}
    for row in rows:
        inside.setdefault(row.owner, []).append(row)

    def under(owner: str) -> Iterator[StepRow]:
        for row in inside.get(owner, ()):
            yield from under(row.id)
            yield row

    return view_each(db, list(under("")), spending.by_step(db, run.id))


def view_run(db: Db, run: Run) -> RunView:
    done, total, held = runs.progress(db, run.id)
    state: str = run.outcome or ("canceling" if run.halt else "running" if run.target else "cooked")
    if state == "running" and not held:
        state = "waiting"
    seconds = (run.ended_at or db.now) - run.created_at
    title = browsing.title(db, run.id)
    return RunView(run, title, state, seconds, done, total, spending.of_run(db, run.id))


def recent_runs(db: Db, rig: str | None, limit: int) -> list[RunView]:
    """Newest first. A drain's items are shown with the run that they belong to."""
    found = RUNS.select(
        db,
        "WHERE parent = '' AND rig = coalesce(?, rig) ORDER BY created_at DESC LIMIT ?",
        rig,
        limit or 1 << 62,
    )
    return [view_run(db, run) for run in found]


def steps_stirring(db: Db, run: Run, since: float) -> list[StepRow]:
    """The steps of a run that have ended since then, in order, and those that are under way."""
    ended = "WHERE run = ? AND ended_at >= ? ORDER BY ended_at, owner = ''"
    found = STEPS.select(db, ended, run.id, since)
    active = STEPS.select(
        db,
        "WHERE run = ? AND ended_at IS NULL AND state = 'released'"
        " AND (holder != '' OR parked != '' OR kind != 'work')",
        run.id,
    )
    # A check that sent its step round again is itself only waiting.
    again = [STEPS.get(db, step.owner) for step in active if step.round > 1]
    return [step for step in (*found, *again, *active) if step.kind not in UNREMARKABLE]
