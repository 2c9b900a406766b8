"""Scopes: which step belongs to which, and the scope-check that follows each member."""

from gascity.formula import keys
from gascity.formula.job import Job
from gascity.formula.recipe import Marker
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import servant, walk

_UNCHECKED_KINDS = (
    *("scope", "scope-check", "workflow-finalize", "spec"),
    *("fanout", "tally", "check"),
)
_INHERITED = (keys.SCOPE_REF, keys.ON_FAIL, keys.STEP_ID, keys.RALPH_STEP_ID, keys.ATTEMPT)


def mark_scopes(steps: Steps, job: Job) -> Steps:
    marked = [step for step in walk(steps) if step.metadata]
    bodies = [step for step in marked if step.metadata.get(keys.KIND) == "scope"]
    ids = {body.metadata.get(keys.SCOPE_NAME): body.id for body in bodies}
    ids |= {body.id: body.id for body in bodies}
    for body in bodies:
        body.control = Marker("scope")
    for step in marked:
        if scope := step.metadata.get(keys.SCOPE_REF):
            step.scope = "" if ids.get(scope) == step.id else ids.get(scope, "")
        role, kind = step.metadata.get(keys.SCOPE_ROLE), step.metadata.get(keys.KIND)
        step.teardown = role == "teardown" or kind == "cleanup"
    return steps


def add_scope_checks(steps: Steps, job: Job) -> Steps:
    checks = {}
    for step in walk(steps):
        if _is_checked(step):
            job.budget.add_steps(1, step.origin)
            check = control_for(step, "scope-check", f"Finalize scope for {step.title}")
            check.control = Marker("scope-check", step.id)
            checks[step.id] = check
    for step in walk(steps) if checks else ():
        if step.metadata.get(keys.KIND) != "fanout":
            step.needs = tuple(checks[need].id if need in checks else need for need in step.needs)
    return steps + tuple(checks.values())


def control_for(step: Draft, kind: str, title: str) -> Draft:
    """A control step that follows `step`, in the same scope."""
    control = servant(step, f"{step.id}-{kind}", title)
    control.needs = (step.id,)
    control.metadata = {key: step.metadata[key] for key in _INHERITED if step.metadata.get(key)}
    control.metadata |= {keys.KIND: kind, keys.CONTROL_FOR: step.id}
    if keys.SCOPE_REF in control.metadata:
        control.metadata[keys.SCOPE_ROLE] = "control"
    return control


def _is_checked(step: Draft) -> bool:
    return (
        bool(step.metadata.get(keys.SCOPE_REF))
        and step.metadata.get(keys.SCOPE_ROLE) != "teardown"
        and step.metadata.get(keys.KIND) not in _UNCHECKED_KINDS
    )
