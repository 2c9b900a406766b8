"""Health patrol. It asks Temporal what is running, and touches only what is not."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from activities import names, order
from gascity.city.model import City
from gascity.city.orders.model import Catalog
from gascity.orchestrator import terminations
from gascity.store import orders, runs
from gascity.store.database import Store
from gascity.store.orders import State
from gascity.work.orders import health

SETTLING = 1.0
"""How long a workflow that is about to be started anyway is given to appear."""


class Patrol:
    def __init__(
        self, client: Client, store: Store, identity: str, stir: Callable[[str], Awaitable[None]]
    ) -> None:
        self._client, self._store, self._identity, self._stir = client, store, identity, stir
        self._started = time.time()

    async def walk(self, city: City, catalog: Catalog) -> list[str]:
        return [
            *await asyncio.to_thread(health.free_claims, city.layout, self._store),
            *await self._revive(),
            *await asyncio.to_thread(self._overdue, catalog),
        ]

    def _overdue(self, catalog: Catalog) -> list[str]:
        with self._store.write(durable=False) as db:
            return health.report_overdue(db, catalog, self._started)

    def _expected(self) -> dict[str, str]:
        """What each workflow that should be running is for."""
        with self._store.read() as db:
            return {
                names.workflow_id(self._identity, run): f"run {run}" for run in runs.open_ids(db)
            } | {
                order.workflow_id(self._identity, firing): f"order {firing.key}"
                for firing in orders.open_firings(db)
                if firing.state is State.RUNNING or not firing.quiet
            }

    async def _unlisted(self) -> set[str]:
        expected = self._expected()
        running = await terminations.listed(
            self._client, self._identity, "ExecutionStatus = 'Running'"
        )
        return expected.keys() - running.values()

    async def _revive(self) -> list[str]:
        suspects = await self._unlisted() if self._expected() else set()
        while suspects:  # For as long as they keep appearing, the relay is still at work.
            await asyncio.sleep(SETTLING)
            before, suspects = suspects, suspects & await self._unlisted()
            if suspects == before:
                break
        statuses = {workflow: await self._status(workflow) for workflow in suspects}
        report = []
        for workflow, what in self._expected().items():
            status = statuses.get(workflow, WorkflowExecutionStatus.RUNNING)
            if status is not WorkflowExecutionStatus.RUNNING:
                await self._stir(workflow)
                if status is WorkflowExecutionStatus.TERMINATED:
                    report.append(f"cancelled {what}, whose workflow was terminated")
                else:
                    report.append(f"restarted the workflow of {what}")
        return report

    async def _status(self, workflow: str) -> WorkflowExecutionStatus | None:
        try:
            return (await self._client.get_workflow_handle(workflow).describe()).status
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            return None
