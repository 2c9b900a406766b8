"""Server-sent events. Each says only that the store has changed; the page then fetches itself."""

import asyncio
from collections.abc import AsyncIterator

from gascity.store.bell import Listener
from gascity.store.database import Store

PACE = 0.25
"""Commits within this many seconds make one event."""


class Changes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: set[asyncio.Event] = set()
        self._closed = False

    async def stream(self) -> AsyncIterator[str]:
        """The first event comes at once, for what changed since the page was made."""
        loop, rung = asyncio.get_running_loop(), asyncio.Event()

        def hear() -> None:
            loop.remove_reader(listener.fd)
            rung.set()

        with Listener(self._store.directory) as listener:
            self._waiting.add(rung)
            try:
                while not self._closed:
                    listener.clear()
                    rung.clear()
                    yield "data: changed\n\n"
                    await asyncio.sleep(PACE)
                    loop.add_reader(listener.fd, hear)
                    await rung.wait()
            finally:
                loop.remove_reader(listener.fd)
                self._waiting.discard(rung)

    def close(self) -> None:
        """End the streams, which a server that is stopping would wait for."""
        self._closed = True
        for rung in self._waiting:
            rung.set()
