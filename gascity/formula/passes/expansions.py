"""`expand`, `compose.expand` and `compose.map`: a step gives way to the steps of a template."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from gascity.formula import limits, variables
from gascity.formula.job import Job
from gascity.formula.passes.advice import matches
from gascity.formula.passes.branches import find
from gascity.formula.passes.loops import unroll_loops
from gascity.formula.placeholders import EITHER
from gascity.formula.problems import Origin
from gascity.formula.schema import Draft, ExpandRule, Formula, MapRule, Steps
from gascity.formula.templates import Filler
from gascity.formula.tree import group, redirect, rewrite, walk


def expand_inline(steps: Steps, job: Job, depth: int = 1) -> Steps:
    def expand(step: Draft) -> Draft | None:
        if not step.expand or (job.rehearsal and "{" in step.expand):
            return None
        origin = step.origin.at("expand")
        if depth > limits.EXPANSION_DEPTH:
            raise origin.error("", f"expansions nest more than {limits.EXPANSION_DEPTH} deep")
        return _expansion(step, step.expand, step.expand_vars, origin, job, depth)

    return _replace(steps, expand)


def expand_composed(steps: Steps, job: Job) -> Steps:
    done: set[str] = set()

    def expand(rule: ExpandRule | MapRule, step: Draft) -> Draft | None:
        fits = matches(rule.select, step) if isinstance(rule, MapRule) else rule.target == step.id
        if not fits or step.group or step.id in done:
            return None
        done.add(step.id)
        return _expansion(step, rule.with_, rule.vars, rule.origin.at("with"), job, 1)

    for rule in job.compose.expand:
        if rule.target not in done:
            by_id = {step.id: step for step in walk(steps) if not step.group}
            find(by_id, rule.target, rule.origin, "target")
        steps = _replace(steps, partial(expand, rule))
    for mapping in job.compose.map:
        job.use(mapping.with_, "expansion", mapping.origin.at("with"))
        steps = _replace(steps, partial(expand, mapping))
    return steps


def instantiate(expansion: Formula, target: Draft, values: Mapping[str, str], job: Job) -> Steps:
    """The steps of a template, for one target."""
    job.budget.add_steps(sum(1 for _ in walk(expansion.template)), target.origin)
    about = {"target.title": target.title, "target.description": target.description}
    fill = Filler(job.budget, target.origin, values)
    ids = replace(fill, about=about | {"target": target.id, "target.id": target.id})
    names = replace(fill, about=about | {"target": target.name, "target.id": target.name})
    return ids.steps(expansion.template, {**target.local, **values}, names)


def _expansion(
    target: Draft, name: str, overrides: Mapping[str, str], origin: Origin, job: Job, depth: int
) -> Draft:
    expansion = job.use(name, "expansion", origin)
    values = variables.defaults(variables.declared(expansion))
    fill = Filler(job.budget, origin, job.values | target.local)
    for key, text in overrides.items():
        job.consulted.update(double or single for double, single in EITHER.findall(text))
        values[key] = fill(text)
    job.budget.add_steps(-1, origin)
    steps = unroll_loops(instantiate(expansion, target, values, job), job)
    return group(target, expand_inline(steps, job, depth + 1) + target.children)


def _replace(steps: Steps, expand: Callable[[Draft], Draft | None]) -> Steps:
    outside: list[Draft] = []
    moved: dict[str, str] = {}

    def change(step: Draft) -> list[Draft]:
        made = expand(step)
        # A template may keep its target's id for one of its steps; outside, it means them all.
        if made and any(member.id == step.id for member in walk(made.children)):
            made.id = f"{step.id}/"
            made.id += "/" * sum(one.id.startswith(made.id) for one in walk(made.children))
            moved[step.id] = made.id
        outside.append(made or step)
        return outside[-1:]

    steps = rewrite(steps, change)
    redirect(outside, moved)
    return steps
