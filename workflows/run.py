"""The workflow of one run: it shows the engine the store, and does what the engine decides.

Its input is a bead id and its signals say only "look", so nothing that reaches Temporal can choose
what runs. It keeps nothing that the store has not got, so it can start over at any point.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import (
    ActivityError,
    ApplicationError,
    ChildWorkflowError,
    WorkflowAlreadyStartedError,
    is_cancelled_exception,
)

from activities import names
from activities.mirror import Mirror
from activities.step import HEARTBEAT
from gascity.engine.dispatch import Dispatch
from gascity.engine.node import Action, Decision, Kind, Node, Outcome, Result, child_of
from gascity.engine.run import Run
from gascity.work.mirror import Look, Page, weight_of
from workflows import display

# Only faults of the infrastructure are retried here, and restarts and suspends use up attempts.
FLAT_AND_UNLIMITED = RetryPolicy(initial_interval=timedelta(seconds=1), backoff_coefficient=1)
LONGEST_HISTORY = 10_000
LARGEST_HISTORY = 30 << 20
LAST_CALL = 2.0
"""How long its activities are given to return before a workflow continues as new."""
BREATH = 0.001
HEAVIEST_TASK = 8000
MOST_OVERTAKEN = 8


@dataclass(slots=True)
class TaskLoad:
    """What one workflow task has taken on. Its exchanges could go on for as long as the run does.

    The server fails a task that has recorded 4 MB, or during which 100 events have come in.
    """

    weight: int = 0
    overtaken: int = 0
    """Steps that the mirror told of before their activities could."""

    @property
    def is_full(self) -> bool:
        return self.weight >= HEAVIEST_TASK or self.overtaken >= MOST_OVERTAKEN


@workflow.defn(name="Run", sandboxed=False)
class RunWorkflow:
    def __init__(self) -> None:
        self._activities: dict[str, asyncio.Task[Any]] = {}
        self._stirred = False
        self._orphaned = False
        self._cancel = False
        self._task = TaskLoad()
        self._forget()

    @workflow.signal
    def look(self) -> None:
        self._stirred = True

    @workflow.signal
    def restarted(self) -> None:
        """The workers that had this run's activities are gone; do not wait for them to time out."""
        self._stirred = self._orphaned = True

    @workflow.run
    async def run(self, root: str) -> str:
        while True:
            try:
                last = await self._drive(root)
                break
            except (asyncio.CancelledError, ActivityError) as error:
                if not is_cancelled_exception(error):
                    raise
                self._cancel = True
                self._forget()
        if last.outcome is Outcome.PASS:
            return last.outcome
        if last.outcome is Outcome.CANCELED and workflow.cancellation_reason() is not None:
            raise asyncio.CancelledError
        # Only a run that passed may show as completed.
        kind = "StepFailed" if last.outcome is Outcome.FAIL else "RunCanceled"
        raise ApplicationError(last.reason or last.outcome, type=kind, non_retryable=True)

    async def _drive(self, root: str) -> Page:
        decisions: list[Decision] = []
        while True:
            page = await self._exchange(root, decisions)
            decisions = []
            if page.outcome and not self._stirred:
                workflow.set_current_details(display.table(self._run, ()))
                return page
            if page.stale or page.outcome:
                self._forget()
                continue
            self._absorb(page)
            if not self._task.is_full and (page.more or (decisions := self._decide())):
                continue
            if self._orphaned:
                self._orphaned = False
                for step in list(self._activities):
                    self._drop(step)
                    self._dispatch.returned(self._run.nodes[step])
            await self._renew_if_due(root)
            # A full task has left things undecided, such as which steps a failure withdraws.
            for node in () if self._task.is_full else self._dispatch.take():
                self._start(node)
            workflow.set_current_details(display.table(self._run, self._activities))
            wait = BREATH if self._task.is_full else page.wait
            with suppress(TimeoutError):
                await workflow.wait_condition(lambda: self._stirred, timeout=wait)
            self._task = TaskLoad()
            # On what the activities returned. The mirror checks that, and brings any other news.
            decisions = [] if page.more else self._decide()

    async def _renew_if_due(self, root: str) -> None:
        info = workflow.info()
        if (
            info.get_current_history_length() > LONGEST_HISTORY
            or info.get_current_history_size() > LARGEST_HISTORY
        ):
            # An activity that returned during the last task would have it all replayed.
            with suppress(TimeoutError):
                await workflow.wait_condition(lambda: not self._activities, timeout=LAST_CALL)
            workflow.continue_as_new(root)

    async def _exchange(self, root: str, decisions: list[Decision]) -> Page:
        self._stirred = False
        page = await workflow.execute_local_activity_method(
            Mirror.look,
            Look(root, self._epoch, self._revision, decisions, self._cancel),
            start_to_close_timeout=timedelta(minutes=10),
            retry_policy=FLAT_AND_UNLIMITED,
        )
        self._cancel = self._cancel and page.stale
        self._task.weight += len(decisions) + sum(map(weight_of, page.nodes))
        return page

    def _forget(self) -> None:
        for step in list(self._activities):
            self._drop(step)
        self._run, self._dispatch = Run(), Dispatch()
        self._epoch: int | None = None
        self._revision = 0

    def _absorb(self, page: Page) -> None:
        self._epoch, self._revision = page.epoch, page.revision
        self._run.halt(page.halt)
        filed = workflow.info().typed_search_attributes
        pairs = zip(display.ATTRIBUTES, page.attributes, strict=False)
        if news := [
            key.value_set(value) for key, value in pairs if value and value != filed.get(key)
        ]:
            workflow.upsert_search_attributes(news)
        for node in page.nodes:
            self._task.overtaken += node.id in self._activities
            self._changed(self._run.observe(node))

    def _decide(self) -> list[Decision]:
        decisions = self._run.decide()
        for decision in decisions:
            if decision.action is not Action.END:
                self._changed(self._run.nodes[decision.node])
        return decisions

    def _changed(self, node: Node) -> None:
        if self._dispatch.update(node):
            self._drop(node.id)

    def _start(self, node: Node) -> None:
        if node.kind is Kind.ITEM:
            self._activities[node.id] = asyncio.create_task(self._start_child(node))
            return
        handle = workflow.start_activity(
            "step",  # By name, so that whatever it is completed with can be decoded.
            node.id,
            task_queue=names.pool_queue(workflow.info().task_queue, node.pool),
            start_to_close_timeout=timedelta(days=3650),
            heartbeat_timeout=timedelta(seconds=3 * HEARTBEAT),
            retry_policy=FLAT_AND_UNLIMITED,
            summary=display.activity_summary(node),
            priority=Priority(priority_key=node.priority + 1),
        )
        self._activities[node.id] = handle
        handle.add_done_callback(partial(self._returned, node))

    async def _start_child(self, node: Node) -> None:
        """It is not awaited: its end comes through the store, whichever workflow sees it out."""
        identity = names.identity_of(workflow.info().workflow_id)
        # The second is what dropping it raises, if the start has not been sent yet.
        with suppress(WorkflowAlreadyStartedError, ChildWorkflowError):
            child = await workflow.start_child_workflow(
                RunWorkflow.run,
                child_of(node.id),
                id=names.workflow_id(identity, child_of(node.id)),
                static_summary=node.label,
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                cancellation_type=workflow.ChildWorkflowCancellationType.ABANDON,
            )
            child.add_done_callback(lambda ended: ended.cancelled() or ended.exception())

    def _returned(self, node: Node, handle: "asyncio.Future[Any]") -> None:
        said = None if handle.cancelled() or handle.exception() else handle.result()
        if self._activities.get(node.id) is handle:
            del self._activities[node.id]
            if said == Result.PASS:
                self._run.observe(replace(node, result=Result.PASS))
            self._dispatch.returned(node)
            self._stirred = True

    def _drop(self, step: str) -> None:
        self._activities.pop(step).cancel()
