"""Watches every live session, whoever launched it: settles its end and carries out its stop.

It also has the steward go round, which keeps standing sessions running and types to terminals.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from gascity.city.layout import Layout
from gascity.city.model import City
from gascity.orchestrator.wakeups import ended
from gascity.sessions import trees
from gascity.sessions.environment import process_of
from gascity.store import sessions
from gascity.store.database import Store
from gascity.store.sessions import Mode
from gascity.work import settle, tidy
from gascity.work.steward import Steward
from gascity.work.watchdog import Watchdog

TICK = 0.5
IDLE_TICK = 5.0
BETWEEN_ROUNDS = 0.2

log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, layout: Layout, store: Store, city: Callable[[], City]) -> None:
        self._layout, self._store, self._city = layout, store, city
        self._watchdog = Watchdog(layout, store)
        self._watching: dict[str, asyncio.Task[None]] = {}
        self._stopping: dict[str, asyncio.Task[None]] = {}
        self._untidy = asyncio.Event()
        self._steward = Steward(layout, store)
        self._chores: dict[str, asyncio.Task[Any]] = {}
        self._news = asyncio.Event()

    def muster(self) -> None:
        """Take up the sessions that are new, and those that have been told to stop."""
        self._news.set()
        with self._store.read() as db:
            stops = sessions.live_stops(db)
        for session in stops.keys() - self._watching.keys():
            _track(self._watching, [session], self._see_out(session))
        if doomed := [s for s, stop in stops.items() if stop and s not in self._stopping]:
            processes = [process_of(self._layout, session) for session in doomed]
            _track(self._stopping, doomed, asyncio.to_thread(trees.end, processes))

    def tidy_soon(self) -> None:
        self._untidy.set()

    async def patrol(self) -> None:
        """Does what no event announces, and makes good whatever failed the last time."""
        async with asyncio.TaskGroup() as duties:
            duties.create_task(self.inspect())
            duties.create_task(self._tend())

    async def _tend(self) -> None:
        while True:
            self._news.clear()
            chores = await asyncio.to_thread(self._steward.round, self._city())
            for key in chores.keys() - self._chores.keys():
                _track(self._chores, [key], asyncio.to_thread(chores[key]))
            await asyncio.sleep(BETWEEN_ROUNDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK if self._steward.expectant else IDLE_TICK / 2):
                    await self._news.wait()

    async def inspect(self) -> None:
        """The part that is about this host's own sessions and worktrees."""
        while True:
            self._untidy.clear()
            self.muster()
            if self._watching:
                await asyncio.to_thread(self._watchdog.inspect, self._city())
            await asyncio.to_thread(tidy.tidy_runs, self._layout, self._store)
            quiet_until = time.monotonic() + IDLE_TICK
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK):
                    await self._untidy.wait()
            while not (self._watching or self._untidy.is_set()) and time.monotonic() < quiet_until:
                await asyncio.sleep(TICK)

    async def _see_out(self, session: str) -> None:
        process = process_of(self._layout, session)
        await ended(process)
        with self._store.read() as db:
            mode = sessions.mode_of(db, session)
        if process.exit_code() == 0 and mode not in (Mode.HEADLESS, Mode.INTERACTIVE):
            settle.settle(self._layout, self._store, session)  # No log to read, no tree to end.
        else:
            await asyncio.to_thread(settle.settle, self._layout, self._store, session)


def _track(
    tasks: dict[str, asyncio.Task[Any]], keys: list[str], work: Coroutine[Any, Any, Any]
) -> None:
    def done(task: asyncio.Task[Any]) -> None:
        for key in keys:
            del tasks[key]
        if not task.cancelled() and task.exception():
            log.error("keeping %s", keys[0], exc_info=task.exception())

    task = asyncio.create_task(work)
    tasks.update(dict.fromkeys(keys, task))
    task.add_done_callback(done)
