"""Makes a run from a formula."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from gascity.city.model import City
from gascity.errors import GasCityError
from gascity.formula.binding import bind, needs_target, resolve_variables, used_variables
from gascity.formula.compiler import compile_formula
from gascity.formula.keys import CONTINUATION_GROUP, KIND
from gascity.formula.library import Layers, Library, snapshot
from gascity.formula.recipe import Drain, Fanout, Recipe, Step
from gascity.formula.variables import CONVOY_ID, ISSUE, RESERVED
from gascity.store import beads, keys
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import Run, Snapshot
from gascity.work import checklist, demand, materialize

V1_GROUP = "main"
LONGEST_SUMMARY = 90
VAPOR = "vapor"

_wisps = ContextVar("wisps", default=False)


@dataclass(frozen=True)
class Dish:
    """A formula that is compiled, bound and checked. Nothing of it is stored yet."""

    recipe: Recipe
    values: dict[str, str]
    formulas: dict[str, Any] = field(default_factory=dict)
    tolerant: bool = False
    convoy: str = ""
    """Its input convoy."""
    uses: frozenset[str] = frozenset()
    """The variables that it declares or mentions."""
    summary: str = ""

    def titled(self, title: str) -> "Dish":
        root = replace(self.recipe.root, title=title.strip() or self.recipe.root.title)
        return replace(self, recipe=replace(self.recipe, root=root))

    def as_wisp(self, *, root_only: bool = False) -> "Dish":
        """Ephemeral, and one bead unless its formula has `pour = true`."""
        recipe = self.recipe
        root_only = root_only or recipe.root_only or not recipe.pour
        for step in recipe.steps if root_only else ():
            if isinstance(step.control, Drain | Fanout):
                raise GasCityError(
                    f'{recipe.source}: step "{step.name}" fans out, which a checklist cannot; '
                    "give the formula `pour = true`, or run it with `gc sling`"
                )
        return replace(self, recipe=replace(recipe, phase=VAPOR, root_only=root_only))


@dataclass(frozen=True)
class Cooked:
    run: Run
    ids: dict[str, str]
    """Bead ids by step id, the root's included."""


@contextmanager
def making_wisps() -> Iterator[None]:
    """Whatever formula a sling in this block comes to use, its run is a wisp."""
    token = _wisps.set(True)
    try:
        yield
    finally:
        _wisps.reset(token)


def prepare(
    city: City,
    rig: str,
    name: str,
    given: Mapping[str, str],
    injected: Mapping[str, str] = {},
    offered: Mapping[str, str] = {},
    library: Library | None = None,
) -> Dish:
    """`offered` are values below the rig's own, for a formula that has a use for them."""
    scope = city.rigs[rig]
    library = library or Layers(scope.formula_layers)
    ambient = {key: value for key, value in scope.formula_vars.items() if key not in RESERVED}
    below = {key: value for key, value in (dict(offered) | ambient).items() if key not in given}
    dish = dish_from(library, name, given, below | dict(injected), name in city.continue_on_fail)
    if not dish.formulas.get("formulas"):  # Or else one that it fans out to may have a use.
        unused = offered.keys() - {*ambient, *given, *injected, *dish.uses}
        dish = replace(dish, values={k: v for k, v in dish.values.items() if k not in unused})
    return dish.as_wisp() if _wisps.get() else dish


def dish_from(
    library: Library,
    name: str,
    given: Mapping[str, str],
    injected: Mapping[str, str] = {},
    tolerant: bool = False,
) -> Dish:
    """`given` is what a user typed, and is checked for slips. `injected` is not, and wins.

    A drain's item is given nothing, and has its parent's variables injected along with its own
    `convoy_id` and `issue`.
    """
    recipe = compile_formula(library, name, {**given, **injected})
    uses = frozenset((*recipe.variables, *used_variables(recipe)))
    convoy = injected.get(CONVOY_ID, "")
    if needs_target(recipe) and not convoy:
        raise GasCityError(
            f'{recipe.source}: formula "{name}" requires a target convoy; '
            f"run it on a bead or a convoy with `gc sling AGENT BEAD --on {name}`"
        )
    if recipe.graph and convoy and ISSUE not in injected and ISSUE in used_variables(recipe):
        raise GasCityError(
            f'{recipe.source}: formula "{name}" uses {{{{{ISSUE}}}}}, which needs a convoy of one '
            f"bead, and {convoy} is not; sling its members one by one"
        )
    values = resolve_variables(recipe, given, injected)
    formulas, bound = snapshot(library, recipe), bind(recipe, values)
    return Dish(bound, values, formulas, tolerant, convoy, uses, _summary(recipe))


def _summary(recipe: Recipe) -> str:
    titled = recipe.root.title != recipe.name
    title = recipe.root.title if titled else recipe.description.strip().partition("\n")[0]
    return f"{recipe.name}: {title}"[:LONGEST_SUMMARY] if title else recipe.name


def cook(db: Db, dish: Dish, run: Run) -> Cooked:
    """Store `dish` as `run`, which says where and how it is to be worked."""
    recipe = dish.recipe
    run.formula, run.graph, run.tolerant = recipe.name, recipe.graph, dish.tolerant
    run.summary = dish.summary
    root = _root_bead(dish, run.id, run.rig)
    if run.target:
        root.metadata[keys.ROUTED_TO] = run.target
    frozen = Snapshot(run=run.id, variables=dish.values, formulas=dish.formulas)
    ids = {recipe.root.id: run.id}
    if recipe.root_only:
        beads.insert(db, root)
        demand.enrol(db, root, run, frozen)
        return Cooked(run, ids)
    beads.insert(db, root)
    demand.begin(db, run, frozen)
    steps = [*recipe.steps, *recipe.hidden]
    if not recipe.graph:
        steps = [_grouped(step) for step in steps]
    return Cooked(run, ids | materialize.add_steps(db, run, steps))


def wisp_bead(dish: Dish, bead_id: str, rig: str) -> Bead:
    """A root-only wisp that has no run until someone is given it. Packs look for it by its type."""
    root = _root_bead(dish, bead_id, rig)
    root.type, root.metadata[KIND] = "molecule", demand.WISP
    return root


def _root_bead(dish: Dish, bead_id: str, rig: str) -> Bead:
    recipe = dish.recipe
    root = materialize.bead_for(recipe.root, bead_id, rig)
    root.ephemeral = recipe.phase == VAPOR
    root.metadata |= {keys.VARIABLE_PREFIX + name: value for name, value in dish.values.items()}
    if dish.convoy:
        root.metadata[keys.INPUT_CONVOY] = dish.convoy
    if recipe.root_only:
        parts = (root.description.strip(), checklist.of_recipe(recipe))
        root.description = "\n\n".join(filter(None, parts))
    return root


def _grouped(step: Step) -> Step:
    """A v1 formula was written for one agent in one conversation."""
    return replace(step, metadata={CONTINUATION_GROUP: V1_GROUP, **step.metadata})
