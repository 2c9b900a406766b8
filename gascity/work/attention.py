"""What is waiting for the user."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gascity.store import hosts, messages, orders, runs, settings
from gascity.store.database import Db
from gascity.store.hosts import Presence
from gascity.store.orders import State
from gascity.store.runs import RUNS, STEPS, Parked
from gascity.work import limits, mail, roll
from gascity.work.gates.human import WAITING

EVENT = "city.attention"
RECENT = 24 * 3600


@dataclass(frozen=True)
class Concern:
    kind: str
    subject: str
    message: str
    since: float | None = None
    """Tells it from the same thing happening again."""


def _gates(db: Db) -> Iterator[Concern]:
    asking = (
        "WHERE state = 'released' AND pool = '' AND kind = 'gate' AND result = '' AND reason = ?"
    )
    for gate in STEPS.select(db, asking + " ORDER BY released_at", WAITING):
        advice = f"`gc gate approve {gate.id}` or `gc gate reject {gate.id}`"
        message = f"run {gate.run} waits at {gate.label}: {advice}"
        yield Concern("gate", gate.id, message, gate.released_at)


def _paused_providers(db: Db) -> Iterator[Concern]:
    for provider, pause in limits.pauses(db).items():
        yield Concern("rate_limit" if pause.until else "login", provider, pause.why)


def _limits(db: Db) -> Iterator[Concern]:
    told = {pause.why for pause in limits.pauses(db).values()}
    if daily := limits.daily_budget_spent(db):
        told.add(daily.why)
        yield Concern("budget", "city", daily.why)
    for step in runs.parked(db, Parked.LIMIT):
        if step.reason not in told:
            told.add(step.reason)
            yield Concern("limit", step.run, step.reason)


def _hosts(db: Db) -> Iterator[Concern]:
    every = hosts.every(db)
    for host in every:
        # The orchestrator's host being stopped is the city being stopped.
        absent = host.state is Presence.LOST or (host.is_worker and host.state is not Presence.UP)
        if absent and (stuck := hosts.open_runs_on(db, host.name)):
            message = f"host {host.name} is {host.state}, with the worktrees of {', '.join(stuck)}"
            yield Concern("host", host.name, f"{message}; bring it back, or cancel those runs")
    served = {pool for host in every if host.state is Presence.UP for pool in host.pools}
    for pool in settings.get(db, hosts.WORKER_POOLS, []):
        if pool not in served:
            advice = f"run `gc worker --pool {pool}` on another host"
            yield Concern("worker", pool, f"no worker serves {pool}; {advice}")


def _held_steps(db: Db) -> Iterator[Concern]:
    for step in runs.parked(db, Parked.HELD):
        advice = f"close {step.id}, or offer it again with `gc run resume {step.run}`"
        yield Concern("held", step.id, f"run {step.run} is on hold: {step.reason}; {advice}")


def _sessions(db: Db) -> Iterator[Concern]:
    return (Concern("session", name, why) for name, why in roll.troubles(db))


def _mail(db: Db) -> Iterator[Concern]:
    for message in messages.addressed_to(db, [mail.HUMAN], limit=1000):
        said = (
            f"mail from {message.created_by}: {message.title[:200]} (`gc mail read {message.id}`)"
        )
        yield Concern("mail", message.id, said)


def _merge_requests(db: Db) -> Iterator[Concern]:
    waiting = "status = 'open' AND type = 'merge-request'"
    for rig, count in db.rows(f"SELECT rig, count(*) FROM beads WHERE {waiting} GROUP BY rig"):
        advice = "`gt mq list` shows them, and `gt mq merge` merges them"
        yield Concern("merge_queue", rig, f"{count} merge request(s) wait in {rig}: {advice}")


def _failed_runs(db: Db) -> Iterator[Concern]:
    recent = (
        "WHERE ended_at > ? AND outcome = 'fail' AND parent = '' ORDER BY ended_at DESC LIMIT 1000"
    )
    for run in RUNS.select(db, recent, db.now - RECENT):
        yield Concern("failed_run", run.id, f"run {run.id} failed: {run.reason}", run.ended_at)


def _orders(db: Db) -> Iterator[Concern]:
    for standing in orders.troubled(db):
        why = f"cannot fire: {standing.trouble}" if standing.trouble else ""
        why = why or f"is overdue: {standing.overdue}"
        yield Concern("order", standing.key, f"order {standing.key} {why}")
    for key in orders.standings(db):
        loop = orders.latest_in(db, key, State.LOOP)
        if loop and (loop.ended_at or 0) > db.now - RECENT:
            yield Concern("order_loop", key, loop.reason)
        last = orders.latest_in(db, key, State.COMPLETED, State.FAILED)
        # A run that failed is reported as a run.
        failed = (
            last and last.state is State.FAILED and not last.run and last.stop != orders.STOPPED
        )
        if last and failed and (last.ended_at or 0) > db.now - RECENT:
            yield Concern("failed_order", key, f"order {key} failed: {last.reason}")


SOURCES: list[Callable[[Db], Iterator[Concern]]] = [
    _gates,
    _paused_providers,
    _limits,
    _hosts,
    _held_steps,
    _sessions,
    _mail,
    _merge_requests,
    _failed_runs,
    _orders,
]


def concerns(db: Db, most: int = 10) -> list[Concern]:
    """At most so many of each sort, and then a word on how many more there are."""
    found: list[Concern] = []
    for source in SOURCES:
        sort = source(db)
        found += islice(sort, most)
        if more := sum(1 for _ in sort):
            found.append(Concern(found[-1].kind, "", f"and {more} more like the last"))
    return found


def broken_config(problem: str) -> Concern:
    return Concern("config", "", f"the configuration is broken: {problem}")


def broken_since(db: Db, seq: int) -> list[Concern]:
    said = "SELECT message FROM events WHERE type = 'city.config_broken' AND seq > ? ORDER BY seq"
    return [broken_config(problem) for problem in db.column(said, seq)]


def of_files(faults: Iterable[tuple[Path, str]]) -> list[Concern]:
    return [Concern("order", str(file), f"{file}: {message}") for file, message in faults]
