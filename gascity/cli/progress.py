"""Waits for a run, and tells of its steps as they start and end."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext

import typer

from gascity.city.layout import Layout
from gascity.cli.output import note, say
from gascity.durations import spell
from gascity.engine.node import Kind, Outcome
from gascity.orchestrator import control
from gascity.store import runs
from gascity.store.bell import Listener
from gascity.store.database import Db
from gascity.store.runs import Run
from gascity.work import overview
from gascity.work.access import open_store

TIMED_OUT, INTERRUPTED = 124, 130
TOLD = ("paused", "held", *(outcome for outcome in Outcome if outcome))
PACE = 0.05
"""The least time between two looks, so that watching a fast run does not slow it."""
REST = 9
"""After a costly look it rests this many times as long."""


def wait_for(
    layout: Layout,
    run_id: str,
    tell: Callable[[str], None] | None = None,
    timeout: float | None = None,
) -> Run:
    """The run, once it has ended. Exits if the time runs out or the user interrupts.

    What `say` would tell a terminal line by line is drawn there as a graph.
    """
    store = open_store(layout)
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    warned = False
    try:
        with Listener(store.directory) as listener, _showing(tell) as show:
            while True:
                began = time.thread_time()
                with store.read() as db:
                    run = runs.named(db, run_id)
                    show(db, run)
                if run.outcome:
                    return run
                if time.monotonic() >= deadline:
                    break
                if not warned and not control.running(layout):
                    warned = True
                    note("The city is stopped; the run goes on after `gc start`.")
                time.sleep(min(1, max(PACE, REST * (time.thread_time() - began))))
                listener.wait(deadline - time.monotonic())
    except KeyboardInterrupt:
        note(f"\nRun {run_id} goes on. To end it: gc run cancel {run_id}")
        raise typer.Exit(INTERRUPTED) from None
    note(f"Run {run_id} is still going after {spell(timeout or 0)}.")
    raise typer.Exit(TIMED_OUT)


def _showing(
    tell: Callable[[str], None] | None,
) -> AbstractContextManager[Callable[[Db, Run], None]]:
    if tell is say and sys.stdout.isatty() and os.environ.get("TERM") not in ("dumb", "unknown"):
        from gascity.cli.live_graph import drawing

        return drawing()
    return nullcontext(_Teller(tell) if tell else lambda db, run: None)


class _Teller:
    """Says each thing that happens to a step once, in a line."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._told: set[str] = set()
        self._since = 0.0

    def __call__(self, db: Db, run: Run) -> None:
        rows = overview.steps_stirring(db, run, self._since)
        self._since = max([self._since, *(row.ended_at or 0 for row in rows)])
        for view in overview.view_each(db, rows):
            for key, line in _news(view):
                if key not in self._told:
                    self._told.add(key)
                    self._tell(line)


def _news(step: overview.StepView) -> Iterator[tuple[str, str]]:
    """What there is to tell of a step, each with a key that is the same if it has been told."""
    for number, said in enumerate(step.setbacks, 1):
        last = said.strip().rpartition("\n")[2][:100]
        yield f"{step.id} {number}", _line("fail", step, f"check {number}", last)
    key = f"{step.id} {step.state} {step.session}"
    if step.state == "running" and (step.session or step.kind is Kind.ITEM):
        worker = {Kind.CHECK: f"check {step.attempt}", Kind.ITEM: ""}.get(step.kind, step.agent)
        if len(step.setbacks) < step.attempt:
            yield key, _line(step.state, step, worker)
    elif step.state in TOLD or (step.kind is Kind.GATE and step.reason):
        took = "" if step.seconds is None else spell(step.seconds)
        yield key, _line(step.state, step, took, step.reason)


def _line(state: str, step: overview.StepView, *details: str) -> str:
    detail = ", ".join(filter(None, details))
    return f"  {state:<8} {step.label}" + (f"  ({detail})" if detail else "")


def verdict(run: Run) -> str:
    word = {Outcome.PASS: "passed", Outcome.FAIL: "failed"}.get(run.outcome, "was canceled")
    took = spell((run.ended_at or 0) - run.created_at)
    return f"Run {run.id} {word} after {took}" + (f": {run.reason}" if run.reason else "")


def exit_with(run: Run) -> None:
    raise typer.Exit(0 if run.outcome is Outcome.PASS else 1)
