"""`loop`: a group of iterations, each of which needs the one before."""

import re
from collections.abc import Mapping

from gascity.errors import GasCityError
from gascity.formula import limits
from gascity.formula.job import Job
from gascity.formula.passes import ranges
from gascity.formula.passes.conditions import included
from gascity.formula.placeholders import compact_json
from gascity.formula.problems import FormulaError, refuse
from gascity.formula.recipe import Until
from gascity.formula.schema import Draft, LoopSpec, Steps
from gascity.formula.templates import Filler
from gascity.formula.tree import group, rename, rewrite, walk
from gascity.formula.validation import runtime_condition

_RANGE_VARIABLE = re.compile(r"(?<!\{)\{(\w+)\}")


def unroll_loops(steps: Steps, job: Job, counters: Mapping[str, str] = {}) -> Steps:
    """`counters` are the variables of the loops around these steps."""
    return rewrite(steps, lambda s: [_unroll(s, s.loop, job, counters) if s.loop else s])


def _unroll(step: Draft, loop: LoopSpec, job: Job, counters: Mapping[str, str]) -> Draft:
    origin = step.origin.at("loop")
    values = _values(step, loop, job)
    job.budget.add_steps(-1, origin)
    if not counters:
        job.budget.foresee(_at_least(step, job, frozenset()), origin)
    iterations: list[Draft] = []
    for number, value in enumerate(values, 1):
        own = {**counters, loop.var: str(value)} if loop.var and not loop.until else counters
        body = Filler(job.budget, origin, own).steps(loop.body, {**step.local, **own})
        for member in walk(body):
            job.budget.add_steps(1, origin)
            if member.expand:
                member.expand_vars = {**member.expand_vars, **own}
        iteration = Draft(id=f"{step.id}.iter{number}/", children=unroll_loops(body, job, own))
        iteration.origin, iteration.group = step.origin, True
        iteration.needs = (iterations[-1].id,) if iterations else ()
        members = list(walk(iteration.children))
        rename(members, {one.id: f"{step.id}.iter{number}.{one.id}" for one in members})
        iterations.append(iteration)

    unrolled = group(step, [*iterations, *step.children])
    if loop.until and loop.max:
        refuse(runtime_condition(origin, "until", loop.until))
        unrolled.control = Until(loop.until, loop.max)
        label = "loop:" + compact_json({"until": loop.until, "max": loop.max})
        iterations[0].children[0].tags += (label,)
    return unrolled


def _at_least(step: Draft, job: Job, counters: frozenset[str]) -> int:
    """How many steps one will become, so that too many are refused before any is made."""
    count = sum(_at_least(child, job, counters) for child in step.children)
    if not (loop := step.loop):
        return count + (3 if (step.retry or step.check) and not step.condition else 1)
    knowable = counters.isdisjoint(_RANGE_VARIABLE.findall(loop.range))
    rounds = len(_values(step, loop, job)) if knowable else 1
    return count + rounds * sum(_at_least(one, job, counters | {loop.var}) for one in loop.body)


def _values(step: Draft, loop: LoopSpec, job: Job) -> range:
    """The values of the loop's variable, cut off just past the limit."""
    try:
        values = _range(step, loop.range, job) if loop.range else range(1, (loop.count or 1) + 1)
    except FormulaError:
        # The condition may be there to keep the loop from a range like 1..0.
        if included(step, job):
            raise
        return range(0)
    return values[: limits.STEPS + 1]


def _range(step: Draft, text: str, job: Job) -> range:
    origin = step.origin.at("loop.range")
    values = {name: job.value(name, step) for name in _RANGE_VARIABLE.findall(text)}
    for name, value in values.items():
        if value is None and job.rehearsal:
            return range(1, 2)
        if value is None:
            raise origin.error("", f'variable "{name}" has no value; pass --var {name}=NUMBER')
    try:
        return ranges.numbers(_RANGE_VARIABLE.sub(lambda found: values[found[1]] or "", text))
    except GasCityError as error:
        raise origin.error("", str(error)) from None
    except OverflowError:
        return range(limits.STEPS + 1)
