"""A city that has been in use for a month, made in the store alone by the product's own rules."""

import json
from dataclasses import dataclass
from random import Random

from benchmarks.scratch import add_rigs, chain, sling_many
from gascity.city.load import load_city
from gascity.city.orders.catalog import load_catalog
from gascity.engine.node import Kind, State, child_of
from gascity.store import beads, comments, convoys, dependencies, keys, orders, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, StepRow
from gascity.store.sessions import SESSIONS, Mode, Session, record_claim
from gascity.store.spending import SPENDING, Spend
from gascity.work import edit, items, mail
from gascity.work.orders import firing
from gascity.work.publish import publish
from tests.formulas import step, steps, survey
from tests.harness import City
from tests.staged import advance, stage, work

SCALES = {"small": 1, "large": 200}
MONTH = 30 * 86400
WORDS = "The login page loses its state when the token is refreshed. " * 5
CHANGE = steps(
    step("plan"), step("code", "", "plan", retry={"max_attempts": 3}), step("test", "", "plan")
)
GATED = steps(step("ship", gate={"type": "human"}))


@dataclass(frozen=True)
class Landmarks:
    """The ids of the largest things of their kinds."""

    epic: str
    convoy: str
    thread: str
    ended: str
    run: str
    step: str
    last: str
    """The first step of `run`, which has ended, and the one that waits for all the others."""
    session: str
    fanout: str
    spread: str
    """The step of `fanout` that fans out."""
    drain: str


def age(city: City, scale: int) -> Landmarks:
    """Each unit of `scale` adds about 900 beads, 15 runs, 100 messages and 250 firings."""
    add_rigs(city)
    for n in range(10):
        city.write(f"orders/o{n}.toml", '[order]\nexec = "true"\ntrigger = "manual"\n')
    with city.store.write(durable=False) as db:
        publish(db, load_city(city.layout))
        tasks = _tasks(db, 500 * scale)
        thread = _mail(db, 100 * scale)
        _wisps(db, 50 * scale)
        _firings(city, db, 250 * scale)
        members = [Bead(id=f"mc-m{n:07}", rig="", title=f"Port part {n}") for n in range(5 * scale)]
        beads.insert(db, *members)
        convoy = Bead(id="mc-porting", rig="", title="Port", type=convoys.TYPE)
        convoys.insert(db, convoy, [member.id for member in members])
    ended = sling_many(city, city.formula(CHANGE), 10 * scale, "worker")
    _work_off(city, ended)
    for root in sling_many(city, city.formula(GATED), scale, "worker"):
        advance(city, root)
    run = stage(city, chain(5 * scale))
    session = work(city, run, "s0", said="a line of output\n" * 500 * scale, cost=0.01)
    fanout = stage(city, steps(survey(city, [], "")))
    _work_off(city, [fanout], output={"items": list(range(10 * scale))})
    chained = [row.id for row in city.steps(run).values() if row.kind is Kind.WORK]
    return Landmarks(
        epic=tasks[0].id,
        convoy=convoy.id,
        thread=thread,
        ended=ended[0],
        run=run,
        step=chained[0],
        last=chained[-1],
        session=session.directory.name,
        fanout=fanout,
        spread=city.steps(fanout)["survey-fanout"].id,
        drain=_drain(city, convoy.id, len(members)),
    )


def _tasks(db: Db, count: int) -> list[Bead]:
    """Under epics, most of them closed, with labels, blockers, comments and convoys."""
    dice, tasks, edges = Random(0), [], []
    for n in range(count):
        rig, then = f"rig{n // 100 % 10}" if n // 100 % 3 == 2 else "", db.now - MONTH
        task = Bead(id=f"{rig or 'mc'}-t{n:07}", rig=rig, title=f"Task {n}", description=WORDS)
        task.created_at = task.updated_at = then + MONTH * n / count
        task.priority, task.metadata = dice.randrange(5), {"team": f"t{dice.randrange(50)}"}
        task.labels = [f"area{dice.randrange(40)}" for _ in range(dice.randrange(4))]
        if n % 100 == 0:
            task.type = "epic"
        else:
            parent = tasks[0 if n % 50 == 1 and not rig else n - n % 100]
            edges.append((task.id, parent.id, dependencies.PARENT_CHILD))
            if n % 100 > 1 and dice.random() < 0.4:
                edges.append((task.id, tasks[-1].id, dependencies.BLOCKS))
            if dice.random() < 0.9:
                task.status, task.closed_at = beads.CLOSED, task.created_at + 60
        tasks.append(task)
    beads.insert(db, *tasks)
    dependencies.insert(db, edges)
    for task in dice.choices(tasks, k=count // 5) + tasks[:1] * (count // 500):
        comments.add(db, task.id, WORDS)
    for n in range(0, count, 25):
        members = tasks[n + 1 : n + 6]
        convoy = Bead(id=f"mc-c{n:07}", rig=members[0].rig, title=f"Batch {n}", type=convoys.TYPE)
        if all(member.closed_at for member in members):
            convoy.status, convoy.closed_at = beads.CLOSED, db.now
        convoys.insert(db, convoy, [member.id for member in members])
    return tasks


def _mail(db: Db, count: int) -> str:
    """Most is archived or read. Returns a message of the longest thread."""
    first = mail.send(db, "mc", "human", "worker", "Plans", WORDS)
    for n in range(count):
        to, answers = ("worker", "human", "true")[n % 3], None if n % 100 else first
        message = mail.send(db, "mc", "worker", to, f"News {n}", WORDS, answers)
        if n % 20 > 3:
            mail.put_away(db, message.id, "archived")
        elif n % 20:
            mail.mark(db, message.id, "mail.read", read=True)
    return first.id


def _wisps(db: Db, count: int) -> None:
    for n in range(count):
        wisp = Bead(id=f"mc-w{n:07}", rig="", title="Patrol", type="molecule", ephemeral=True)
        wisp.description, wisp.metadata = WORDS, {"gc.kind": "wisp"}
        beads.insert(db, wisp)
        if n % 50:
            edit.close(db, wisp)


def _firings(city: City, db: Db, count: int) -> None:
    listed = load_catalog(load_city(city.layout)).listed()
    orders.ORDERS.insert(db, *(orders.Standing(key=order.key) for order in listed))
    for n in range(count):
        fired = firing.fire(db, listed[n % len(listed)], "cooldown")
        firing.end(db, fired.id, orders.State.COMPLETED if n % 97 else orders.State.FAILED)


def _drain(city: City, convoy: str, count: int) -> str:
    """Half of its items have passed."""
    drain = {"formula": city.formula(chain(1)), "context": "separate", "max_units": count}
    formula = city.formula(steps(step("all", drain=drain)))
    root = city.json("sling", "worker", convoy, "--on", formula)["workflow_id"]
    advance(city, root)
    children = [child_of(row.id) for row in city.steps(root).values() if row.kind is Kind.ITEM]
    for child in children[::2]:
        items.start(city.store, child)
    _work_off(city, children[::2])
    advance(city, root)
    return root


def _work_off(city: City, roots: list[str], output: object = None) -> None:
    """Take runs to their ends, each step in a session of its own that cost something."""
    while roots:
        for root in roots:
            advance(city, root)
        with city.store.write(durable=False) as db:
            for root in roots:
                if (run := RUNS.get(db, root)).outcome:
                    RUNS.update(db, run, tidy=True)
            rows = (row for root in roots for row in runs.steps_of(db, root))
            due = [row for row in rows if row.kind is Kind.WORK and row.state is State.RELEASED]
            for row in due:
                _pass(db, row, output)
        roots, output = list(dict.fromkeys(row.run for row in due)), None


def _pass(db: Db, row: StepRow, output: object) -> None:
    (name,) = beads.new_ids(db, "mc")
    whose = {"pool": "worker", "run": row.run, "step": row.id}
    times = {"started_at": db.now, "ended_at": db.now}
    SESSIONS.insert(db, Session(id=name, name=f"worker-{name}", mode=Mode.EXEC, **whose, **times))
    beads.insert(db, own := Bead(id=name, rig="", title=name, type="session", ephemeral=True))
    edit.close(db, own)
    record_claim(db, name, row.id, row.run)
    used = {"input": 1200, "cached": 0, "output": 34, "cost": 0.01, "at": db.now}
    SPENDING.insert(db, Spend(session=name, conversation="", top_run=row.run, **whose, **used))
    bead = beads.get(db, row.id)
    bead.metadata |= {keys.OUTCOME: "pass", keys.OUTPUT_JSON: json.dumps(output)}
    edit.close(db, bead)
