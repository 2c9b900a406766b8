"""Runs of a formula on a bead or a convoy, of which each bead has one at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gascity.city.model import Agent, City
from gascity.engine.node import Halt, Kind, Outcome, State
from gascity.errors import GasCityError
from gascity.formula.compiler import rehearse
from gascity.formula.library import Layers
from gascity.formula.loading import Loader
from gascity.formula.recipe import Recipe
from gascity.formula.variables import CONVOY_ID, ISSUE
from gascity.git import checkout
from gascity.store import beads, convoys, dependencies, events, inputs, keys, runs, sessions
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.dependencies import BLOCKS, Edge
from gascity.store.runs import RUNS, STEPS, Parked, Run
from gascity.store.sessions import SESSIONS, Stop
from gascity.work import cook, demand, edit, halt, links
from gascity.work.convoy import FIELDS


@dataclass(frozen=True)
class Method:
    """A formula, and what the user said about it."""

    name: str
    given: Mapping[str, str] = field(default_factory=dict)
    title: str = ""


def outline(city: City, rig: str, name: str) -> Recipe:
    """What can be known of a formula before its target is."""
    return rehearse(Loader(Layers(city.rigs[rig].formula_layers)), name)


def routing_variables(city: City, agent: Agent, wanted_branch: str = "") -> dict[str, str]:
    """What a sling tells a formula about where it is going."""
    return rig_variables(city, agent.rig, wanted_branch) | binding_variables(agent)


def rig_variables(city: City, name: str, wanted_branch: str = "") -> dict[str, str]:
    rig = city.rigs[name]
    branch = wanted_branch or rig.default_branch
    if not branch and rig.name and (source := checkout.around(rig.path)):
        remote = source.attempt("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")[1]
        branch = remote.removeprefix("refs/remotes/origin/") or source.branch()
    branches = dict.fromkeys(("base_branch", "target_branch") if branch else (), branch)
    return branches | {"rig_name": rig.name}


def binding_variables(agent: Agent) -> dict[str, str]:
    return {"binding_name": agent.binding, "binding_prefix": agent.binding and agent.binding + "."}


def variables_of(root: Bead) -> dict[str, str]:
    """The values that a molecule was made with."""
    return {
        key.removeprefix(keys.VARIABLE_PREFIX): str(value)
        for key, value in root.metadata.items()
        if key.startswith(keys.VARIABLE_PREFIX)
    }


def drive(
    db: Db, city: City, agent: Agent, bead: Bead, method: Method, run: Run, *, force: bool
) -> list[str]:
    """Start `run` as all that works the bead or convoy. Returns the runs cancelled for it."""
    work = _work_in(db, bead)
    for each in (bead, *work):
        require_scope(each, agent)
    replaced = displace(db, [bead, *work], force=force)
    for each in work:
        _retire(db, each, agent, run, force)
    tracked = (each.text(FIELDS["target"]) for each in (bead, *convoys.tracking(db, bead.id)))
    offered = routing_variables(city, agent, next(filter(None, tracked), ""))
    _cook_on(db, city, bead, method, run, offered)
    if bead.type != convoys.TYPE:
        bead.metadata[keys.WORKFLOW if run.graph else keys.MOLECULE] = run.id
        edit.save(db, bead)
        inherit_blockers(db, bead, run)
    return replaced


def attach(db: Db, city: City, bead: Bead, method: Method, run: Run) -> cook.Cooked:
    """Cook a formula on a bead, which keeps its route and waits for the run."""
    if bead.rig != run.rig:
        home = f"with --rig {bead.rig}" if bead.rig else "in the city"
        raise GasCityError(f"{bead.id} belongs to another scope; cook {home}")
    _refuse_closed(bead)
    work = _work_in(db, bead) if bead.type == convoys.TYPE else []
    for each in (bead, *work):
        if live := inputs.runs_over(db, each.id):
            raise GasCityError(_taken(each, live) + "; wait for it, or cancel it")
    cooked = _cook_on(db, city, bead, method, run, {})
    links.link(db, Edge(bead.id, run.id, BLOCKS))
    return cooked


def displace(db: Db, work: list[Bead], *, force: bool, graft: bool = True) -> list[str]:
    """Cancel the live runs over these beads, or refuse. `graft`: also those that they wait for."""
    doomed: dict[str, Run] = {}
    for bead in work:
        live = inputs.runs_over(db, bead.id) if graft else inputs.drivers(db, bead.id)
        if live and not force:
            raise GasCityError(_taken(bead, live) + "; use --force to cancel and replace it")
        doomed |= {run.id: run for run in live}
    for run_id in doomed:
        if not (run := RUNS.get(db, run_id)).halt:
            halt.halt_run(db, run)
    return list(doomed)


def require_scope(bead: Bead, agent: Agent) -> None:
    if bead.rig != agent.rig:
        home, away = (f'rig "{rig}"' if rig else "the city" for rig in (bead.rig, agent.rig))
        raise GasCityError(
            f"cannot route {bead.id}, of {home}, to {agent.name}, which reads {away}"
        )


def is_part_of_a_run(db: Db, bead: Bead) -> bool:
    """Whether a formula made it."""
    step = STEPS.find(db, bead.id)
    run = RUNS.find(db, step.run if step else bead.id)
    return bool(run and run.formula) or demand.is_wisp(bead)


def _taken(bead: Bead, live: list[Run]) -> str:
    return f"source bead {bead.id} already has live workflow(s): {', '.join(r.id for r in live)}"


def _refuse_closed(bead: Bead) -> None:
    if bead.status == beads.CLOSED:
        raise GasCityError(f"{bead.id} is closed; reopen it first")


def _work_in(db: Db, bead: Bead) -> list[Bead]:
    _refuse_closed(bead)
    if bead.type != convoys.TYPE:
        return [bead]
    return [member for member in convoys.members(db, bead.id) if member.status != beads.CLOSED]


def _cook_on(
    db: Db, city: City, bead: Bead, method: Method, run: Run, offered: dict[str, str]
) -> cook.Cooked:
    convoy, members = bead.id, [bead.id]
    if bead.type == convoys.TYPE:
        members = dependencies.targets(db, bead.id, dependencies.TRACKS)
    else:
        ids = beads.new_ids(db, city.rigs[run.rig].prefix, 2)
        convoy = next(each for each in ids if each != run.id)
        holder = Bead(
            id=convoy,
            rig=run.rig,
            title=f"input convoy for {bead.id}",
            type=convoys.TYPE,
            metadata={keys.SYNTHETIC: "true"},
        )
        convoys.insert(db, holder, members)
    injected = {CONVOY_ID: convoy}
    # In a v1 formula `issue` is a variable like any other.
    overridden = ISSUE in method.given and not outline(city, run.rig, method.name).graph
    if len(members) == 1 and not overridden:
        injected[ISSUE] = members[0]
    dish = cook.prepare(city, run.rig, method.name, method.given, injected, offered)
    return cook.cook(db, dish.titled(method.title), run)


def _retire(db: Db, bead: Bead, agent: Agent, successor: Run, force: bool) -> None:
    """Take away a bead's own route, and the run that it had by it."""
    if is_part_of_a_run(db, bead):
        raise GasCityError(f"{bead.id} is part of a formula's run, so no other can be run on it")
    if bead.type in beads.NOT_WORK and bead.type not in (convoys.TYPE, "merge-request"):
        raise GasCityError(f"{bead.id} is a {bead.type}, which no agent works")
    own = RUNS.find(db, bead.id)
    if own and not own.outcome:
        step = STEPS.get(db, bead.id)
        if step.holder and not force:
            raise GasCityError(f"{bead.id} is held by {bead.assignee}; use --force to take it away")
        if step.holder:
            halt.stop_session(db, SESSIONS.get(db, step.holder), Stop.CANCELED)
        runs.report(db, step, holder="", pool="", parked=Parked.NO, due=None)
        if sessions.of_step(db, bead.id):
            # Not through its workflow, which would close the bead. Its cost and its tree stay.
            why = f"run {successor.id} took its place"
            ended = {"outcome": Outcome.CANCELED, "reason": why, "ended_at": db.now}
            STEPS.update(db, step, state=State.DONE, **ended)
            RUNS.update(db, own, halt=Halt.ALL, epoch=own.epoch + 1, **ended)
            payload = {"outcome": Outcome.CANCELED}
            events.emit(db, "run.ended", own.id, message=why, payload=payload, run=own.id)
        else:
            db.run("DELETE FROM runs WHERE id = ?", own.id)
    bead.metadata.pop(keys.ROUTED_TO, None)
    bead.metadata[keys.EXECUTION_ROUTED_TO] = agent.name
    bead.assignee = ""
    if bead.status in (beads.IN_PROGRESS, beads.HOOKED):
        bead.status = beads.OPEN
    edit.save(db, bead)


def inherit_blockers(db: Db, bead: Bead, run: Run) -> None:
    """What the bead waits for, the work on it waits for too."""
    blockers = dependencies.blockers(db, bead.id, planned=False)
    steps = [s for s in runs.steps_of(db, run.id) if s.kind is Kind.WORK] if blockers else []
    for blocker in blockers:
        edge = dependencies.between(db, bead.id, blocker) or Edge(bead.id, blocker, BLOCKS)
        links.link(db, *(Edge(s.id, blocker, edge.type, any_child=edge.any_child) for s in steps))
