"""The `[workers]` table: which pools are served from other hosts."""

from gascity import durations
from gascity.city import services
from gascity.city.deployment import Deployment
from gascity.city.model import Agent, City
from gascity.city.reader import Reader
from gascity.errors import did_you_mean

SHORTEST_LEASE = 2


def pools(reader: Reader, deployment: Deployment, agents: dict[str, Agent]) -> frozenset[str]:
    table = deployment.merged("workers")
    for name in table.get("pools", ()):
        agent, fault = agents.get(name), ""
        if agent is None:
            fault = f'unknown agent "{name}"' + did_you_mean(name, agents)
        elif agent.named or agent.min_active_sessions or agent.scale_check:
            fault = (
                f"{name} has a named session, min_active_sessions or a scale_check, "
                "and only the orchestrator keeps standing sessions"
            )
        elif not all(deployment.merged(service).entries for service in services.TABLES):
            fault = "workers need a [store] url and a [temporal] address that every host can reach"
        if fault:
            reader.fault(table.file("pools"), f"workers.pools: {fault}")
    return frozenset(table.get("pools", ()))


def lease(reader: Reader, deployment: Deployment) -> float:
    table = deployment.merged("workers")
    seconds = durations.seconds(table.get("lease")) if table.get("lease") else City.lease
    if seconds < SHORTEST_LEASE:
        reader.fault(table.file("lease"), f"workers.lease must be at least {SHORTEST_LEASE}s")
    return seconds
