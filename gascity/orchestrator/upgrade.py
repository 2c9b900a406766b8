"""Clears away the workflows of another engine revision, before any worker can replay them."""

import asyncio

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from activities import names
from gascity.orchestrator.terminations import listed
from gascity.store import orders, runs, settings
from gascity.store.database import Store
from workflows.revision import ENGINE_REVISION

SETTING = "engine_revision"
AT_ONCE = 16


async def retire_other_revisions(client: Client, store: Store, identity: str) -> None:
    """Their runs stay open, and start again from the store like any whose workflow is lost."""
    with store.read() as db:
        last = settings.get(db, SETTING)
        workflows = {names.workflow_id(identity, run) for run in runs.open_ids(db)}
    if last == ENGINE_REVISION:
        return
    turns = asyncio.Semaphore(AT_ONCE)

    async def retire(workflow_id: str) -> None:
        async with turns:
            try:
                running = await client.get_workflow_handle(workflow_id).describe()
            except RPCError as error:
                if error.status is RPCStatusCode.NOT_FOUND:
                    return
                raise
            if running.status is WorkflowExecutionStatus.RUNNING:
                with store.write() as db:  # So that it is not taken for a user's cancel.
                    orders.note_termination(db, running.run_id)
                await client.get_workflow_handle(workflow_id).terminate(
                    reason=f"restarted on engine revision {ENGINE_REVISION}"
                )

    if last is not None:
        workflows.update((await listed(client, identity, "ExecutionStatus = 'Running'")).values())
        await asyncio.gather(*map(retire, workflows))
    with store.write() as db:
        settings.put(db, SETTING, ENGINE_REVISION)
