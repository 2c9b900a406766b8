"""Compiles a formula to a recipe: load, run the passes in order, flatten."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from gascity.formula import convoys, keys, variables
from gascity.formula.flattening import flatten
from gascity.formula.job import Job
from gascity.formula.library import Library
from gascity.formula.loading import Loader
from gascity.formula.passes.advice import apply_advice, apply_aspects
from gascity.formula.passes.branches import add_guards, wire_branches
from gascity.formula.passes.checks import unroll_checks
from gascity.formula.passes.commands import mark_commands
from gascity.formula.passes.conditions import apply_conditions
from gascity.formula.passes.contract import check_declaration, check_reserved_names
from gascity.formula.passes.drains import mark_drains
from gascity.formula.passes.expansions import expand_composed, expand_inline, instantiate
from gascity.formula.passes.fanouts import add_fanouts
from gascity.formula.passes.finalize import add_finalize
from gascity.formula.passes.graph import check_graph
from gascity.formula.passes.groups import dissolve_groups
from gascity.formula.passes.holds import add_holds
from gascity.formula.passes.loops import unroll_loops
from gascity.formula.passes.references import STANDALONE_TARGET, check_references
from gascity.formula.passes.retries import unroll_retries
from gascity.formula.passes.scopes import add_scope_checks, mark_scopes
from gascity.formula.placeholders import shield
from gascity.formula.problems import refuse
from gascity.formula.recipe import Recipe, Step
from gascity.formula.requirements import CONTRACT
from gascity.formula.schema import Draft, Formula, Steps
from gascity.formula.tree import walk

Pass = Callable[[Steps, Job], Steps]

SHAPING: tuple[Pass, ...] = (
    unroll_loops,
    wire_branches,
    add_guards,
    apply_advice,
    expand_inline,
    expand_composed,
    apply_aspects,
    check_references,
    check_reserved_names,
    apply_conditions,
    check_declaration,
)
"""Settle which authored steps there are."""

WIRING: tuple[Pass, ...] = (
    dissolve_groups,
    mark_scopes,
    mark_commands,
    mark_drains,
    unroll_retries,
    unroll_checks,
    add_fanouts,
    add_scope_checks,
    add_finalize,
    add_holds,
    check_graph,
)
"""Add the steps that the orchestrator works, and check the graph."""


def compile_formula(library: Library, name: str, given: Mapping[str, str]) -> Recipe:
    """The recipe, with `{{var}}` still in place. `given` decides conditions and ranges."""
    return _compile(Loader(library), name, given, rehearsal=False)


def rehearse(loader: Loader, name: str) -> Recipe:
    """Compile only to find mistakes, without the values that a caller will give."""
    return _compile(loader, name, {}, rehearsal=True)


def run_passes(passes: Sequence[Pass], steps: Steps, job: Job) -> Steps:
    try:
        for run in passes:
            steps = run(steps, job)
    except RecursionError:
        raise job.formula.origin.error("", "its expansions and loops nest too deeply") from None
    return steps


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Each collection walks every step made so far, which makes the cost outgrow the formula."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def _compile(loader: Loader, name: str, given: Mapping[str, str], rehearsal: bool) -> Recipe:
    formula = loader.load(name)
    declared = variables.declared(formula)
    refuse(variables.unfit(declared, given, formula.origin.file))
    job = Job(
        loader=loader,
        formula=formula,
        variables=declared,
        values=variables.defaults(declared) | {key: shield(value) for key, value in given.items()},
        graph=formula.graph,
        rehearsal=rehearsal,
    )
    drafts = run_passes(SHAPING + WIRING, _authored(formula, job), job)
    steps, hidden = flatten(drafts, f"{formula.formula}.", sort=job.graph)
    root_only = not steps or (formula.phase == "vapor" and not formula.pour)
    return Recipe(
        name=formula.formula,
        description=formula.description,
        source=formula.origin.file,
        root=_root(formula, job.graph, root_only),
        steps=steps,
        hidden=hidden,
        variables=declared,
        graph=job.graph,
        root_only=root_only,
        pour=formula.pour,
        phase=formula.phase,
        metadata=formula.metadata,
        consulted=tuple(sorted(job.consulted)),
    )


def _authored(formula: Formula, job: Job) -> Steps:
    if isinstance(formula, convoys.Convoy):
        convoys.render(formula, job.values)
    if formula.type != "expansion" or formula.steps:
        job.budget.add_steps(sum(1 for _ in walk(formula.steps)), formula.origin.at("steps"))
        return formula.steps
    job.alone = True
    target = Draft(id=STANDALONE_TARGET, title=formula.formula, description=formula.description)
    target.origin, target.name = formula.origin.at("template"), target.id
    return instantiate(formula, target, job.values, job)


def _root(formula: Formula, graph: bool, root_only: bool) -> Step:
    metadata = {keys.FORMULA_NAME: formula.formula}
    if graph:
        metadata |= {keys.KIND: "workflow", keys.FORMULA_CONTRACT: CONTRACT}
    elif root_only:
        metadata[keys.KIND] = "wisp"
    return Step(
        id=formula.formula,
        name=formula.formula,
        title="{{title}}" if "title" in formula.vars else formula.formula,
        description="{{desc}}" if "desc" in formula.vars else formula.description,
        type="task" if graph or root_only else "molecule",
        priority=2,
        metadata=metadata,
    )
