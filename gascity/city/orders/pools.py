"""Which agent an order's `pool` means."""

from gascity.city.model import Agent, City
from gascity.city.names import qualify
from gascity.city.orders.model import Order


def agent_for(city: City, order: Order) -> Agent:
    """A pack names its agents without the binding that its importer will give them."""
    own = order.source.parent.parent
    bindings = [pack.binding for pack in city.rigs[order.home].packs if pack.directory == own]
    for rig in (order.rig, ""):
        for binding in (*bindings, ""):
            if agent := city.agents.get(qualify(rig, binding, order.pool)):
                return agent
        bound = [
            agent
            for agent in city.agents.values()
            if agent.name == qualify(rig, agent.binding, order.pool)
        ]
        if len(bound) == 1:
            return bound[0]
    return city.agent(order.pool, order.rig)
