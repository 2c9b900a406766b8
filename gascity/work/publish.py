"""Copies into the store what routing and claiming need of the configuration."""

from gascity.city.model import Agent, City
from gascity.store import beads, events, hosts, keys, pools, settings
from gascity.store.database import Db
from gascity.store.pools import Pool
from gascity.work import demand, limits, workspace

CONFIGURED = "city.configured"
OWN_POOL_SIZE = 8
NO_COST_REPORTED = ("codex", "gemini")
NO_COST_IN_A_TERMINAL = (*NO_COST_REPORTED, "claude")


def publish(db: Db, city: City) -> None:
    in_charge = hosts.orchestrator(db) if db.host else None
    if in_charge and in_charge.name != db.host:
        return  # Another host's copy of the files may lack rigs, or be behind.
    isolated = workspace.isolated(city, city.agents.values())
    wanted = [_pool(agent, agent.name in isolated) for agent in city.agents.values()]
    wanted += [Pool(name=name, cap=OWN_POOL_SIZE) for name in pools.OWN]
    wanted.sort(key=lambda pool: pool.name)
    stored = pools.every(db)
    values = {limits.DAILY_BUDGET: city.daily_budget, hosts.WORKER_POOLS: sorted(city.worker_pools)}
    if wanted == stored and all(settings.get(db, name) == values[name] for name in values):
        return
    pools.replace(db, wanted)
    for name, value in values.items():
        settings.put(db, name, value)
    events.emit(db, CONFIGURED)
    if [pool.name for pool in wanted] != [pool.name for pool in stored]:
        addressed = beads.select(
            db,
            "WHERE status != 'closed' AND (assignee != ''"
            " OR EXISTS (SELECT 1 FROM metadata WHERE bead = id AND key = ?))"
            " AND (type != 'message' OR EXISTS (SELECT 1 FROM steps WHERE steps.id = beads.id))",
            keys.ROUTED_TO,
        )
        for bead in addressed:
            demand.refresh(db, bead)
    limits.reconsider(db)


def _pool(agent: Agent, isolated: bool) -> Pool:
    provider = None if agent.start_command else agent.provider
    in_a_terminal = agent.named or agent.min_active_sessions or agent.scale_check
    silent = NO_COST_IN_A_TERMINAL if in_a_terminal else NO_COST_REPORTED
    return Pool(
        name=agent.name,
        rig=agent.rig,
        provider=provider.name if provider else "",
        cap=min(1, agent.max_active_sessions) if agent.named else agent.max_active_sessions,
        isolated=isolated,
        unpriced=bool(provider and provider.base in silent and not provider.prices),
        suspended=agent.suspended,
    )
