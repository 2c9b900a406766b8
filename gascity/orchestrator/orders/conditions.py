"""Asks each condition order's check, in its own time, so that a slow one delays no other."""

import asyncio
from contextlib import suppress

from gascity.city.model import City
from gascity.city.orders.model import Order
from gascity.durations import seconds
from gascity.orchestrator.orders.book import Book
from gascity.orchestrator.wakeups import ended
from gascity.sessions import trees
from gascity.store.database import Store
from gascity.store.orders import ORDERS
from gascity.work.orders import conditions

TICK = 1.0


class Conditions:
    def __init__(self, store: Store, book: Book) -> None:
        self._store, self._book = store, book

    async def watch(self) -> None:
        asking: dict[str, tuple[Order, asyncio.Task[None]]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                city, catalog = self._book.last_read()
                wanted = {o.key: o for o in catalog.orders.values() if o.check and not o.suspended}
                for key, (order, task) in list(asking.items()):
                    if wanted.get(key) != order:
                        task.cancel()
                        del asking[key]
                        await _end_check(city, order)
                for key in wanted.keys() - asking.keys():
                    asking[key] = wanted[key], group.create_task(self._keep_asking(wanted[key]))
                await asyncio.sleep(TICK)

    async def _keep_asking(self, order: Order) -> None:
        while True:
            with self._store.read() as db:
                paused = ORDERS.get(db, order.key).paused
            if not paused:
                await self._ask(self._book.last_read()[0], order)
            await asyncio.sleep(TICK if paused else seconds(order.interval))

    async def _ask(self, city: City, order: Order) -> None:
        if order.rig not in city.rigs:
            return
        await _end_check(city, order)  # An orchestrator that was killed may have left one.
        process = conditions.process_of(city.layout, order)
        # Not in a thread, which could go on to spawn it after the city has been wound down.
        conditions.start(city, order, process)
        with suppress(TimeoutError):
            async with asyncio.timeout(order.check_timeout):
                await ended(process)
        answer = await asyncio.to_thread(conditions.conclude, order, process)
        await asyncio.to_thread(self._record, order, answer)

    def _record(self, order: Order, answer: conditions.Answer) -> None:
        with self._store.write(durable=False) as db:
            conditions.record(db, order, answer)


async def _end_check(city: City, order: Order) -> None:
    if (process := conditions.process_of(city.layout, order)).alive():
        await asyncio.to_thread(trees.end, [process])
