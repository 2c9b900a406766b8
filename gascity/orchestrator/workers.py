"""One Temporal worker for the city's runs and orders, and one for each pool that has had work."""

import asyncio
import logging
from datetime import timedelta

from temporalio.client import Client
from temporalio.worker import PollerBehaviorSimpleMaximum, UnsandboxedWorkflowRunner, Worker

from activities import names
from activities.mirror import Mirror
from activities.order import Firings
from activities.step import Steps
from gascity.store import hosts, pools
from gascity.store.database import Store
from gascity.store.runs import pools_in_use
from gascity.work import placement
from workflows.order import OrderWorkflow
from workflows.run import RunWorkflow

log = logging.getLogger(__name__)


class Workers:
    def __init__(self, client: Client, store: Store, identity: str, steps: Steps) -> None:
        self._client, self._store, self._identity, self._steps = client, store, identity, steps
        self._queue = names.run_queue(identity)
        self._caps: dict[str, int] = {}
        self._resized: dict[str, asyncio.Event] = {}
        self._wanted: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self.failed = asyncio.Event()

    def run_workflows(self, firings: Firings) -> None:
        runs = Worker(
            self._client,
            task_queue=self._queue,
            workflows=[RunWorkflow, OrderWorkflow],
            activities=[Mirror(self._store, self._identity, self.serve).look, firings.advance],
            no_remote_activities=True,  # Only our own workflow's code may write decisions.
            workflow_runner=UnsandboxedWorkflowRunner(),
            # It runs workflow code on the event loop. Handing each activation to a thread costs
            # more than the activation does. The price is the SDK's deadlock detector.
            debug_mode=True,
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=4),
        )
        self._keep(asyncio.create_task(runs.run()))
        with self._store.read() as db:
            in_use = pools_in_use(db)
        self.serve(in_use)

    def serve(self, wanted: set[str]) -> None:
        """A city of many rigs has hundreds of pools, and each worker polls."""
        if not wanted <= self._wanted:
            self._wanted |= wanted
            self.adjust()

    def adjust(self) -> None:
        """Give each of this host's pools a worker, with a slot for each session it may have."""
        with self._store.read() as db:
            host = hosts.here(db)
            caps = {
                pool.name: max(pool.cap, 1)
                for pool in pools.every(db)
                if pool.name in self._wanted and (not host or placement.serves(db, host, pool.name))
            }
        for name in caps.keys() - self._caps.keys():
            self._resized[name] = asyncio.Event()
            self._keep(asyncio.create_task(self._staff(name)))
        for name, cap in self._caps.items():
            if caps.get(name, cap) != cap:
                self._resized[name].set()
        self._caps |= caps

    async def _staff(self, pool: str) -> None:
        """A worker's slots are fixed, and a client may have only one worker on a queue."""
        while True:
            self._resized[pool].clear()
            async with Worker(
                self._client,
                task_queue=names.pool_queue(self._queue, pool),
                activities=[self._steps.step],
                max_concurrent_activities=self._caps[pool],
                activity_task_poller_behavior=PollerBehaviorSimpleMaximum(min(self._caps[pool], 2)),
            ):
                await self._resized[pool].wait()

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("a worker failed", exc_info=task.exception())
            self.failed.set()
