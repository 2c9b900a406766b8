"""Puts the orchestrator's parts together, and keeps them going until it is told to stop."""

import asyncio
import logging
import os
import resource
import shutil
import signal
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from activities.step import Steps
from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.orchestrator.configuration import Configuration
from gascity.orchestrator.connection import connect
from gascity.orchestrator.herald import Herald
from gascity.orchestrator.keeper import Keeper
from gascity.orchestrator.orders.department import Department
from gascity.orchestrator.porter import Porter
from gascity.orchestrator.relay import Relay
from gascity.orchestrator.shutdown import end_processes, wind_down
from gascity.orchestrator.takeover import retire_other_revisions
from gascity.orchestrator.wakeups import lost
from gascity.orchestrator.workers import Workers
from gascity.sessions.environment import install_commands
from gascity.store import credentials, events, settings
from gascity.work.access import open_store

LAUNCH_GRACE = 2.0
ROOM_TO_START = 4 << 20

log = logging.getLogger(__name__)


async def serve(layout: Layout, seat: control.Seat, pools: list[str]) -> NoReturn:
    """As a worker for these pools, or with none as the orchestrator."""
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(64))
    _allow_many_files()
    store, server = open_store(layout), control.server_of(layout)
    install_commands(layout)
    try:
        configuration = Configuration(layout, store, publishes=not pools)
        endpoint = await asyncio.to_thread(server.ready)
    except GasCityError:
        server.stop()
        raise
    client = await connect(layout, store, server, endpoint)
    with store.write() as db:
        identity = settings.identity(db)
        if not pools:
            events.emit(db, "controller.started")

    steps = Steps(store, configuration.current)
    workers = Workers(client, store, identity, steps)
    keeper = Keeper(layout, store, configuration.current)
    relay = Relay(client, store, identity, steps, keeper, workers, signals=not pools)
    duties: list[Callable[[], Awaitable[None]]] = [relay.follow, configuration.watch]
    closers = [steps.close]
    if pools:
        workers.serve(set(pools))
        duties += [keeper.inspect, Porter(store, steps, pools).carry]
    else:
        await retire_other_revisions(client, store, identity)
        orders = Department(client, layout, store, identity, configuration)
        workers.run_workflows(orders.firings)
        herald = Herald(store, lambda: orders.book.last_read()[1].faults)
        duties += [relay.deliver, keeper.patrol, herald.watch, *orders.duties()]
        closers.append(orders.firings.close)
    tasks = [asyncio.create_task(_persist(duty)) for duty in duties]

    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, control.STEP_ASIDE):
        loop.add_signal_handler(number, signals.put_nowait, number)
    told = asyncio.create_task(signals.get())
    seat.announce(control.READY)
    log.info("ready; Temporal at %s", endpoint.ui_url or endpoint.address)
    faults = map(asyncio.create_task, (lost(server), workers.failed.wait(), _deleted(seat)))
    await asyncio.wait([told, *faults], return_when=asyncio.FIRST_COMPLETED)

    # Nothing is kept in memory, so there is nothing to drain; and workers would wait on a server
    # that may be gone.
    seat.announce(control.STARTING)
    closing = [asyncio.create_task(close()) for close in closers]
    # A launch that is cut short is made again, so a slow one need not keep the server down.
    await asyncio.wait(closing, timeout=None if told.done() else LAUNCH_GRACE)
    for task in tasks:
        task.cancel()
    if seat.is_gone():
        log.warning("the city's directory has been deleted; stopping")
        end_processes(layout)
        os._exit(0)
    # Starting over on a full disk would fail, and leave nobody to try again.
    while not told.done() and shutil.disk_usage(layout.runtime).free < ROOM_TO_START:
        await asyncio.wait([told], timeout=0.5)
    if not told.done():
        log.warning("lost the Temporal server or a worker; starting over")
        argv = control.command(layout, pools)
        os.execve(argv[0], argv, credentials.environment())
    if told.result() != control.STEP_ASIDE:
        await asyncio.to_thread(wind_down, layout)
    os._exit(0)


async def _deleted(seat: control.Seat) -> None:
    while not seat.is_gone():
        await asyncio.sleep(2)


async def _persist(duty: Callable[[], Awaitable[None]]) -> None:
    """A full disk or a locked store must not end a duty for good."""
    while True:
        try:
            await duty()
        except Exception:
            log.exception("%s failed; trying again", duty.__qualname__)
            await asyncio.sleep(1)


def _allow_many_files() -> None:
    """Each live session takes a descriptor."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8192 if hard == resource.RLIM_INFINITY else min(hard, 8192)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
