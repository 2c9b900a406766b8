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
    iterations: list[Draft] = []
    for number, value in enumerate(values, 1):
        spent = job.budget.steps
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
        if number == 1 and not any(member.loop for member in walk(loop.body)):
            job.budget.foresee((job.budget.steps - spent) * (len(values) - 1), origin)

    unrolled = group(step, [*iterations, *step.children])
    if loop.until and loop.max:
        refuse(runtime_condition(origin, "until", loop.until))
        unrolled.control = Until(loop.until, loop.max)
        label = "loop:" + compact_json({"until": loop.until, "max": loop.max})
        iterations[0].children[0].tags += (label,)
    return unrolled


def _values(step: Draft, loop: LoopSpec, job: Job) -> range:
    try:
        values = _range(step, loop.range, job) if loop.range else range(1, (loop.count or 1) + 1)
        job.budget.foresee(
            min(values.stop - values.start - 1, limits.STEPS), step.origin.at("loop")
        )
    except FormulaError:
        # The condition may be there to keep the loop from a range like 1..0.
        if included(step, job):
            raise
        return range(0)
    return values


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
        return range(limits.STEPS + 2)
