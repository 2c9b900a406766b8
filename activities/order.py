"""The local activity through which an order's workflow fires it, and learns how that went.

What runs comes from the order's file and the store. A call can only name an order.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from temporalio import activity

from gascity.city.model import City
from gascity.city.orders.model import Catalog, Order
from gascity.city.orders.triggers.trigger import Timetable
from gascity.errors import GasCityError, is_passing
from gascity.store import orders
from gascity.store.database import Db, Store, StoreError
from gascity.store.orders import ORDERS, Firing, State
from gascity.work.orders import backlog, formulas, scripts
from gascity.work.orders import firing as firings

Chore = Callable[[City, Catalog], Awaitable[list[str]]]
"""A built-in order. It returns what it has to report."""


@dataclass(frozen=True)
class Call:
    order: str
    firing: int = 0
    """Zero from a Schedule, which leaves it to the store whether there is to be one."""
    timetable: Timetable = field(default_factory=Timetable)
    """The Schedule's own. Temporal does not say whether it woke by that, or was triggered."""


@dataclass(frozen=True)
class Turn:
    call: Call
    woken_for: float = 0
    cancel: bool = False


@dataclass(frozen=True)
class Progress:
    firing: int = 0
    state: str = "not due"
    over: bool = True


def schedule_id(identity: str, key: str) -> str:
    return f"order:{key}@{identity}"


def workflow_id(identity: str, firing: Firing) -> str:
    return firing.workflow or f"{schedule_id(identity, firing.key)}-{firing.id}"


class Firings:
    def __init__(
        self,
        store: Store,
        identity: str,
        current: Callable[[], tuple[City, Catalog]],
        chores: Mapping[str, Chore],
    ) -> None:
        self._store, self._identity, self._current, self._chores = store, identity, current, chores
        self._launches: set[asyncio.Future[None]] = set()
        self._one_chore = asyncio.Lock()
        self._closed = False

    @activity.defn(name="order")
    async def advance(self, turn: Turn) -> Progress:
        city, catalog = await asyncio.to_thread(self._current)
        workflow = activity.info().workflow_id or ""
        firing = await asyncio.to_thread(self._firing_for, turn, workflow, catalog)
        if firing and firing.state is State.PENDING and not self._closed:
            try:
                await self._act(city, catalog, firing)
            except StoreError:
                raise
            except firings.NotReadyError as error:
                await asyncio.to_thread(self._hold, firing, str(error))
            except (GasCityError, OSError) as error:
                if is_passing(error):
                    raise
                await asyncio.to_thread(self._end, firing, State.FAILED, str(error))
        with self._store.read() as db:
            firing = firing and orders.firing(db, firing.id)
        return Progress(firing.id, firing.state, bool(firing.ended_at)) if firing else Progress()

    async def close(self) -> None:
        """Launch nothing more, and wait for the launches under way."""
        self._closed = True
        await asyncio.gather(*self._launches, return_exceptions=True)

    def _firing_for(self, turn: Turn, workflow: str, catalog: Catalog) -> Firing | None:
        with self._store.write(durable=False) as db:
            firing = orders.firing(db, turn.call.firing) or orders.of_workflow(db, workflow)
            order = catalog.orders.get(turn.call.order)
            if firing is None and order and order.action != "hook" and not turn.cancel:
                firing = self._wake(db, order, turn, workflow)
            if firing is None or not (
                firing.ended_at or workflow == workflow_id(self._identity, firing)
            ):
                return None
            if turn.cancel:
                firings.call_off(db, firing, "cancelled in Temporal")
            return orders.firing(db, firing.id)

    def _wake(self, db: Db, order: Order, turn: Turn, workflow: str) -> Firing | None:
        if not turn.woken_for or not workflow.startswith(schedule_id(self._identity, order.key)):
            return None
        standing = ORDERS.get(db, order.key)
        if turn.call.timetable.includes(turn.woken_for):
            return firings.fire_if_due(db, order, standing, workflow)
        return firings.fire_by_hand(db, order, standing, {}, workflow)

    async def _act(self, city: City, catalog: Catalog, firing: Firing) -> None:
        order = catalog.orders.get(firing.key)
        if order is None and firing.key not in catalog.broken:
            await asyncio.to_thread(self._give_up, firing)
            return
        try:
            if order is None:
                raise GasCityError("{}: {}".format(*catalog.broken[firing.key]))
            firings.check_params(order, firing.vars)
        except GasCityError as error:
            raise (firings.NotReadyError(str(error)) if firing.event else error) from None
        if order.action == "builtin":
            async with self._one_chore:
                report = await self._chores[order.body](city, catalog)
            await asyncio.to_thread(self._end, firing, State.COMPLETED, _brief(report))
            return
        start = formulas.launch if order.action == "formula" else scripts.launch
        launch = asyncio.ensure_future(
            asyncio.to_thread(start, self._store, city, order, firing.id)
        )
        self._launches.add(launch)
        launch.add_done_callback(self._launches.discard)
        await asyncio.shield(launch)

    def _hold(self, firing: Firing, why: str) -> None:
        with self._store.write(durable=False) as db:
            firings.hold(db, firing.id, why)

    def _give_up(self, firing: Firing) -> None:
        with self._store.write(durable=False) as db:
            firings.end(db, firing.id, State.FAILED, "it is no longer defined")
            if firing.event:
                backlog.put_back(db, firing)

    def _end(self, firing: Firing, state: State, reason: str) -> None:
        with self._store.write(durable=False) as db:
            firings.end(db, firing.id, state, reason)


def _brief(report: list[str], most: int = 10) -> str:
    more = [f"and {len(report) - most} more"] if len(report) > most else []
    return "; ".join([*report[:most], *more])
