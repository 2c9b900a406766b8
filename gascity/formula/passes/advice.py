"""`advice` and `compose.aspects`: steps put before and after those that match a pattern."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from gascity.formula.job import Job
from gascity.formula.schema import Advice, AdviceStep, Draft, Steps
from gascity.formula.templates import Filler
from gascity.formula.tree import rewrite, unique, walk


def apply_advice(steps: Steps, job: Job) -> Steps:
    return _advise(steps, job.formula.advice, job)


def apply_aspects(steps: Steps, job: Job) -> Steps:
    for name in job.compose.aspects:
        aspect = job.use(name, "aspect", job.formula.origin.at("compose.aspects"))
        steps = _advise(steps, aspect.advice, job)
    return steps


def matches(pattern: str, step: Draft) -> bool:
    return not step.group and fnmatchcase(step.id, pattern.replace("[^", "[!"))


def _advise(steps: Steps, rules: Sequence[Advice], job: Job) -> Steps:
    if not rules:
        return steps
    before: dict[Draft, list[Draft]] = {}
    after: dict[Draft, list[Draft]] = {}
    for step in walk(steps):
        fitting = [rule for rule in rules if matches(rule.target, step)]
        ahead = [one for rule in fitting for one in (rule.before, *rule.around.before) if one]
        behind = [one for rule in fitting for one in (rule.after, *rule.around.after) if one]
        before[step] = [_made(one, step, job) for one in ahead]
        after[step] = [_made(one, step, job) for one in behind]
    last = {step.id: added[-1].id for step, added in after.items() if added}

    def surround(step: Draft) -> list[Draft]:
        step.needs = unique([*step.needs, *(last[need] for need in step.needs if need in last)])
        chain = [*before[step], step, *after[step]]
        chain[0].needs = step.needs
        for earlier, later in pairwise(chain):
            later.needs = unique([*later.needs, earlier.id])
        return chain

    return rewrite(steps, surround)


def _made(advice: AdviceStep, target: Draft, job: Job) -> Draft:
    job.budget.add_steps(1, advice.origin)
    fill = Filler(job.budget, advice.origin, {}, {"step.id": target.id, "step.title": target.title})
    step = Draft(
        id=fill(advice.id),
        title=fill(advice.title or advice.id),
        description=fill(advice.description),
        type=advice.type,
    )
    step.origin, step.name = advice.origin, advice.id.replace("{step.id}", target.name)
    return step
