"""Checks what the steps say of each other, now that all exist and none has been left out."""

from collections.abc import Iterator

from gascity.formula.conditions import named_steps
from gascity.formula.job import Job
from gascity.formula.problems import Problem, refuse
from gascity.formula.recipe import Guard, Until
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import bypass, spawners, walk
from gascity.formula.validation import timeouts, unknown_needs, unknown_step

STANDALONE_TARGET = "main"


def check_references(steps: Steps, job: Job) -> Steps:
    every = list(walk(steps))
    ids = {step.id for step in every}
    if job.alone:
        wanted = {need for step in every for need in (*step.needs, *spawners(step))}
        hosts = {id: () for id in wanted - ids if not id.startswith(STANDALONE_TARGET)}
        bypass(every, hosts, job.budget)
    problems = list(unknown_needs(every, ids))
    problems += [found for step in every if step.timeout or step.check for found in timeouts(step)]
    if not job.alone:
        problems += _conditions(every, job)
    refuse(problems)
    return steps


def _conditions(steps: list[Draft], job: Job) -> Iterator[Problem]:
    names = {step.name for step in steps if not step.group} | set(job.outside)
    ids = {step.id for step in steps if not step.group}
    for step in steps:
        for wait in (step.control, *step.holds):
            if not isinstance(wait, Until | Guard):
                continue
            for name in named_steps(wait.condition):
                if name in names or name in ids:
                    continue
                if isinstance(wait, Until):
                    yield unknown_step(step.origin, "loop.until", name, names)
                else:
                    yield unknown_step(job.formula.origin, "compose.gate", name, names)
