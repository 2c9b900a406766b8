"""`compose.branch` and `compose.gate`: waits that are added to steps from outside."""

from gascity.formula.job import Job
from gascity.formula.placeholders import compact_json
from gascity.formula.problems import FormulaError, Origin
from gascity.formula.recipe import Guard
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import unique, walk
from gascity.formula.validation import unknown_step


def wire_branches(steps: Steps, job: Job) -> Steps:
    by_id = {step.id: step for step in walk(steps)} if job.compose.branch else {}
    for rule in job.compose.branch:
        fork = find(by_id, rule.from_, rule.origin, "from")
        join = find(by_id, rule.join, rule.origin, "join")
        for id in rule.steps:
            branch = find(by_id, id, rule.origin, "steps")
            branch.needs = unique([*branch.needs, fork.id])
        join.needs = unique(join.needs + rule.steps)
    return steps


def add_guards(steps: Steps, job: Job) -> Steps:
    by_id = {step.id: step for step in walk(steps)} if job.compose.gate else {}
    for rule in job.compose.gate:
        step = find(by_id, rule.before, rule.origin, "before")
        if (guard := Guard(rule.condition)) not in step.holds:
            step.holds += (guard,)
            step.tags += ("gate:" + compact_json({"condition": rule.condition}),)
    return steps


def find(by_id: dict[str, Draft], id: str, origin: Origin, key: str) -> Draft:
    """The step that a rule of `[compose]` names."""
    if id not in by_id:
        raise FormulaError([unknown_step(origin, key, id, by_id)])
    return by_id[id]
