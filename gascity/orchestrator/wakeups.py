"""Waiting, without polling, for the store to change or a process to end."""

import asyncio
import os
from collections.abc import AsyncGenerator

from gascity.orchestrator.server import Server
from gascity.sessions.process import Process
from gascity.store.bell import SAFETY_POLL, Listener
from gascity.store.database import Store


async def commits(store: Store) -> AsyncGenerator[None]:
    """Yields at once, after each commit to the store, and now and then besides."""
    with Listener(store.directory) as listener:
        while True:
            listener.clear()
            yield
            await _readable(listener.fd)


async def ended(process: Process) -> None:
    while (fd := process.watch()) is not None:
        try:
            await _readable(fd)
        finally:
            os.close(fd)


async def lost(server: Server) -> None:
    """A cluster is never lost: the SDK goes on trying to reach it."""
    await (asyncio.Event().wait() if server.cluster else ended(server.process))


async def _readable(fd: int) -> None:
    loop, event = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(fd, event.set)
    anyway = loop.call_later(SAFETY_POLL, event.set)
    try:
        await event.wait()
    finally:
        anyway.cancel()
        loop.remove_reader(fd)
