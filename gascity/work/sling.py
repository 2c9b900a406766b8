"""Creates work and routes it in one motion."""

import re
from dataclasses import dataclass

from gascity.city.model import Agent, City
from gascity.errors import GasCityError
from gascity.store import beads, convoys, keys, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.pools import POOLS
from gascity.store.runs import RUNS, STEPS, Parked, Run
from gascity.work import cook, demand, edit, launchers, limits
from gascity.work.publish import publish

LONGEST_TITLE = 200


@dataclass(frozen=True)
class Terms:
    in_place: bool = False
    budget: float | None = None
    force: bool = False


@dataclass
class Slung:
    bead: str
    target: str
    run: str = ""
    formula: str = ""
    created: str = ""
    """The title of the bead, if it was made from text."""
    convoy: str = ""
    already: bool = False


def sling_formula(db: Db, city: City, agent: Agent, dish: cook.Dish, terms: Terms) -> Slung:
    _admit(db, city, agent, terms)
    root = beads.new_ids(db, city.rigs[agent.rig].prefix)[0]
    run = Run(
        id=root, rig=agent.rig, target=agent.name, in_place=terms.in_place, budget=terms.budget
    )
    cook.cook(db, dish, run)
    return Slung(root, agent.name, root, formula=dish.recipe.name)


def sling_work(db: Db, city: City, agent: Agent, work: str, terms: Terms) -> Slung:
    """Route the bead that `work` names, or else a new one that has it as its text."""
    _admit(db, city, agent, terms)
    prefix = city.rigs[agent.rig].prefix
    bead = find_work(db, city, work)
    slung = Slung(bead.id if bead else beads.new_ids(db, prefix)[0], agent.name)
    if bead is None:
        bead = _from_text(slung.bead, agent.rig, work)
        edit.create(db, bead)
        slung.created = bead.title
    slung.already = _route(db, bead, agent, terms)
    step = STEPS.find(db, bead.id)
    slung.run = step.run if step else bead.id
    if not slung.already and not convoys.tracking(db, bead.id):
        slung.convoy = beads.new_ids(db, prefix)[0]
        convoy = Bead(id=slung.convoy, rig=bead.rig, title=f"sling-{bead.id}", type=convoys.TYPE)
        convoys.insert(db, convoy, [bead.id])
    return slung


def find_work(db: Db, city: City, work: str) -> Bead | None:
    """None if it is text. What looks like an id must be one: a typo is no task to pay for."""
    prefixes = "|".join(re.escape(rig.prefix) for rig in city.rigs.values())
    id_like = rf"({prefixes})-[a-z0-9.]+|[a-z]{{1,4}}-(?=.*\d)[a-z0-9]{{3,8}}"
    return beads.get(db, work) if re.fullmatch(id_like, work) else beads.find(db, work)


def _admit(db: Db, city: City, agent: Agent, terms: Terms) -> None:
    launchers.mode_of(agent)
    publish(db, city)
    pool = POOLS.get(db, agent.name)
    if terms.budget is not None and pool.unpriced:
        raise GasCityError(limits.unpriced(pool))


def _from_text(bead_id: str, rig: str, text: str) -> Bead:
    text = text.strip()
    if not text:
        raise GasCityError(
            "nothing to sling: give a bead id, a formula with --formula, or some text"
        )
    title = text.splitlines()[0][:LONGEST_TITLE]
    return Bead(id=bead_id, rig=rig, title=title, description="" if title == text else text)


def _route(db: Db, bead: Bead, agent: Agent, terms: Terms) -> bool:
    """True if it was on its way to that agent already."""
    if bead.rig != agent.rig:
        home, away = (f'rig "{rig}"' if rig else "the city" for rig in (bead.rig, agent.rig))
        raise GasCityError(
            f"cannot route {bead.id}, of {home}, to {agent.name}, which reads {away}"
        )
    if bead.status == beads.CLOSED:
        raise GasCityError(f"{bead.id} is closed; reopen it first")
    step, run = STEPS.find(db, bead.id), RUNS.find(db, bead.id)
    if bead.type in beads.NOT_WORK and run is None:
        raise GasCityError(f"{bead.id} is a {bead.type}, which no agent works")
    if step and (step.kind not in edit.WORKED_BY_HAND or step.command):
        raise GasCityError(f"{bead.id} is for the orchestrator to work; sling {step.run} instead")
    already = (step.pool if step else run.target if run else "") == agent.name
    if step and step.holder and not already and not terms.force:
        raise GasCityError(f"{bead.id} is held by {bead.assignee}; use --force to take it away")
    if not already:
        bead.metadata[keys.ROUTED_TO] = agent.name
        bead.assignee, bead.status = "", beads.OPEN
        edit.save(db, bead)
    if (step := STEPS.find(db, bead.id)) and step.parked is Parked.HELD:
        demand.unpark(db, step)
    if step is None and not RUNS.find(db, bead.id):  # Blocked: its run waits with it.
        demand.enrol(db, bead, Run(id=bead.id, rig=bead.rig, target=agent.name))
    if run := RUNS.find(db, bead.id):
        RUNS.update(db, run, target=agent.name, in_place=run.in_place or terms.in_place)
    if terms.budget is not None:
        limits.set_budget(db, runs.named(db, bead.id), terms.budget)
    return already
