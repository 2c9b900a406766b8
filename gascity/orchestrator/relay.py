"""Follows the event log, and tells workflows, activities and the keeper what concerns them."""

import asyncio
import logging
from contextlib import aclosing, suppress
from datetime import UTC, datetime

from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy
from temporalio.service import RPCError

from activities import names
from activities.step import Steps
from gascity.orchestrator.keeper import Keeper
from gascity.orchestrator.takeover import take_over
from gascity.orchestrator.terminations import signal_or_start
from gascity.orchestrator.wakeups import commits
from gascity.orchestrator.workers import Workers
from gascity.store import events, runs
from gascity.store.database import Db, Store
from gascity.store.runs import RUNS
from gascity.work import halt
from gascity.work.publish import CONFIGURED
from workflows.run import RunWorkflow

SENDERS = 8
BATCH = 1000

log = logging.getLogger(__name__)


class Relay:
    def __init__(
        self,
        client: Client,
        store: Store,
        identity: str,
        steps: Steps,
        keeper: Keeper,
        workers: Workers,
        *,
        signals: bool = True,
    ) -> None:
        """A worker's relay sends no `signals`: workflows are the orchestrator's to wake."""
        self._signals = signals
        self._client, self._store, self._identity = client, store, identity
        self._steps, self._keeper, self._workers = steps, keeper, workers
        # What happened before now needs no replay: every open run is told to look, which also
        # starts its workflow again if Temporal has lost it.
        with store.read() as db:
            self._cursor = events.head(db)
            self._inherited = set(runs.open_ids(db))
        self._since = datetime.now(UTC)
        self._unsent: set[str] = set()
        self._queue: asyncio.Queue[str] = asyncio.Queue()
        for run in self._inherited:
            self.stir(run)

    def stir(self, run: str) -> None:
        """Have a run's workflow look at the store, starting it if it is missing."""
        if self._signals and run not in self._unsent:
            self._unsent.add(run)
            self._queue.put_nowait(run)

    async def follow(self) -> None:
        async with aclosing(commits(self._store)) as wakeups:
            async for _ in wakeups:
                while self._relay() == BATCH:
                    await asyncio.sleep(0)

    def _relay(self) -> int:
        """Returns how many events it has passed on."""
        with self._store.read() as db:
            batch = events.headlines(db, self._cursor, BATCH)
        types = set()
        for _, event_type, subject, run in batch:
            types.add(event_type)
            # A step's activity returns when the step changes, and that wakes its workflow.
            if event_type == runs.UPDATED and not self._steps.wake(subject):
                self.stir(run)
        if CONFIGURED in types:
            self._workers.adjust()
        if any(name.startswith(("session.", "check.", "command.", "city.")) for name in types):
            self._keeper.muster()
            self._steps.wake_queued()
        if "run.ended" in types:
            self._keeper.tidy_soon()
        if batch:
            self._cursor = batch[-1][0]
        return len(batch)

    async def deliver(self) -> None:
        async with asyncio.TaskGroup() as senders:
            for _ in range(SENDERS):
                senders.create_task(self._send())

    async def _send(self) -> None:
        while True:
            run = await self._queue.get()
            self._unsent.discard(run)
            try:
                await self._signal(run)
            except BaseException as error:
                self.stir(run)
                if not isinstance(error, RPCError):
                    raise
                log.warning("could not reach the workflow of %s: %s", run, error)
                await asyncio.sleep(1)

    async def _signal(self, run_id: str) -> None:
        with self._store.read() as db:
            run = RUNS.find(db, run_id)
        workflow_id = names.workflow_id(self._identity, run_id)
        if run is None or run.outcome:
            # If it was ended or deleted from outside, its workflow is still waiting.
            with suppress(RPCError):
                await self._client.get_workflow_handle(workflow_id).signal(RunWorkflow.look)
            return

        if run.id in self._inherited:
            await take_over(self._client, self._store, workflow_id, self._since)

        async def start(policy: WorkflowIDReusePolicy) -> None:
            await self._client.start_workflow(
                RunWorkflow.run,
                run.id,
                id=workflow_id,
                task_queue=names.run_queue(self._identity),
                static_summary=run.summary or f"bead {run.id}",
                id_reuse_policy=policy,
                start_signal="restarted" if run.id in self._inherited else "look",
            )

        def cancel(db: Db) -> None:
            if terminated := RUNS.find(db, run_id):
                halt.halt_run(db, terminated)

        await signal_or_start(self._client, self._store, workflow_id, start, cancel)
        self._inherited.discard(run.id)
