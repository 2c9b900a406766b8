"""`gate`, `waits_for` and `compose.gate`: each becomes a step that holds up another."""

from collections import Counter

from gascity.formula.job import Job
from gascity.formula.recipe import Gate, WaitsFor
from gascity.formula.schema import Draft, Hold, Steps
from gascity.formula.tree import rewrite, servant


def add_holds(steps: Steps, job: Job) -> Steps:
    def with_holds(step: Draft) -> list[Draft]:
        made = [step]
        if step.waits_for:
            step.tags += (f"gate:{step.waits_for}",)
        if not step.holds:
            return made
        count: Counter[str] = Counter()
        for hold in dict.fromkeys(step.holds):
            if not (isinstance(hold, WaitsFor) and not hold.spawner):
                count[hold.kind] += 1
                job.budget.add_steps(1, step.origin)
                made.append(_holder(step, hold, f"-{n}" if (n := count[hold.kind]) > 1 else ""))
        return made

    return rewrite(steps, with_holds)


def _holder(step: Draft, hold: Hold, suffix: str) -> Draft:
    if isinstance(hold, Gate):
        made = servant(step, f"gate-{step.id}{suffix}", f"Gate: {hold.type} {hold.id}".rstrip())
        made.type, made.priority = "gate", 2
        made.description = f"Async gate for step {step.id}"
        step.needs = (made.id, *step.needs)
    else:
        made = servant(step, f"{step.id}-{hold.kind}{suffix}", f"Wait before {step.title}")
        made.hidden = True
        made.needs = (hold.spawner,) if isinstance(hold, WaitsFor) else ()
    made.control, made.parent = hold, step.id
    return made
