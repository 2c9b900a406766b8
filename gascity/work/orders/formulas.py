"""An order's formula. Its firing stays open for as long as its run does."""

import json
from collections.abc import Mapping

from gascity.city.model import Agent, City
from gascity.city.orders.model import Order
from gascity.city.orders.pools import agent_for
from gascity.engine.node import Outcome
from gascity.store import orders
from gascity.store.database import Db, Store
from gascity.store.events import Event
from gascity.store.orders import FIRINGS, Firing, State
from gascity.store.runs import RUNS
from gascity.work import cook, targets
from gascity.work.orders import firing as firings
from gascity.work.sling import Terms, sling_formula


def prepare(
    city: City, order: Order, given: Mapping[str, str], event: Event | None = None
) -> tuple[Agent, cook.Dish]:
    agent = agent_for(city, order)
    offered = targets.routing_variables(city, agent) | (event_variables(event) if event else {})
    values = {**order.vars, **given}
    return agent, cook.prepare(city, order.home, order.body, values, offered=offered)


def event_variables(event: Event) -> dict[str, str]:
    return {
        "event": json.dumps(event.as_json()),
        "event_seq": str(event.seq),
        "event_type": event.type,
        "event_actor": event.actor,
        "event_subject": event.subject,
        "event_message": event.message,
        "event_payload": event.payload or "",
    }


def sling(db: Db, city: City, agent: Agent, dish: cook.Dish, firing: Firing) -> None:
    slung = sling_formula(db, city, agent, dish, Terms())
    FIRINGS.update(db, firing, state=State.RUNNING, run=slung.run)


def launch(store: Store, city: City, order: Order, number: int) -> None:
    with store.read() as db:
        if (firing := orders.firing(db, number)) is None:
            return
        event = orders.event_of(db, firing)
    agent, dish = prepare(city, order, firing.vars, event)
    with store.write() as db:
        if (firing := orders.firing(db, number)) and firing.state is State.PENDING:
            sling(db, city, agent, dish, firing)


def settle(store: Store) -> None:
    """End the firings whose runs have."""
    with store.write(durable=False) as db:
        for firing in orders.outlived_runs(db):
            run = RUNS.find(db, firing.run)
            if run and run.outcome is Outcome.PASS:
                firings.end(db, firing.id, State.COMPLETED)
                continue
            failed = run and run.outcome is Outcome.FAIL
            how = f"failed: {run.reason}" if run and failed else "was cancelled"
            firings.end(db, firing.id, State.FAILED, f"run {firing.run} {how}")
