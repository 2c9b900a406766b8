"""Dissolves the groups that loops and expansions left.

The steps that start a group wait for what the group waited for, and whatever needed the group
needs the steps that end it. Only an until loop stays, as a hidden step.
"""

from collections.abc import Iterator

from gascity.formula.job import Job
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import bypass, hand_down, rewrite, walk


def dissolve_groups(steps: Steps, job: Job) -> Steps:
    ends: dict[str, tuple[str, ...]] = {}
    for step in walk(steps):
        if step.group:
            ends[step.id] = _wire(step, job)

    def dissolve(step: Draft) -> Steps:
        if not step.group:
            return (step,)
        members, step.children = step.children, ()
        if not (step.control and members):
            return members
        step.group, step.hidden, step.holds = False, True, ()
        step.needs += ends[step.id]
        return (*members, step)

    if ends:
        steps = rewrite(steps, dissolve)
        bypass(walk(steps), ends, job.budget)
    for step in walk(steps):
        for child in () if step.check else step.children:
            child.parent = "" if child.hidden else step.id
    return steps


def _wire(group: Draft, job: Job) -> tuple[str, ...]:
    """Hand the group's waits to its first steps, and return its last."""
    members = list(walk(group.children))
    inside = {member.id for member in members}
    needed = {need for member in members for need in member.needs}
    for member in members if group.control else ():
        member.round_of = group.id
    units = list(_units(group.children))
    for unit in units:
        if inside.isdisjoint(unit.needs):
            job.budget.add_dependencies(len(group.needs), group.origin)
            hand_down(group, unit)
    return tuple(unit.id for unit in units if unit.id not in needed) if units else group.needs


def _units(steps: Steps) -> Iterator[Draft]:
    """The steps that start and end on their own. A group or a check answers for its children."""
    for step in steps:
        yield step
        if not (step.group or step.check):
            yield from _units(step.children)
