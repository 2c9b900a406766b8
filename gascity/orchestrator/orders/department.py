"""Puts together the parts that serve orders."""

import asyncio
from collections.abc import Awaitable, Callable

from temporalio.client import Client

from activities import names
from activities.order import Firings
from gascity.city.layout import Layout
from gascity.city.model import City
from gascity.city.orders.model import Catalog
from gascity.orchestrator import control, terminations
from gascity.orchestrator.configuration import Configuration
from gascity.orchestrator.orders.book import Book
from gascity.orchestrator.orders.conditions import Conditions
from gascity.orchestrator.orders.dispatch import Dispatch
from gascity.orchestrator.orders.patrol import Patrol
from gascity.orchestrator.orders.schedules import Schedules
from gascity.store import orders, runs
from gascity.store.database import Store
from gascity.work.orders.prune import prune


class Department:
    def __init__(
        self,
        client: Client,
        layout: Layout,
        store: Store,
        identity: str,
        configuration: Configuration,
    ) -> None:
        self._client, self._store, self._identity = client, store, identity
        self.book = book = Book(store, configuration)
        self._schedules = Schedules(client, store, identity, book)
        self._dispatch = Dispatch(client, layout, store, identity, book)
        self._conditions = Conditions(store, book)
        patrol = Patrol(client, store, identity, self._see_to)
        chores = {"health-patrol": patrol.walk, "prune": self._prune}
        self.firings = Firings(store, identity, book.current, chores)

    def duties(self) -> list[Callable[[], Awaitable[None]]]:
        return [self._schedules.keep, self._follow, self._ask_conditions, self._watch_terminations]

    async def _follow(self) -> None:
        await self._schedules.pauses_known.wait()
        await self._dispatch.follow()

    async def _ask_conditions(self) -> None:
        await self._schedules.pauses_known.wait()
        await self._conditions.watch()

    async def _watch_terminations(self) -> None:
        await terminations.watch(self._client, self._identity, self._busy, self._see_to)

    def _busy(self) -> bool:
        with self._store.read() as db:
            return bool(orders.open_firings(db) or runs.open_ids(db))

    async def _see_to(self, workflow: str) -> None:
        """Have a workflow started again. If it was terminated, its work is called off first."""
        if workflow.startswith("order:"):
            self._dispatch.doubt(workflow)
        else:
            run = workflow.removesuffix(names.workflow_id(self._identity, ""))
            await asyncio.to_thread(self._stir, run)

    def _stir(self, run: str) -> None:
        with self._store.write(durable=False) as db:
            runs.stir(db, run)

    async def _prune(self, city: City, catalog: Catalog) -> list[str]:
        log = control.log_path(city.layout)
        return await asyncio.to_thread(prune, city.layout, self._store, catalog, log)
