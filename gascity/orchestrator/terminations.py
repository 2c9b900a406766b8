"""Tells a workflow that a user terminated from one that is only missing.

A missing workflow is started again. A terminated one is too, but only once its work has been
called off, so that all it has left to do is to clear up.
"""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from activities import names
from gascity.store import orders
from gascity.store.database import Db, Store

POLL = 3.0
LAG = timedelta(minutes=1)
"""How far behind Temporal's lists may be."""


async def signal_or_start(
    client: Client,
    store: Store,
    workflow_id: str,
    start: Callable[[WorkflowIDReusePolicy], Awaitable[object]],
    call_off: Callable[[Db], None],
) -> None:
    """`start` is a signal-with-start. A workflow that is running costs that one call."""
    try:
        await start(WorkflowIDReusePolicy.REJECT_DUPLICATE)
        return
    except WorkflowAlreadyStartedError:
        last = await client.get_workflow_handle(workflow_id).describe()

    def act_once() -> None:
        with store.write() as db:
            if orders.note_termination(db, last.run_id):
                call_off(db)

    if last.status is WorkflowExecutionStatus.TERMINATED:
        await asyncio.to_thread(act_once)
    await start(WorkflowIDReusePolicy.ALLOW_DUPLICATE)


async def listed(client: Client, identity: str, condition: str) -> dict[str, str]:
    """The ids of the city's workflows that meet a condition, by the id of their execution."""
    query = f"TaskQueue = '{names.run_queue(identity)}' AND {condition}"
    return {found.run_id: found.id async for found in client.list_workflows(query)}


async def watch(
    client: Client, identity: str, busy: Callable[[], bool], stir: Callable[[str], Awaitable[None]]
) -> None:
    """Temporal announces no terminations, so it is asked, while there is any work to terminate."""
    since, seen = datetime.now(UTC), dict[str, str]()
    while True:
        await asyncio.sleep(POLL)
        asked = datetime.now(UTC)
        if busy():
            recent = f"ExecutionStatus = 'Terminated' AND CloseTime > '{(since - LAG).isoformat()}'"
            found = await listed(client, identity, recent)
            for execution in found.keys() - seen.keys():
                await stir(found[execution])
            seen = found
        since = asked
