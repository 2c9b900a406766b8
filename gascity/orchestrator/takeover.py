"""What a new orchestrator does about the workflows that its predecessor left.

Any workflow can be thrown away and started again from the store, so one that would be slow or
impossible to carry on with is.
"""

import asyncio
from datetime import UTC, datetime

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import PendingWorkflowTaskState
from temporalio.api.workflowservice.v1 import ResetStickyTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from activities import names
from gascity.orchestrator.terminations import listed
from gascity.store import orders, runs, settings
from gascity.store.database import Store
from workflows.revision import ENGINE_REVISION

SETTING = "engine_revision"
AT_ONCE = 16


async def retire_other_revisions(client: Client, store: Store, identity: str) -> None:
    """Before any worker can replay them."""
    with store.read() as db:
        last = settings.get(db, SETTING)
        workflows = {names.workflow_id(identity, run) for run in runs.open_ids(db)}
    if last == ENGINE_REVISION:
        return
    turns = asyncio.Semaphore(AT_ONCE)

    async def retire(workflow_id: str) -> None:
        async with turns:
            if running := await _running(client, workflow_id):
                await _retire(client, store, running, f"engine revision {ENGINE_REVISION}")

    if last is not None:
        workflows.update((await listed(client, identity, "ExecutionStatus = 'Running'")).values())
        await asyncio.gather(*map(retire, workflows))
    with store.write() as db:
        settings.put(db, SETTING, ENGINE_REVISION)


async def take_over(client: Client, store: Store, workflow_id: str, since: datetime) -> None:
    """See that a workflow waits on no worker from before `since`, which would take it 10 s."""
    running = await _running(client, workflow_id)
    if running is None:
        return
    task = running.raw_description.pending_workflow_task
    begun = task.state == PendingWorkflowTaskState.PENDING_WORKFLOW_TASK_STATE_STARTED
    if begun and task.started_time.ToDatetime(UTC) < since:
        await _retire(client, store, running, "its worker died in the middle of a task")
    else:
        execution = WorkflowExecution(workflow_id=workflow_id)
        request = ResetStickyTaskQueueRequest(namespace=client.namespace, execution=execution)
        await client.workflow_service.reset_sticky_task_queue(request)


async def _running(client: Client, workflow_id: str) -> WorkflowExecutionDescription | None:
    try:
        found = await client.get_workflow_handle(workflow_id).describe()
    except RPCError as error:
        if error.status is RPCStatusCode.NOT_FOUND:
            return None
        raise
    return found if found.status is WorkflowExecutionStatus.RUNNING else None


async def _retire(
    client: Client, store: Store, running: WorkflowExecutionDescription, why: str
) -> None:
    with store.write() as db:  # So that it is not taken for a user's cancel.
        orders.note_termination(db, running.run_id)
    handle = client.get_workflow_handle(running.id, run_id=running.run_id)
    await handle.terminate(reason=f"started again from the store: {why}")
