"""The workflow of one firing of an order. It lasts as long as the script or the run does."""

import asyncio
from dataclasses import replace
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy, SearchAttributeKey
from temporalio.exceptions import ActivityError, ApplicationError, is_cancelled_exception

from activities.order import Call, Firings, Progress, Turn
from gascity.store.orders import State

SCHEDULED_FOR = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")
PATIENT = RetryPolicy(maximum_interval=timedelta(seconds=10))


@workflow.defn(name="Order", sandboxed=False)
class OrderWorkflow:
    def __init__(self) -> None:
        self._stirred = False

    @workflow.signal
    def look(self) -> None:
        self._stirred = True

    @workflow.run
    async def run(self, call: Call) -> str:
        woken = workflow.info().typed_search_attributes.get(SCHEDULED_FOR)
        turn = Turn(call, woken.timestamp() if woken else 0)
        while True:
            try:
                progress = await self._follow(turn)
                break
            except (asyncio.CancelledError, ActivityError) as error:
                if not is_cancelled_exception(error):
                    raise
                turn = replace(turn, cancel=True)
        if turn.cancel:
            raise asyncio.CancelledError
        if progress.state == State.FAILED:
            said = f"firing {progress.firing} failed; `gc order history` says why"
            raise ApplicationError(said, non_retryable=True)
        return progress.state

    async def _follow(self, turn: Turn) -> Progress:
        while True:
            self._stirred = False
            progress = await workflow.execute_local_activity_method(
                Firings.advance,
                turn,
                start_to_close_timeout=timedelta(hours=1),
                retry_policy=PATIENT,
            )
            if progress.over:
                return progress
            turn = replace(turn, call=Call(turn.call.order, progress.firing), woken_for=0)
            await workflow.wait_condition(lambda: self._stirred)
