"""Makes molecules from protos, and bonds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from gascity.city.model import City
from gascity.errors import GasCityError
from gascity.formula.variables import CONVOY_ID, ISSUE
from gascity.store import beads, dependencies, pools, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.dependencies import Edge
from gascity.store.runs import RUNS, STEPS, Run
from gascity.work import cook, demand, edit, filing, links, targets
from gascity.work.molecules import progress, protos
from gascity.work.molecules.protos import Part
from gascity.work.publish import publish

BONDS = {
    "sequential": dependencies.BLOCKS,
    "conditional": dependencies.CONDITIONAL,
    "parallel": dependencies.PARENT_CHILD,
}


class Phase(Enum):
    LIQUID = auto()  # It lasts, and its steps are beads.
    VAPOR = auto()  # A wisp: one bead, unless its formula has `pour = true`.
    ROOT_ONLY = auto()  # A wisp of one bead, whatever its formula says.


@dataclass(frozen=True)
class Order:
    """What to make."""

    proto: str
    rig: str
    phase: Phase
    given: Mapping[str, str] = field(default_factory=dict)
    inherited: Mapping[str, str] = field(default_factory=dict)
    """Values that no user typed, which are not checked for slips."""
    id: str = ""


@dataclass(frozen=True)
class Poured:
    root: str
    ids: dict[str, str]
    """Bead ids by step id, the root's included."""
    others: list[str] = field(default_factory=list)
    """The roots of a compound's later parts."""


def pour(db: Db, city: City, order: Order) -> Poured:
    """Nothing works it until it is assigned, slung or hooked."""
    publish(db, city)
    roots: list[str] = []
    ids: dict[str, str] = {}
    for part in protos.parts_of(db, order.rig, order.proto):
        root = "" if roots else order.id
        if root:
            filing.check_id(root)
            if beads.exists(db, root):
                raise GasCityError(f'there is already a bead "{root}"')
        root = root or beads.new_ids(db, city.rigs[order.rig].prefix)[0]
        dish = _dish(city, part, order)
        if dish.recipe.root_only:
            beads.insert(db, cook.wisp_bead(dish, root, order.rig))
            made = {dish.recipe.root.id: root}
        else:
            made = cook.cook(db, dish, Run(id=root, rig=order.rig)).ids
        ids |= {f"{step}@{len(roots) + 1}" if step in ids else step: b for step, b in made.items()}
        if roots:
            bond(db, roots[-1], root, part.bond)
        roots.append(root)
    return Poured(roots[0], ids, roots[1:])


def assign(db: Db, root_id: str, name: str) -> None:
    root = beads.get(db, root_id)
    root.assignee = name
    edit.save(db, root)


def bond(db: Db, first: str, second: str, how: str) -> None:
    """Have `second` follow `first`, run only if it fails, or run beside it as its child."""
    links.link(db, Edge(second, first, BONDS[how]))
    if progress.is_poured(db, second):
        targets.inherit_blockers(db, beads.get(db, second), RUNS.get(db, second))


def graft(db: Db, city: City, order: Order, onto: Bead, how: str) -> Poured:
    """Make a molecule that is bonded to a bead, and that goes to the bead's agent."""
    poured = pour(db, city, order)
    bond(db, onto.id, poured.root, how)
    if pool := _agent_of(db, onto):
        for root in (poured.root, *poured.others):
            assign(db, root, pool)
    return poured


def _agent_of(db: Db, bead: Bead) -> str:
    step = STEPS.find(db, bead.id)
    routed = pools.resolve(db, demand.addressee(bead), bead.rig)
    if routed or not (step or RUNS.find(db, bead.id)):
        return routed
    return runs.named(db, step.run if step else bead.id).target


def _dish(city: City, part: Part, order: Order) -> cook.Dish:
    # There is no sling to say what it works on, so these two are taken from the caller.
    subject = {k: v for k, v in order.given.items() if k in (CONVOY_ID, ISSUE)}
    given = {k: v for k, v in order.given.items() if k not in subject}
    dish = cook.prepare(
        city,
        order.rig,
        part.formula,
        given,
        {**order.inherited, **subject},
        targets.rig_variables(city, order.rig),
        part.library(city, order.rig),
    )
    if order.phase is Phase.LIQUID:
        recipe = replace(dish.recipe, phase="liquid", root_only=not dish.recipe.steps)
        return replace(dish, recipe=recipe)
    return dish.as_wisp(root_only=order.phase is Phase.ROOT_ONLY)
