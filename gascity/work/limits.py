"""What stops new launches until a person or the clock says otherwise: budgets and pauses."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from gascity.store import events, runs, settings, spending
from gascity.store.database import Db
from gascity.store.pools import OWN, POOLS, Pool
from gascity.store.runs import RUNS, Parked, Run
from gascity.work import demand, placement

DAILY_BUDGET = "daily_budget"
_PAUSES = "paused_providers"


@dataclass(frozen=True)
class Refusal:
    why: str
    lasting: bool = False
    """No session's end will lift it, so the step should wait without an activity."""
    until: float | None = None


def in_force(db: Db, run: Run | None, pool: Pool) -> Refusal | None:
    """`run` is None for what a session does outside any run."""
    if run and (obstacle := placement.obstacle(db, run, pool.name)):
        return Refusal(obstacle, lasting=True)
    if pool.name in OWN:
        target = run and POOLS.find(db, run.target)
        return in_force(db, run, target) if target and target.suspended else None
    if pool.suspended:
        return Refusal(f"agent {pool.name} is suspended", lasting=True)
    if pause := pauses(db).get(pool.provider):
        return pause
    top = run and runs.top(db, run)
    for_run, today = _left_for_run(db, top) if top else None, _left_today(db)
    if top and for_run is not None and for_run <= 0:
        return Refusal(
            f"run {top.id} has spent its budget of ${top.budget:g}; "
            f"raise it with `gc run resume {top.id} --budget DOLLARS`",
            lasting=True,
        )
    if today is not None and today <= 0:
        return daily_budget_spent(db)
    if pool.unpriced and (for_run is not None or today is not None):
        return Refusal(unpriced(pool), lasting=True)
    return None


def unpriced(pool: Pool) -> str:
    return (
        f"provider {pool.provider} reports no cost for {pool.name}, so no budget can hold it; give "
        f"it `prices = {{ input = …, cached = …, output = … }}` under [providers.{pool.provider}]"
    )


def daily_budget_spent(db: Db) -> Refusal | None:
    left = _left_today(db)
    if left is None or left > 0:
        return None
    return Refusal(
        f"the daily budget of ${settings.get(db, DAILY_BUDGET):g} is spent; "
        "raise `daily` under [budget] in city.toml, or wait for midnight",
        lasting=True,
        until=midnight(db.now, days=1),
    )


def dollars_left(db: Db, run: Run) -> float | None:
    """None if no budget applies."""
    limits = (_left_for_run(db, runs.top(db, run)), _left_today(db))
    return min((left for left in limits if left is not None), default=None)


def midnight(moment: float, days: int = 0) -> float:
    return datetime.combine(date.fromtimestamp(moment) + timedelta(days), time()).timestamp()


def _left_for_run(db: Db, run: Run) -> float | None:
    if run.budget is None:
        return None
    spent = spending.of_run(db, run.id)
    return round(run.budget - (spent.dollars + spent.feared if spent else 0), 9)


def _left_today(db: Db) -> float | None:
    budget: float | None = settings.get(db, DAILY_BUDGET)
    if budget is None:
        return None
    spent = spending.since(db, midnight(db.now))
    return round(budget - spent.dollars - spent.feared, 9)


def set_budget(db: Db, run: Run, dollars: float) -> None:
    RUNS.update(db, runs.top(db, run), budget=dollars)
    reconsider(db)


def pauses(db: Db) -> dict[str, Refusal]:
    """The providers that are paused now. A pause with no end needs the user."""
    return {
        provider: Refusal(why, lasting=True, until=until)
        for provider, (why, until) in settings.get(db, _PAUSES, {}).items()
        if until is None or until > db.now
    }


def pause(db: Db, provider: str, why: str, until: float | None) -> None:
    current = pauses(db).get(provider)
    if current is None or (current.until and (until is None or until > current.until)):
        settings.put(db, _PAUSES, settings.get(db, _PAUSES, {}) | {provider: (why, until)})
        events.emit(db, "provider.paused", provider, message=why)


def unpause(db: Db, provider: str) -> bool:
    """False if it was not paused."""
    was_paused, paused = provider in pauses(db), settings.get(db, _PAUSES, {})
    if paused.pop(provider, None):
        settings.put(db, _PAUSES, paused)
        events.emit(db, "provider.resumed", provider)
    reconsider(db)
    return was_paused


def reconsider(db: Db) -> None:
    """Offer again each step whose limit has been lifted or changed."""
    for step in runs.parked(db, Parked.LIMIT):
        step.parked = Parked.NO
        pool = POOLS.find(db, demand.step_pool(db, step))
        limit = pool and in_force(db, RUNS.get(db, step.run), pool)
        if not limit or limit.why != step.reason:
            demand.unpark(db, step)
