"""`extends`: what a formula takes from its parents."""

from collections.abc import Sequence
from typing import Any

from gascity.formula.problems import Problem
from gascity.formula.schema import Compose, Formula, Steps


def inherit(child: Formula, parents: Sequence[Formula], notes: list[Problem]) -> None:
    """Merge the parents into the child. The child wins, and then the earlier parent."""
    for parent in parents:
        child.vars |= {name: spec for name, spec in parent.vars.items() if name not in child.vars}
        child.metadata = _overlay(parent.metadata, child.metadata)
        child.phase = child.phase or parent.phase
        child.pour |= parent.pour
        child.graph |= parent.graph
    child.steps = _override([parent.steps for parent in parents], child.steps)
    child.template = _override([parent.template for parent in parents], child.template)

    # Upstream's specification drops these two, so existing formulas do not expect their steps.
    family = [*parents, child]
    if any(formula.advice for formula in family):
        message = "advice has no effect through extends; move it to an aspect in compose.aspects"
        notes.append(child.origin.problem("extends", message))
    child.advice = ()
    rules = [formula.compose for formula in family if formula.compose]
    if len(rules) > 1 and any(rule.aspects for rule in rules):
        message = "compose.aspects has no effect when two formulas of the family have [compose]"
        notes.append(child.origin.problem("extends", message))
    child.compose = _combine(rules) if len(rules) > 1 else next(iter(rules), None)


def _override(inherited: list[Steps], own: Steps) -> Steps:
    """A step with an inherited id takes that step's place; the others follow."""
    steps = [step for steps in inherited for step in steps]
    places = {step.id: place for place, step in enumerate(steps)}
    for step in own:
        if step.id in places:
            steps[places.pop(step.id)] = step
        else:
            steps.append(step)
    return tuple(steps)


def _combine(rules: Sequence[Compose]) -> Compose:
    points = {point.id: point for rule in rules for point in rule.bond_points}
    return Compose(
        branch=tuple(one for rule in rules for one in rule.branch),
        gate=tuple(one for rule in rules for one in rule.gate),
        expand=tuple(one for rule in rules for one in rule.expand),
        map=tuple(one for rule in rules for one in rule.map),
        hooks=tuple(one for rule in rules for one in rule.hooks),
        bond_points=tuple(points.values()),
    )


def _overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both = isinstance(value, dict) and isinstance(under.get(key), dict)
        merged[key] = _overlay(under[key], value) if both else value
    return merged
