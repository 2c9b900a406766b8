"""Waits for a run, and tells of its steps as they start and end."""

import time
from collections.abc import Callable

import typer

from gascity.city.layout import Layout
from gascity.cli.output import note
from gascity.durations import spell
from gascity.engine.node import Kind, Outcome
from gascity.orchestrator import control
from gascity.store import events, runs
from gascity.store.bell import Listener
from gascity.store.runs import Run
from gascity.work import overview
from gascity.work.access import open_store

TIMED_OUT, INTERRUPTED = 124, 130
TOLD = ("running", "paused", "held", *(outcome for outcome in Outcome if outcome))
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
    told: dict[str, str] = {}
    seen, warned = None, False
    try:
        with Listener(store.directory) as listener:
            while True:
                with store.read() as db:
                    run = runs.named(db, run_id)
                    steps = []
                    if tell:
                        rows = overview.steps_touched(db, run, seen)
                        steps = [overview.view_step(db, row) for row in rows]
                    seen = events.head(db)
                for step in steps:
                    state = f"{step.state} {step.session}"
                    if tell and step.state in TOLD and told.get(step.id) != state:
                        told[step.id] = state
                        tell(_line(step))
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


def _line(step: overview.StepView) -> str:
    details = [step.reason]
    if step.state == "running":
        details = [f"check {step.attempt}" if step.kind is Kind.CHECK else step.agent]
    elif step.seconds is not None:
        details.insert(0, spell(step.seconds))
    detail = ", ".join(filter(None, details))
    return f"  {step.state:<8} {step.label}" + (f"  ({detail})" if detail else "")


def verdict(run: Run) -> str:
    word = {Outcome.PASS: "passed", Outcome.FAIL: "failed"}.get(run.outcome, "was canceled")
    took = spell((run.ended_at or 0) - run.created_at)
    return f"Run {run.id} {word} after {took}" + (f": {run.reason}" if run.reason else "")


def exit_with(run: Run) -> None:
    raise typer.Exit(0 if run.outcome is Outcome.PASS else 1)
