"""A run's graph as a person would draw it.

A check or retry of one step is one box, however many attempts it has had. A control of several
steps stands after those of its latest round. An edge that others imply is left out.
"""

from collections import defaultdict
from dataclasses import astuple, dataclass
from graphlib import TopologicalSorter
from heapq import heappop, heappush

from gascity.engine.node import Kind, Outcome
from gascity.store import browsing, sessions, spending
from gascity.store.beads import AMONG
from gascity.store.browsing import Joint
from gascity.store.database import Db
from gascity.store.runs import STEPS, Run, StepRow
from gascity.store.spending import Total
from gascity.work import overview
from gascity.work.gates.human import WAITING

NEEDS_YOU, CHECKING = "needs you", "checking"


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    state: str


@dataclass(frozen=True)
class Box:
    id: str
    label: str
    title: str
    kind: Kind
    state: str
    attempt: str
    """`2/3`; empty for a step that does not repeat."""
    agent: str
    spent: Total | None
    note: str
    spans: tuple[Span, ...]
    ticking: bool
    """Its last span is still growing."""
    needs: tuple[str, ...]

    @property
    def seconds(self) -> float | None:
        return self.spans[-1].end - self.spans[0].start if self.spans else None


class Outline:
    """It holds while the run gains no step: see `size`."""

    def __init__(self, db: Db, run: str) -> None:
        self.run, self.size = run, browsing.step_count(db, run)
        joints = {joint.id: joint for joint in browsing.joints(db, run)}
        owned: defaultdict[str, list[Joint]] = defaultdict(list)
        for joint in joints.values():
            owned[joint.owner].append(joint)
        self._attempts: dict[str, list[str]] = {}
        edges: dict[str, list[str]] = {}

        def add(joint: Joint, inherited: list[str]) -> None:
            needs = [*joint.needs, *joint.after, *inherited]
            latest = [inner for inner in owned.get(joint.id, ()) if inner.round == joint.rounds]
            if joint.kind in (Kind.CHECK, Kind.RETRY) and [j.kind for j in latest] == [Kind.WORK]:
                self._attempts[joint.id] = [inner.id for inner in owned[joint.id]]
                latest = []
            for inner in latest:
                add(inner, needs)
            edges[joint.id] = [*needs, *(inner.id for inner in latest)]

        for joint in owned[""]:
            add(joint, [])
        self._needs = _reduced({s: [n for n in needs if n in edges] for s, needs in edges.items()})
        self.order = list(self._needs)
        self._places = {step: place for place, step in enumerate(self.order)}
        for control, attempts in self._attempts.items():
            self._places |= dict.fromkeys(attempts, self._places[control])

    def start_of_window(self, db: Db, run: Run, size: int) -> int:
        """Where `size` boxes should begin to show what is happening, or what went wrong."""
        last = max(0, len(self.order) - size)
        notable = browsing.notable_steps(db, run) if last else []
        places = [self._places[step] for step in notable if step in self._places]
        if not places:
            return last if run.outcome else 0
        return min(last, max(0, min(places) - size // 3))

    def boxes(self, db: Db, start: int, size: int) -> list[Box]:
        return self.boxes_of(db, self.order[start : start + size])

    def boxes_of(self, db: Db, steps: list[str]) -> list[Box]:
        """Of any steps of the run, be they drawn or not."""
        parts = [[*self.attempts(step), step] for step in steps]
        ids = [part for own in parts for part in own]
        rows = STEPS.select(db, f"WHERE id {AMONG}", ids)
        views = overview.view_each(db, rows, spending.by_step(db, self.run))
        seen = {row.id: (row, view) for row, view in zip(rows, views, strict=True)}
        return [
            self._box(db, [seen[part][0] for part in own], [seen[part][1] for part in own])
            for own in parts
        ]

    def attempts(self, step: str) -> list[str]:
        """The steps that are folded into this one."""
        return self._attempts.get(step, [])

    def _box(self, db: Db, rows: list[StepRow], views: list[overview.StepView]) -> Box:
        """The step comes last, after its attempts."""
        step, view, worker = rows[-1], views[-1], views[-2:][0]
        state, note = view.state, view.reason
        if not step.outcome:
            if step.kind is Kind.CHECK and state == "running":
                state = CHECKING
            elif step.kind is Kind.GATE and step.reason == WAITING:
                state = NEEDS_YOU
            elif not rows[-2:][0].outcome:
                state = worker.state
            earlier = [*(v.reason for v in views[:-2]), *view.setbacks, worker.reason, note]
            note = next(filter(None, reversed(earlier)), "")
        spans = sorted(
            (s for row, v in zip(rows, views, strict=True) for s in _spans(db, row, v, state)),
            key=lambda span: span.start,
        )
        costs = [astuple(v.spent) for v in views if v.spent]
        repeats = step.kind in (Kind.CHECK, Kind.RETRY, Kind.UNTIL) and (spans or step.rounds > 1)
        return Box(
            id=step.id,
            label=step.label,
            title=view.title,
            kind=step.kind,
            state=state,
            attempt=f"{step.rounds}/{step.budget}" if repeats else "",
            agent=worker.agent,
            spent=Total(*map(sum, zip(*costs, strict=True))) if costs else None,
            note=note.strip().rpartition("\n")[2],
            spans=tuple(spans),
            ticking=bool(spans) and not step.outcome,
            needs=self._needs.get(step.id, ()),
        )


def _spans(db: Db, step: StepRow, view: overview.StepView, state: str) -> list[Span]:
    if step.kind is Kind.CHECK:
        spans = []
        for check in sessions.of_step(db, step.id):
            verdict = Outcome.FAIL if check.round < step.rounds else step.outcome or CHECKING
            spans.append(Span(check.started_at, check.ended_at or db.now, verdict))
        return spans
    if step.kind is Kind.GATE and step.released_at:
        return [Span(step.released_at, step.ended_at or db.now, state)]
    return [Span(view.started_at, step.ended_at or db.now, view.state)] if view.started_at else []


def _reduced(edges: dict[str, list[str]]) -> dict[str, tuple[str, ...]]:
    """The same graph without implied edges, in its own order except that needs come first."""
    ids = list(edges)
    places = {step: place for place, step in enumerate(ids)}
    sorter = TopologicalSorter(edges)
    sorter.prepare()
    ready: list[int] = []
    behind: dict[str, int] = {}  # A bit for each step that this one waits for, however remotely.
    reduced = {}
    while sorter.is_active():
        for step in sorter.get_ready():
            heappush(ready, places[step])
        step = ids[heappop(ready)]
        implied = 0
        for need in edges[step]:
            implied |= behind[need]
        reduced[step] = tuple(n for n in dict.fromkeys(edges[step]) if not implied >> places[n] & 1)
        behind[step] = implied | sum(1 << places[need] for need in reduced[step])
        sorter.done(step)
    return reduced
