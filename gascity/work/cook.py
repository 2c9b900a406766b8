"""Makes a run from a formula."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gascity.city.model import City
from gascity.errors import GasCityError
from gascity.formula.binding import bind, needs_target, resolve_variables
from gascity.formula.compiler import compile_formula
from gascity.formula.keys import CONTINUATION_GROUP
from gascity.formula.library import Layers, snapshot
from gascity.formula.recipe import Recipe, Step
from gascity.store import beads, keys
from gascity.store.database import Db
from gascity.store.runs import Run, Snapshot
from gascity.work import demand, materialize

V1_GROUP = "main"


@dataclass(frozen=True)
class Dish:
    """A formula that is compiled, bound and checked. Nothing of it is stored yet."""

    recipe: Recipe
    values: dict[str, str]
    formulas: dict[str, Any] = field(default_factory=dict)
    tolerant: bool = False


@dataclass(frozen=True)
class Cooked:
    run: Run
    ids: dict[str, str]
    """Bead ids by step id, the root's included."""


def prepare(city: City, rig: str, name: str, given: Mapping[str, str]) -> Dish:
    library = Layers(city.rigs[rig].formula_layers)
    given = {**city.rigs[rig].formula_vars, **given}
    recipe = compile_formula(library, name, given)
    if needs_target(recipe):
        raise GasCityError(f'{recipe.source}: formula "{name}" requires a target convoy')
    values = resolve_variables(recipe, given)
    tolerant = name in city.continue_on_fail
    return Dish(bind(recipe, values), values, snapshot(library, recipe), tolerant)


def cook(db: Db, dish: Dish, run: Run) -> Cooked:
    """Store `dish` as `run`, which says where and how it is to be worked."""
    recipe = dish.recipe
    run.formula, run.graph, run.tolerant = recipe.name, recipe.graph, dish.tolerant
    root = materialize.bead_for(recipe.root, run.id, run.rig)
    root.metadata |= {keys.VARIABLE_PREFIX + name: value for name, value in dish.values.items()}
    if run.target:
        root.metadata[keys.ROUTED_TO] = run.target
    frozen = Snapshot(run=run.id, variables=dish.values, formulas=dish.formulas)
    ids = {recipe.root.id: run.id}
    if recipe.root_only:
        root.description = "\n\n".join(filter(None, [root.description, checklist(recipe)]))
        beads.insert(db, root)
        demand.enrol(db, root, run, frozen)
        return Cooked(run, ids)
    beads.insert(db, root)
    demand.begin(db, run, frozen)
    steps = [*recipe.steps, *recipe.hidden]
    if not recipe.graph:
        steps = [_grouped(step) for step in steps]
    return Cooked(run, ids | materialize.add_steps(db, run, steps))


def checklist(recipe: Recipe) -> str:
    """The steps of a formula whose run is one bead."""
    if not recipe.steps:
        return ""
    parts = [f"**Formula Checklist** ({len(recipe.steps)} steps from {recipe.name}):"]
    for number, step in enumerate(recipe.steps, 1):
        parts.append(f"### Step {number}: {step.title}\n{step.description.strip()}".rstrip())
    return "\n\n".join(parts)


def _grouped(step: Step) -> Step:
    """A v1 formula was written for one agent in one conversation."""
    return replace(step, metadata={CONTINUATION_GROUP: V1_GROUP, **step.metadata})
