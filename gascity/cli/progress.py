"""Waits for a run, and tells of its steps as they start and end."""

import time
from collections.abc import Callable, Iterator

import typer

from gascity.city.layout import Layout
from gascity.cli.output import note
from gascity.durations import spell
from gascity.engine.node import Kind, Outcome
from gascity.orchestrator import control
from gascity.store import runs
from gascity.store.bell import Listener
from gascity.store.runs import Run
from gascity.work import overview
from gascity.work.access import open_store

TIMED_OUT, INTERRUPTED = 124, 130
TOLD = ("paused", "held", *(outcome for outcome in Outcome if outcome))
PACE = 0.05
"""The least time between two looks, so that watching a fast run does not slow it."""


def wait_for(
    layout: Layout,
    run_id: str,
    tell: Callable[[str], None] | None = None,
    timeout: float | None = None,
) -> Run:
    """The run, once it has ended. Exits if the time runs out or the user interrupts."""
    store = open_store(layout)
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    told: set[str] = set()
    since, warned = 0.0, False
    try:
        with Listener(store.directory) as listener:
            while True:
                with store.read() as db:
                    run = runs.named(db, run_id)
                    rows = overview.steps_stirring(db, run, since) if tell else []
                    steps = [overview.view_step(db, row) for row in rows]
                    since = max([since, *(row.ended_at or 0 for row in rows)])
                for key, line in (news for step in steps for news in _news(step)):
                    if tell and key not in told:
                        told.add(key)
                        tell(line)
                if run.outcome:
                    return run
                if time.monotonic() >= deadline:
                    note(f"Run {run_id} is still going after {spell(timeout or 0)}.")
                    raise typer.Exit(TIMED_OUT)
                if not warned and not control.running(layout):
                    warned = True
                    note("The city is stopped; the run goes on after `gc start`.")
                time.sleep(PACE)
                listener.wait(deadline - time.monotonic())
    except KeyboardInterrupt:
        note(f"\nRun {run_id} goes on. To end it: gc run cancel {run_id}")
        raise typer.Exit(INTERRUPTED) from None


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
