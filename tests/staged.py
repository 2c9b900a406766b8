"""Moves a run along in the store alone, so that views of it can be tested without Temporal."""

from gascity.city.load import load_city
from gascity.engine.node import Result
from gascity.engine.run import Run
from gascity.sessions.environment import process_of
from gascity.store import runs, sessions
from gascity.store.sessions import SESSIONS, Mode, Session
from gascity.store.spending import SPENDING, Spend
from gascity.work import cook
from gascity.work.mirror import Look, exchange, probe_due
from gascity.work.sling import Terms, sling_formula
from tests.harness import unique


def stage(city, body, title=""):
    """Sling a formula; returns its root."""
    config = load_city(city.layout)
    dish = cook.prepare(config, "", city.formula(body), {})
    with city.store.write() as db:
        root = sling_formula(db, config, config.agent("worker"), dish, Terms(title=title)).runs[0]
    advance(city, root)
    return root


def advance(city, root):
    """Do what its workflow would, until it waits."""
    engine, look = Run(), Look(root)
    while not (page := exchange(city.store, look)).outcome:
        probe_due(city.layout, city.store, look.run)
        for node in page.nodes:
            engine.observe(node)
        decisions = [] if page.more else engine.decide()
        if not decisions and not page.more:
            return
        look = Look(root, page.epoch, page.revision, decisions)


def work(city, root, label, result=Result.PASS, *, reason="", said="", cost=None, **traits):
    """Record a session that took a step, and finished it unless `result` is None."""
    step, name = city.steps(root)[label], unique("session")
    process = process_of(city.layout, name)
    process.directory.mkdir(parents=True)
    process.prompt.write_text(f"Please do {label}")
    process.stdout.write_text(said)
    with city.store.write() as db:
        times = {"started_at": db.now, "ended_at": result and db.now}
        traits = {"mode": Mode.EXEC, "round": step.rounds} | traits
        SESSIONS.insert(db, Session(id=name, name=name, pool="worker", run=root, **times, **traits))
        sessions.record_claim(db, name, step.id, root)
        if cost:
            whose = {"session": name, "pool": "worker", "conversation": "", "step": step.id}
            used = {"input": 1200, "cached": 0, "output": 34, "cost": cost, "at": db.now}
            SPENDING.insert(db, Spend(**whose, run=root, top_run=root, **used))
        holder = "" if result else name
        runs.report(db, step, result=result or Result.NONE, reason=reason, holder=holder)
    advance(city, root)
    return process
