"""Creates work and routes it in one motion."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from gascity.city.model import Agent, City
from gascity.city.prompts import SessionContext, render_prompt
from gascity.errors import GasCityError
from gascity.formula.recipe import Drain
from gascity.store import beads, convoys, events, inputs, keys, runs
from gascity.store.beads import Bead
from gascity.store.database import Db, StoreError
from gascity.store.pools import POOLS
from gascity.store.runs import RUNS, STEPS, Parked, Run
from gascity.work import cook, demand, edit, launchers, limits, targets
from gascity.work.mail import NUDGE_REQUESTED
from gascity.work.publish import publish
from gascity.work.targets import Method

LONGEST_TITLE = 200


@dataclass(frozen=True, kw_only=True)
class Terms:
    formula: bool = False
    """The work is a formula's name."""
    text: bool = False
    """The work is a title, and a description below it, whatever it looks like."""
    on: str = ""
    no_formula: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)
    title: str = ""
    in_place: bool = False
    budget: float | None = None
    force: bool = False
    nudge: bool = False
    no_convoy: bool = False
    owned: bool = False


@dataclass
class Slung:
    bead: str
    target: str
    method: str = "bead"
    run: str = ""
    formula: str = ""
    graph: bool = True
    created: str = ""
    """The title of the bead, if it was made from text."""
    convoy: str = ""
    """The auto-convoy, if one was made."""
    already: bool = False
    replaced: list[str] = field(default_factory=list)
    """The runs that were cancelled to make way."""
    members: "list[Slung] | None" = None
    """For a convoy whose members were slung one by one."""
    skipped: str = ""
    """For a member that is not open, its status."""
    failure: str = ""

    @property
    def routed(self) -> bool:
        if self.members is not None:
            return any(member.routed for member in self.members)
        return not (self.already or self.skipped or self.failure)

    @property
    def runs(self) -> list[str]:
        return list(dict.fromkeys(each.run for each in self.members or [self] if each.run))


class _RehearsedError(GasCityError):
    """Undoes a dry run."""


def sling(db: Db, city: City, agent: Agent, work: str, terms: Terms) -> Slung:
    """`work` is a formula's name, a bead's or a convoy's id, or the text of a new bead."""
    if terms.formula:
        offered = targets.routing_variables(city, agent)
        dish = cook.prepare(city, agent.rig, work, terms.variables, offered=offered)
        slung = sling_formula(db, city, agent, dish, terms)
    else:
        slung = sling_work(db, city, agent, work, terms)
    if terms.nudge:
        events.emit(db, NUDGE_REQUESTED, agent.name)
    return slung


def rehearse(db: Db, city: City, agent: Agent, work: str, terms: Terms) -> Slung:
    """What `sling` would do or refuse. The ids that it would make mean nothing."""
    with suppress(_RehearsedError), db.savepoint():
        slung = sling(db, city, agent, work, terms)
        raise _RehearsedError
    return slung


def sling_formula(db: Db, city: City, agent: Agent, dish: cook.Dish, terms: Terms) -> Slung:
    _admit(db, city, agent, terms)
    run = cook.cook(db, dish.titled(terms.title), _new_run(db, city, agent, terms)).run
    return Slung(run.id, agent.name, "formula", run.id, run.formula, run.graph)


def sling_work(db: Db, city: City, agent: Agent, work: str, terms: Terms) -> Slung:
    _admit(db, city, agent, terms)
    bead, created = None if terms.text else find_work(db, city, work), ""
    formula = terms.on or ("" if terms.no_formula else agent.default_sling_formula)
    if bead and not terms.on and targets.is_part_of_a_run(db, bead):
        formula = ""
    if not formula and (terms.variables or terms.title):
        flag = "--var" if terms.variables else "--title"
        raise GasCityError(f"{flag} needs a formula; add --formula or --on")
    if bead is None:
        bead = _from_text(_new_id(db, city, agent), agent.rig, work, headed=terms.text)
        edit.create(db, bead)
        created = bead.title
    if bead.type == convoys.TYPE and not _takes_convoy(city, agent, formula, terms):
        return _members(db, city, agent, bead, formula, terms)
    slung = _one(db, city, agent, bead, formula, terms)
    slung.created = created
    if slung.routed and not (formula or terms.no_convoy or convoys.tracking(db, bead.id)):
        slung.convoy = _new_id(db, city, agent)
        convoy = Bead(id=slung.convoy, rig=bead.rig, title=f"sling-{bead.id}", type=convoys.TYPE)
        convoy.labels = [convoys.OWNED] * terms.owned
        convoys.insert(db, convoy, [bead.id])
    return slung


def find_work(db: Db, city: City, work: str) -> Bead | None:
    """None if it is text. What looks like an id must be one: a typo is no task to pay for."""
    prefixes = "|".join(re.escape(rig.prefix) for rig in city.rigs.values())
    id_like = rf"({prefixes})-[a-z0-9.]+|[a-z]{{1,4}}-(?=.*\d)[a-z0-9]{{3,8}}"
    return beads.get(db, work) if re.fullmatch(id_like, work) else beads.find(db, work)


def _admit(db: Db, city: City, agent: Agent, terms: Terms) -> None:
    launchers.mode_of(agent)
    render_prompt(city, agent, SessionContext())
    publish(db, city)
    pool = POOLS.get(db, agent.name)
    if terms.budget is not None and pool.unpriced:
        raise GasCityError(limits.unpriced(pool))


def _new_id(db: Db, city: City, agent: Agent) -> str:
    return beads.new_ids(db, city.rigs[agent.rig].prefix)[0]


def _new_run(db: Db, city: City, agent: Agent, terms: Terms) -> Run:
    root = _new_id(db, city, agent)
    return Run(
        id=root, rig=agent.rig, target=agent.name, in_place=terms.in_place, budget=terms.budget
    )


def _from_text(bead_id: str, rig: str, text: str, *, headed: bool) -> Bead:
    text = text.strip()
    if not text:
        raise GasCityError(
            "nothing to sling: give a bead id, a formula with --formula, or some text"
        )
    title = text.splitlines()[0][:LONGEST_TITLE]
    if title == text or (headed and title == text.splitlines()[0]):
        text = text.removeprefix(title).lstrip("\r\n")
    return Bead(id=bead_id, rig=rig, title=title, description=text)


def _takes_convoy(city: City, agent: Agent, formula: str, terms: Terms) -> bool:
    """An agent's default formula is written for one bead, unless it drains."""
    if not formula:
        return False
    recipe = targets.outline(city, agent.rig, formula)
    drains = any(isinstance(step.control, Drain) for step in recipe.steps)
    return recipe.graph and bool(terms.on or drains)


def _members(db: Db, city: City, agent: Agent, convoy: Bead, formula: str, terms: Terms) -> Slung:
    members = convoys.members(db, convoy.id)
    if not any(member.status != beads.CLOSED for member in members):
        raise GasCityError(f"convoy {convoy.id} has no open members")
    results = []
    for member in members:
        slung = Slung(member.id, agent.name)
        try:
            with db.savepoint():
                if member.status == beads.OPEN:
                    own = targets.is_part_of_a_run(db, member) and not terms.on
                    slung = _one(db, city, agent, member, "" if own else formula, terms)
                else:
                    slung.skipped = member.status
        except StoreError:
            raise
        except GasCityError as error:
            slung.failure = str(error)
        results.append(slung)
    # What is wrong with them all is wrong with the command.
    failures = {slung.failure for slung in results if not slung.skipped}
    if len(failures) == 1 and "" not in failures:
        raise GasCityError(failures.pop())
    method = "batch-on" if terms.on else "batch-default-on" if formula else "batch"
    return Slung(convoy.id, agent.name, method, formula=formula, members=results)


def _one(db: Db, city: City, agent: Agent, bead: Bead, formula: str, terms: Terms) -> Slung:
    targets.require_scope(bead, agent)
    if bead.status == beads.CLOSED:
        raise GasCityError(f"{bead.id} is closed; reopen it first")
    if not (terms.on or terms.force):
        own = RUNS.find(db, bead.id) if formula else None
        for run in (*inputs.drivers(db, bead.id), *([own] if own and not own.outcome else [])):
            if run.target == agent.name:
                if terms.budget is not None:
                    limits.set_budget(db, run, terms.budget)
                return Slung(bead.id, agent.name, run=run.id, already=True)
    if formula:
        run, method = (
            _new_run(db, city, agent, terms),
            Method(formula, terms.variables, terms.title),
        )
        replaced = targets.drive(db, city, agent, bead, method, run, force=terms.force)
        how = "on-formula" if terms.on else "default-on-formula"
        return Slung(bead.id, agent.name, how, run.id, run.formula, run.graph, replaced=replaced)
    replaced = targets.displace(db, [bead], force=terms.force, graft=False)
    already = _route(db, bead, agent, terms)
    step = STEPS.find(db, bead.id)
    run_id = step.run if step else bead.id
    return Slung(bead.id, agent.name, run=run_id, already=already, replaced=replaced)


def _route(db: Db, bead: Bead, agent: Agent, terms: Terms) -> bool:
    """True if it was on its way to that agent already."""
    step, run = STEPS.find(db, bead.id), RUNS.find(db, bead.id)
    if not demand.is_work(bead) and run is None:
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
