"""An order's formula. Its firing stays open for as long as its run does."""

import json
from collections.abc import Mapping
from dataclasses import replace

from gascity.city.model import Agent, City
from gascity.city.orders.model import Order
from gascity.city.orders.pools import agent_for
from gascity.engine.node import Kind, Outcome
from gascity.errors import GasCityError, is_passing
from gascity.formula.keys import RUN_TARGET
from gascity.store import beads, orders, runs
from gascity.store.database import Db, Store, StoreError
from gascity.store.events import Event
from gascity.store.orders import Firing, State
from gascity.store.runs import RUNS
from gascity.work import cook, targets
from gascity.work.orders import firing as firings
from gascity.work.sling import Terms, sling_formula


def prepare(
    city: City, order: Order, given: Mapping[str, str], event: Event | None = None
) -> tuple[Agent, cook.Dish]:
    def dish(known: Mapping[str, str]) -> cook.Dish:
        offered = {**known, **(event_variables(event) if event else {})}
        return cook.prepare(city, order.home, order.body, {**order.vars, **given}, offered=offered)

    pool = order.pool or _first_target(order, dish(targets.rig_variables(city, order.rig)))
    agent = agent_for(city, replace(order, pool=pool))
    return agent, dish(targets.routing_variables(city, agent))


def _first_target(order: Order, dish: cook.Dish) -> str:
    """A run needs an agent of its own, even if each of its steps names one."""
    recipe = dish.recipe
    named = (step.metadata.get(RUN_TARGET) for step in (*recipe.steps, *recipe.hidden))
    if recipe.root_only or not (first := next(filter(None, named), "")):
        raise _needs_pool(order, f'formula "{order.body}"')
    return str(first)


def _needs_pool(order: Order, what: str) -> GasCityError:
    return GasCityError(f"{order.source}: order.pool is required, since {what} has no {RUN_TARGET}")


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


def sling(db: Db, city: City, order: Order, agent: Agent, dish: cook.Dish) -> str:
    """Returns the run."""
    run = sling_formula(db, city, agent, dish, Terms()).run
    for step in () if order.pool else runs.steps_of(db, run):
        for_an_agent = step.kind is Kind.WORK and not step.command
        if for_an_agent and not beads.get(db, step.id).text(RUN_TARGET):
            raise _needs_pool(order, f'step "{step.name}"')
    return run


def launch(store: Store, city: City, order: Order, number: int) -> None:
    with store.read() as db:
        if (firing := orders.firing(db, number)) is None:
            return
        event = orders.event_of(db, firing)
    try:
        _launch(store, city, order, firing, event)
    except GasCityError as error:
        if event is None or isinstance(error, StoreError) or is_passing(error):
            raise
        if str(error) == _fault_with_another(store, city, order, event):
            raise firings.NotReadyError(str(error)) from None
        _launch(store, city, order, firing, event)  # The files may have been mended just now.


def _launch(store: Store, city: City, order: Order, firing: Firing, event: Event | None) -> None:
    agent, dish = prepare(city, order, firing.vars, event)
    with store.write() as db:
        if (fresh := orders.firing(db, firing.id)) and fresh.state is State.PENDING:
            firings.begin(db, fresh, run=sling(db, city, order, agent, dish))


def _fault_with_another(store: Store, city: City, order: Order, event: Event) -> str:
    """What would go wrong with an event that has nothing in common with this one but its type."""
    unlike = {name: getattr(event, name) + "x" for name in ("actor", "subject", "message")}
    other = replace(event, seq=0, payload=json.dumps([event.payload]), **unlike)
    try:
        agent, dish = prepare(city, order, {}, other)
        with store.write(durable=False) as db, db.savepoint():
            sling(db, city, order, agent, dish)
            raise GasCityError("")  # Nothing would. This undoes it.
    except StoreError:
        raise
    except GasCityError as error:
        return str(error)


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
