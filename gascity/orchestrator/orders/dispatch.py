"""Follows the store: feeds event orders, gives each firing its workflow, and sees scripts out."""

import asyncio
import logging
import time
from contextlib import aclosing
from functools import partial

from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy
from temporalio.service import RPCError, RPCStatusCode

from activities import names
from activities.order import Call, workflow_id
from gascity.city.layout import Layout
from gascity.orchestrator import terminations
from gascity.orchestrator.orders.book import Book
from gascity.orchestrator.orders.held import Held
from gascity.orchestrator.wakeups import commits, ended
from gascity.store import bell, orders
from gascity.store.database import Db, Store
from gascity.store.orders import ORDERS, Firing, State
from gascity.work.orders import backlog, formulas, scripts
from gascity.work.orders.firing import call_off
from workflows.order import OrderWorkflow

PACE = 0.05
"""The least time between two looks. A busy city commits far more often than orders fire."""
RUNNING_ORDERS = "WorkflowType = 'Order' AND ExecutionStatus = 'Running'"

log = logging.getLogger(__name__)


class Dispatch:
    def __init__(
        self, client: Client, layout: Layout, store: Store, identity: str, book: Book
    ) -> None:
        self._client, self._layout, self._store = client, layout, store
        self._identity, self._book = identity, book
        self._open: dict[int, Firing] = {}
        self._doubted: set[str] = set()
        self._held = Held()
        self._scripts: dict[int, tuple[asyncio.Task[None], asyncio.Event]] = {}

    def doubt(self, workflow: str) -> None:
        """Have it seen to, if it is the workflow of an open firing."""
        self._doubted.add(workflow)
        bell.ring(self._store.directory)

    async def follow(self) -> None:
        # Their firings may have ended, or been left half started, with nobody there to tell them.
        inherited = await terminations.listed(self._client, self._identity, RUNNING_ORDERS)
        await asyncio.gather(*map(self._signal, inherited.values()))
        with self._store.read() as db:
            self._doubted |= {workflow_id(self._identity, f) for f in orders.open_firings(db)}
        async with aclosing(commits(self._store)) as wakeups:
            async for _ in wakeups:
                await self._look()
                await asyncio.sleep(PACE)

    async def _look(self) -> None:
        city, catalog = self._book.last_read()
        with self._store.read() as db:
            now = {firing.id: firing for firing in orders.open_firings(db)}
            outlived = bool(now and orders.outlived_runs(db))
            hungry = bool(backlog.ready(db, catalog))
            active = [f for f in now.values() if not (f.reason and ORDERS.get(db, f.key).paused)]
        if outlived:
            await asyncio.to_thread(formulas.settle, self._store)
        if hungry:
            await asyncio.to_thread(backlog.feed, self._store, city, catalog)
        before, self._open = self._open, now
        again = self._held.due(city, catalog, active)
        self._doubted |= {workflow_id(self._identity, now[number]) for number in again}
        calls = [self._summon(f) for f in now.values() if self._needs_call(f, before.get(f.id))]
        calls += [self._signal(workflow_id(self._identity, before[n])) for n in before.keys() - now]
        self._doubted.clear()
        for firing in now.values():
            if firing.state is State.RUNNING and not firing.run:
                self._watch(firing)
        await asyncio.gather(*calls)

    def _needs_call(self, firing: Firing, before: Firing | None) -> bool:
        if workflow_id(self._identity, firing) in self._doubted:
            return True
        if before is None:
            return not firing.workflow
        return (before.state, firing.state) == (State.RUNNING, State.PENDING)

    async def _summon(self, firing: Firing) -> None:
        workflow = workflow_id(self._identity, firing)

        async def start(policy: WorkflowIDReusePolicy) -> None:
            await self._client.start_workflow(
                OrderWorkflow.run,
                Call(firing.key, firing.id),
                id=workflow,
                task_queue=names.run_queue(self._identity),
                static_summary=firing.key,
                id_reuse_policy=policy,
                start_signal="look",
            )

        await terminations.signal_or_start(
            self._client, self._store, workflow, start, partial(_terminated, firing.id)
        )

    async def _signal(self, workflow: str) -> None:
        try:
            await self._client.get_workflow_handle(workflow).signal(OrderWorkflow.look)
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise

    def _watch(self, firing: Firing) -> None:
        if firing.id not in self._scripts:
            told = asyncio.Event()
            self._scripts[firing.id] = asyncio.create_task(self._see_out(firing, told)), told
        if firing.stop:
            self._scripts[firing.id][1].set()

    async def _see_out(self, firing: Firing, told: asyncio.Event) -> None:
        process = scripts.process_of(self._layout, firing.id)
        waits = [asyncio.create_task(ended(process)), asyncio.create_task(told.wait())]
        try:
            left = firing.deadline - time.time()
            await asyncio.wait(waits, timeout=max(left, 0), return_when=asyncio.FIRST_COMPLETED)
            await asyncio.to_thread(scripts.settle, self._layout, self._store, firing)
        except Exception:
            log.exception("firing %s of %s", firing.id, firing.key)  # The next look tries again.
        finally:
            del self._scripts[firing.id]
            for wait in waits:
                wait.cancel()


def _terminated(number: int, db: Db) -> None:
    if firing := orders.firing(db, number):
        call_off(db, firing, "terminated in Temporal")
