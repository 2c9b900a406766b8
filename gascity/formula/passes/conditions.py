"""`condition`: leaves steps out, and joins up the steps on either side of them."""

from gascity.formula.conditions import unquote
from gascity.formula.job import Job
from gascity.formula.problems import refuse
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import bypass, walk
from gascity.formula.validation import STEP_CONDITION, duplicates
from gascity.formula.variables import FALSE


def apply_conditions(steps: Steps, job: Job) -> Steps:
    gone: dict[str, tuple[str, ...]] = {}

    def leave_out(step: Draft, inherited: tuple[str, ...]) -> None:
        needs = inherited + step.needs
        gone[step.id] = gone.get(step.id, ()) + needs
        job.budget.add_steps(0 if step.group else -1, step.origin)
        for child in step.children:
            leave_out(child, needs if step.group or step.check else inherited)

    def keep(steps: Steps) -> Steps:
        kept = []
        for step in steps:
            if included(step, job):
                step.children = step.children and keep(step.children)
                kept.append(step)
            else:
                leave_out(step, ())
        return tuple(kept)

    steps = keep(steps)
    left = list(walk(steps))
    refuse(duplicates(left))
    # A template may offer one id under several conditions, and then the step is still there.
    for step in left:
        gone.pop(step.id, None)
    bypass(left, gone, job.budget)
    return steps


def included(step: Draft, job: Job) -> bool:
    found = step.condition and STEP_CONDITION.fullmatch(step.condition.strip())
    if not found:
        return True
    value = job.value(found["name"] or found["negated"], step) or ""
    if found["is"]:
        return (value == unquote(found["value"])) == (found["is"] == "==")
    return (value.lower() in ("", *FALSE)) == bool(found["not"])
