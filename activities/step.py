"""The activity that lasts as long as a step is on offer to a pool.

Its cancellation stops nothing but the waiting. That looks the same after a suspend as after a
user's cancel, so sessions are stopped through the store.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities import names
from gascity.city.model import City
from gascity.engine.node import Result
from gascity.store.database import Store
from gascity.store.runs import result_of
from gascity.work.attend import Claimed, Standing, attend, launch, standing

HEARTBEAT = 10.0


class _Watch:
    """One activity's wait. It heartbeats until it is closed."""

    def __init__(self) -> None:
        self.standing = Standing.QUEUED
        self.changed = asyncio.Event()
        self._next = asyncio.get_running_loop().call_later(HEARTBEAT, self._beat)

    def close(self) -> None:
        self._next.cancel()

    def _beat(self) -> None:
        self._next = asyncio.get_running_loop().call_later(HEARTBEAT, self._beat)
        activity.heartbeat()
        self.changed.set()


class Steps:
    def __init__(self, store: Store, city: Callable[[], City]) -> None:
        self._store = store
        self._city = city
        self._watches: dict[str, set[_Watch]] = {}
        self._launches: set[asyncio.Future[None]] = set()
        self._closed = False

    @activity.defn(name="step")
    async def step(self, step_id: str) -> str:
        """Returns the step's result, if it has one, which saves its workflow a look."""
        pool = names.pool_of(activity.info().task_queue)
        watch = _Watch()
        self._watches.setdefault(step_id, set()).add(watch)
        try:
            while True:
                watch.changed.clear()
                watch.standing = await self.advance(step_id, pool)
                if watch.standing is Standing.OVER:
                    with self._store.read() as db:
                        return _verdict(result_of(db, step_id))
                await watch.changed.wait()
        finally:
            watch.close()
            self._watches[step_id].discard(watch)
            if not self._watches[step_id]:
                del self._watches[step_id]

    def wake(self, step_id: str) -> bool:
        """Tell a step's activity to look again. False if it has none here."""
        for watch in self._watches.get(step_id, ()):
            watch.changed.set()
        return step_id in self._watches

    def wake_queued(self) -> None:
        for watches in self._watches.values():
            for watch in watches:
                if watch.standing is Standing.QUEUED:
                    watch.changed.set()

    async def close(self) -> None:
        """Launch nothing more, and wait for the launches under way."""
        self._closed = True
        with suppress(Exception):
            await asyncio.gather(*self._launches)

    async def advance(self, step_id: str, pool: str) -> Standing:
        with self._store.read() as db:
            now = standing(db, step_id, pool)
        if now is not Standing.QUEUED or self._closed:
            return now
        claimed = attend(self._city(), self._store, step_id, pool)
        if not isinstance(claimed, Claimed):
            return claimed
        now = Standing.HELD if claimed.step.id == step_id else Standing.QUEUED
        # Woken meanwhile, it could return before the relay comes, which would then send a signal.
        for watch in self._watches.get(step_id, ()):
            watch.standing = now
        spawning = asyncio.get_running_loop().run_in_executor(None, launch, self._store, claimed)
        self._launches.add(spawning)
        spawning.add_done_callback(self._launches.discard)
        await asyncio.shield(spawning)
        return now


def _verdict(result: str) -> str:
    """An attempt that failed shows as failed in the Temporal UI. What follows is the engine's."""
    if result in (Result.HARD, Result.TRANSIENT):
        benign = ApplicationErrorCategory.BENIGN
        raise ApplicationError(f"{result} failure", non_retryable=True, category=benign)
    return result
