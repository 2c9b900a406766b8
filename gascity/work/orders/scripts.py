"""An order's script: started once, adopted after a restart, and ended with its whole tree."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gascity.city.layout import Layout
from gascity.city.model import City
from gascity.city.orders.model import Order
from gascity.durations import spell
from gascity.errors import is_passing
from gascity.sessions import environment, trees
from gascity.sessions.process import MARK, Process, reap, tail
from gascity.store import orders
from gascity.store.database import Db, Store
from gascity.store.events import Event
from gascity.store.orders import FIRINGS, Firing, State
from gascity.work.orders import firing as firings
from gascity.work.orders.lineage import ACTOR

LAST_CHANCE = 3.0
"""How long a stopping city lets its scripts run on. One that is cut short is not run again."""
MOST_OUTPUT = 1 << 20


def directory(layout: Layout) -> Path:
    return layout.runtime / "orders"


def process_of(layout: Layout, number: int) -> Process:
    return Process(directory(layout) / str(number))


def output(layout: Layout, number: int, size: int = 2000) -> str:
    """The end of what a firing's script has printed."""
    process = process_of(layout, number)
    streams = (tail(log, size).rstrip() for log in (process.stdout, process.stderr))
    return "\n".join(filter(None, streams))


def environment_for(city: City, order: Order) -> dict[str, str]:
    rig = city.rigs[order.rig]
    env = environment.inherited() | order.env | environment.for_rig(city, order.rig)
    env |= {
        "BEADS_ACTOR": ACTOR + order.name,
        "GC_BEADS": "bd",
        "GC_BEADS_PREFIX": rig.prefix,
        "GC_STORE_ROOT": str(rig.path),
        "GC_STORE_SCOPE": "rig" if order.rig else "city",
    }
    if order.action != "hook":
        pack = order.source.parent.parent
        # A fetched pack's directory is named for its commit, and so changes with each upgrade.
        named = (each.name for each in city.rigs[order.home].packs if each.directory == pack)
        name = next(named, "") or pack.name
        state = city.layout.runtime / "runtime" / "packs" / re.sub(r"^\.|[/\0]", "_", name)
        state.mkdir(parents=True, exist_ok=True)
        env |= {
            "ORDER_DIR": str(order.source.parent),
            "PACK_DIR": str(pack),
            "GC_PACK_DIR": str(pack),
            "GC_PACK_NAME": name,
            "GC_PACK_STATE_DIR": str(state),
        }
    return environment.with_commands(city.layout, env)


def launch(store: Store, city: City, order: Order, number: int) -> None:
    process = process_of(city.layout, number)
    try:
        with store.write() as db:
            firing = orders.firing(db, number)
            if firing is None or firing.state is not State.PENDING:
                return
            process.reserve()
            limit = {"timeout": order.timeout, "deadline": db.now + order.timeout}
            firings.begin(db, firing, **limit)
            argv, stdin = _call(order, orders.event_of(db, firing))
        try:
            env = environment_for(city, order) | firing.vars
            process.spawn(argv, env, city.rigs[order.rig].path, stdin)
        except (OSError, ValueError) as error:
            if is_passing(error):
                raise  # `settle` finds that it never started, and puts it back.
            with store.write() as db:
                firings.end(db, number, State.FAILED, f"could not be started: {error}")
    finally:
        process.let_go()


def _call(order: Order, event: Event | None) -> tuple[list[str], str]:
    if event and order.action == "hook":
        return [str(order.source), event.subject, order.body], f"{event.payload or '{}'}\n"
    return ["/bin/sh", "-c", order.body], json.dumps(event.as_json()) + "\n" if event else ""


def settle(layout: Layout, store: Store, firing: Firing) -> None:
    """Record how a script ended. One that has not, since its time is up, is ended first."""
    process = process_of(layout, firing.id)
    if process.alive():
        with store.write() as db:
            firings.call_off(db, _fresh(db, firing), f"timed out after {spell(firing.timeout)}")
        for _ in range(20):  # It may be only now being spawned.
            if process.pid() is None:
                time.sleep(0.05)
    if process.pid() and process.crashed():
        trees.end([process])
    reap()
    code = process.exit_code()
    with store.write(durable=False) as db:
        firing = _fresh(db, firing)
        if code == 0:
            firings.end(db, firing.id, State.COMPLETED)
        elif process.pid() or firing.stop:
            how = "was killed" if code is None else f"exit status {code}"
            firings.end(db, firing.id, State.FAILED, firing.stop or how)
        elif firing.state is State.RUNNING and not process.alive():  # Recorded, never spawned.
            FIRINGS.update(db, firing, state=State.PENDING)


def _fresh(db: Db, firing: Firing) -> Firing:
    return orders.firing(db, firing.id) or firing


def running(db: Db) -> list[Firing]:
    return [f for f in orders.open_firings(db) if f.state is State.RUNNING and not f.run]


def stop_all(layout: Layout, store: Store) -> bool:
    """End every script and check, and all that any has left behind. False if there was none."""
    with store.read() as db:
        open_now = running(db)
    processes = [process_of(layout, firing.id) for firing in open_now]
    deadline = time.monotonic() + LAST_CHANCE
    while any(process.alive() for process in processes) and time.monotonic() < deadline:
        time.sleep(0.02)
    with store.write() as db:
        for firing, process in zip(open_now, processes, strict=True):
            if process.alive():
                firings.call_off(db, _fresh(db, firing), orders.STOPPED)
    trees.end(left := _still_marked(layout))
    for firing in open_now:
        settle(layout, store, firing)
    return bool(open_now or left)


def _still_marked(layout: Layout) -> list[Process]:
    """Asked of the system, since a daemon can outlast the record of the script that started it."""
    marks = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            marks.add(Path(process.environ().get(MARK, "")))
    return [Process(mark) for mark in marks if mark.parent == directory(layout)]
