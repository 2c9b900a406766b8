"""Runs the `check` of a condition order, and reads its answer."""

import os
import select
from dataclasses import dataclass
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.model import City
from gascity.city.orders.model import Order
from gascity.durations import spell
from gascity.sessions import trees
from gascity.sessions.process import Process, reap, tail
from gascity.store.database import Db
from gascity.store.orders import ORDERS
from gascity.work.orders import firing, scripts

NOT_RUNNABLE = (126, 127)


@dataclass(frozen=True)
class Answer:
    holds: bool
    reason: str
    broken: bool = False
    """It gave no answer, so the order would never fire."""


def process_of(layout: Layout, order: Order) -> Process:
    return Process(scripts.directory(layout) / f"check-{order.key}")


def start(city: City, order: Order, process: Process) -> None:
    process.reserve()
    try:
        env = scripts.environment_for(city, order)
        process.spawn(["/bin/sh", "-c", order.check], env, city.rigs[order.rig].path)
    except OSError as error:
        process.stderr.write_text(str(error))
    finally:
        process.let_go()


def conclude(order: Order, process: Process) -> Answer:
    """For a check that has ended or had its time."""
    if late := process.alive():
        trees.end([process])
    reap()
    code = process.exit_code()
    if late:
        why = f"its check timed out after {spell(order.check_timeout)}; raise order.check_timeout"
        return Answer(False, why, broken=True)
    if code is None or code in NOT_RUNNABLE:
        said = tail(process.stderr, 300).strip().rpartition("\n")[2] or "it was killed"
        return Answer(False, f"its check could not be run: {said}", broken=True)
    return Answer(code == 0, f"its check exited {code}")


def ask(city: City, order: Order, scratch: Path) -> Answer:
    process = Process(scratch)
    start(city, order, process)
    try:
        if (fd := process.watch()) is not None:
            select.select([fd], [], [], order.check_timeout)
            os.close(fd)
    finally:
        answer = conclude(order, process)
    return answer


def record(db: Db, order: Order, answer: Answer) -> None:
    standing = ORDERS.get(db, order.key)
    trouble = answer.reason if answer.broken else ""
    if trouble != standing.trouble:
        ORDERS.update(db, standing, trouble=trouble)
    if answer.holds and not standing.paused and not standing.retired:
        firing.fire(db, order, order.trigger)
