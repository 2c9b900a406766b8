"""`run`: a step that is a shell command."""

from gascity.formula.job import Job
from gascity.formula.recipe import Command
from gascity.formula.schema import Steps
from gascity.formula.tree import walk


def mark_commands(steps: Steps, job: Job) -> Steps:
    for step in walk(steps):
        if step.run is not None:
            step.control = Command(step.run, step.timeout, env=dict(step.local))
    return steps
