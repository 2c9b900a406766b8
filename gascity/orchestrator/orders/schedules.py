"""Keeps a Temporal Schedule for each order, and fires the slots that Temporal has let pass.

The files say when, so an edit to a Schedule is undone. A pause may be made on either side, and the
store keeps it.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import count, groupby

from temporalio import client as temporal
from temporalio.client import Client, ScheduleDescription, ScheduleSpec
from temporalio.service import RPCError, RPCStatusCode

from activities import names
from activities.order import Call, schedule_id
from gascity.city.orders.model import Catalog, Order
from gascity.city.orders.triggers.table import TRIGGERS
from gascity.city.orders.triggers.trigger import GRACE, Timetable
from gascity.orchestrator.orders.book import Book
from gascity.store import orders
from gascity.store.database import Store
from gascity.store.orders import ORDERS, Standing
from gascity.work.orders import firing
from gascity.work.orders.standing import set_paused
from workflows.order import OrderWorkflow

TICK = 1.0
TICKS_BETWEEN_LISTS = 3
# The store decides about overlaps, so that it can record a skip. It catches up too, with one
# firing, where Temporal would start a workflow for every slot of a long absence.
POLICY = temporal.SchedulePolicy(
    overlap=temporal.ScheduleOverlapPolicy.ALLOW_ALL, catchup_window=timedelta(seconds=10)
)
REFUSED = "Temporal refused its Schedule: "


class Schedules:
    def __init__(self, client: Client, store: Store, identity: str, book: Book) -> None:
        self._client, self._store, self._identity, self._book = client, store, identity, book
        self._listed: dict[str, temporal.ScheduleListSchedule | None] = {}
        self._sent: dict[str, Timetable] = {}
        self._plans: dict[str, tuple[Order, Standing, Timetable, float | None]] = {}
        self.pauses_known = asyncio.Event()
        """Set once any pause that was made behind the last orchestrator's back is in the store."""

    async def keep(self) -> None:
        for tick in count():
            _, catalog = await asyncio.to_thread(self._book.refresh)
            if tick % TICKS_BETWEEN_LISTS == 0:
                await self._list()
            await self._reconcile(catalog)
            await asyncio.sleep(TICK)

    async def _list(self) -> None:
        """Forget having sent whatever has since been changed by someone else."""
        start, _, end = schedule_id(self._identity, "\0").partition("\0")
        listed: dict[str, temporal.ScheduleListSchedule | None] = {}
        async for entry in await self._client.list_schedules():
            if entry.id.startswith(start) and entry.id.endswith(end):
                listed[entry.id[len(start) : -len(end)]] = entry.schedule
        for key in list(self._sent):
            if key not in listed or listed[key] != self._listed.get(key):
                del self._sent[key]
        self._listed = listed

    async def _reconcile(self, catalog: Catalog) -> None:
        with self._store.read() as db:
            standings = orders.standings(db)
        scheduled = [order for order in catalog.listed() if order.key in standings]
        stale, missed = [], []
        for order in scheduled:
            standing = standings[order.key]
            timetable, slot = self._plan(order, standing)
            if late := slot is not None and slot + GRACE <= time.time():
                missed.append(order)
            if late or standing.pause_unsent or self._sent.get(order.key) != timetable:
                stale.append((order, timetable))
        found = await asyncio.gather(*(self._learn_pause(order) for order, _ in stale))
        self.pauses_known.set()
        if missed:
            await asyncio.to_thread(self._catch_up, missed)
        await asyncio.gather(
            *(self._send(order, now) for (order, _), now in zip(stale, found, strict=True))
        )
        for key in {*self._listed, *self._sent} - catalog.orders.keys() - catalog.broken.keys():
            try:
                await self._handle(key).delete()
            except RPCError as error:
                _unless_missing(error)
            for known in (self._listed, self._sent, self._plans):
                known.pop(key, None)

    def _plan(self, order: Order, standing: Standing) -> tuple[Timetable, float | None]:
        """An order's timetable and next slot, worked out only when something has changed."""
        known = self._plans.get(order.key)
        if known is None or known[:2] != (order, standing):
            timetable = TRIGGERS[order.trigger].timetable(order, standing.mark)
            known = self._plans[order.key] = (
                order,
                standing,
                Timetable() if order.suspended else timetable,
                firing.next_slot(order, standing),
            )
        return known[2:]

    def _handle(self, key: str) -> temporal.ScheduleHandle:
        return self._client.get_schedule_handle(schedule_id(self._identity, key))

    async def _learn_pause(self, order: Order) -> ScheduleDescription | None:
        try:
            found = await self._handle(order.key).describe()
        except RPCError as error:
            _unless_missing(error)
            return None

        def mirror(paused: bool) -> None:
            with self._store.write() as db:
                standing = ORDERS.get(db, order.key)
                if not standing.pause_unsent and standing.paused != paused:
                    set_paused(db, order, standing, paused, unsent=False)

        await asyncio.to_thread(mirror, found.schedule.state.paused)
        return found

    def _catch_up(self, missed: list[Order]) -> None:
        with self._store.write(durable=False) as db:
            for order in missed:
                firing.fire_if_due(db, order, ORDERS.get(db, order.key))

    async def _send(self, order: Order, found: ScheduleDescription | None) -> None:
        with self._store.read() as db:
            standing = ORDERS.get(db, order.key)
        timetable, _ = self._plan(order, standing)
        wanted = schedule_for(self._identity, order.key, timetable, standing.paused)

        def update(now: temporal.ScheduleUpdateInput) -> temporal.ScheduleUpdate:
            if not standing.pause_unsent:
                wanted.state = now.description.schedule.state
            return temporal.ScheduleUpdate(wanted)

        trouble = ""
        try:
            if found is None:
                with suppress(temporal.ScheduleAlreadyRunningError):
                    await self._client.create_schedule(self._handle(order.key).id, wanted)
            elif standing.pause_unsent or found.schedule.spec != wanted.spec:
                await self._handle(order.key).update(update)
        except RPCError as error:
            if error.status is RPCStatusCode.INVALID_ARGUMENT:
                trouble = REFUSED + error.message
            else:
                _unless_missing(error)
        self._sent[order.key] = timetable
        if standing.pause_unsent or trouble or standing.trouble.startswith(REFUSED):
            await asyncio.to_thread(self._note_sent, standing, trouble)

    def _note_sent(self, sent: Standing, trouble: str) -> None:
        with self._store.write() as db:
            now = ORDERS.get(db, sent.key)
            unsent = now.pause_unsent and now.paused != sent.paused
            ORDERS.update(db, now, pause_unsent=unsent, trouble=trouble)


def schedule_for(identity: str, key: str, timetable: Timetable, paused: bool) -> temporal.Schedule:
    action = temporal.ScheduleActionStartWorkflow(
        OrderWorkflow.run,
        Call(key, timetable=timetable),
        id=schedule_id(identity, key),
        task_queue=names.run_queue(identity),
        static_summary=key,
    )
    state = temporal.ScheduleState(paused=paused, note="Paused by gc" if paused else None)
    return temporal.Schedule(action=action, spec=_spec(timetable), policy=POLICY, state=state)


def _spec(timetable: Timetable) -> ScheduleSpec:
    calendars = [
        temporal.ScheduleCalendarSpec(
            minute=_ranges(calendar.minutes),
            hour=_ranges(calendar.hours),
            day_of_month=_ranges(calendar.days),
            month=_ranges(calendar.months),
            day_of_week=_ranges(calendar.weekdays),
            year=_ranges(calendar.years),
        )
        for calendar in timetable.calendars
    ]
    every = temporal.ScheduleIntervalSpec(
        timedelta(seconds=timetable.every), timedelta(seconds=timetable.phase) or None
    )
    return ScheduleSpec(
        calendars=calendars,
        intervals=[every] if timetable.every else [],
        time_zone_name=timetable.zone or None,
    )


def _ranges(values: Sequence[int]) -> tuple[temporal.ScheduleRange, ...]:
    stretches = groupby(enumerate(values), lambda pair: pair[1] - pair[0])
    members = ([value for _, value in stretch] for _, stretch in stretches)
    return tuple(temporal.ScheduleRange(each[0], each[-1]) for each in members)


def _unless_missing(error: RPCError) -> None:
    if error.status is not RPCStatusCode.NOT_FOUND:
        raise error
