"""`gc order run`. A formula is slung there and then; a script is left to the orchestrator."""

from collections.abc import Callable, Mapping

from gascity.city.model import City
from gascity.city.orders.model import Order
from gascity.store import orders
from gascity.store.bell import Listener
from gascity.store.database import Db, Store
from gascity.store.orders import Firing, State
from gascity.work.orders import firing as firings
from gascity.work.orders.standing import standing_of


def run(db: Db, city: City, order: Order, given: Mapping[str, str]) -> tuple[Firing, str]:
    """Returns the firing, and the agent that its formula went to."""
    firings.check_params(order, given)
    firing = firings.fire_by_hand(db, order, standing_of(db, city, order), given)
    if order.action != "formula" or firing.state is not State.PENDING:
        return firing, ""
    from gascity.work.orders import formulas  # The compiler is slow to import.

    agent, dish = formulas.prepare(city, order, given)
    firings.begin(db, firing, run=formulas.sling(db, city, order, agent, dish))
    return firing, agent.name


def wait(store: Store, firing: Firing, city_is_running: Callable[[], bool]) -> Firing:
    """Until it ends, or the city stops."""
    with Listener(store.directory) as listener:
        while True:
            running = city_is_running()
            with store.read() as db:
                firing = orders.firing(db, firing.id) or firing
            if firing.ended_at or not running:
                return firing
            listener.wait()
