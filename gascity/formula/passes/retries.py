"""`retry`: the step becomes a control, a spec and a first attempt. A check splits the same way."""

import json
from dataclasses import asdict

from gascity.formula import keys
from gascity.formula.job import Job
from gascity.formula.recipe import Check, Marker, Retry
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import copy, rewrite, servant, walk

_MEMBERSHIP = (keys.SCOPE_REF, keys.SCOPE_ROLE, keys.ON_FAIL)


def unroll_retries(steps: Steps, job: Job) -> Steps:
    retried = [step for step in walk(steps) if step.retry]
    for step in retried:
        job.budget.add_steps(2, step.origin)
    return rewrite(steps, _unroll) if retried else steps


def _unroll(step: Draft) -> list[Draft]:
    if not step.retry:
        return [step]
    on_exhausted = step.retry.on_exhausted or "hard_fail"
    if kind := step.metadata.get(keys.KIND):
        step.metadata = step.metadata | {keys.ORIGINAL_KIND: kind}
    spec, attempt = split(step, Retry(step.retry.max_attempts, on_exhausted == "soft_fail"))
    step.metadata |= {keys.KIND: "retry", keys.ON_EXHAUSTED: on_exhausted}
    step.assignee = ""
    return [step, spec, attempt]


def split(step: Draft, control: Check | Retry) -> tuple[Draft, Draft]:
    """Make the step a control, with a dict of metadata of its own. Return its spec and round."""
    spec = servant(step, f"{step.id}.spec", f"Step spec for {step.title}")
    spec.type, spec.control = "spec", Marker("spec", step.id)
    spec.scope, spec.teardown = "", False
    spec.metadata = {keys.KIND: "spec", keys.SPEC_FOR: step.id, keys.SPEC_FOR_REF: step.id}
    spec.description = json.dumps(_record(step), ensure_ascii=False)

    # The control is the member of the scope: a round that fails is no reason to abort it.
    first = copy(step)
    first.id = f"{step.id}.{round_word(control)}1"
    first.generated, first.round_of = True, step.id
    first.parent, first.scope, first.teardown = "", "", False
    first.check, first.retry, first.children = None, None, ()
    first.metadata = {key: value for key, value in step.metadata.items() if key not in _MEMBERSHIP}
    first.metadata |= {keys.ATTEMPT: "1", keys.STEP_ID: step.id, keys.CONTROL_FOR: step.id}

    step.control, step.holds, step.waits_for = control, (), ""
    step.check, step.retry, step.children = None, None, ()
    step.needs += (first.id,)
    step.metadata = step.metadata | {
        keys.STEP_ID: step.id,
        keys.MAX_ATTEMPTS: str(control.max_attempts),
        keys.CONTROL_EPOCH: "1",
    }
    return spec, first


def round_word(control: Check | Retry) -> str:
    return "iteration." if isinstance(control, Check) else "attempt."


def _record(step: Draft) -> dict[str, object]:
    """The step as it was written, for people to read. Nothing is run from it."""
    record = {
        "id": step.id,
        "title": step.title,
        "description": step.description,
        "metadata": step.metadata,
        "needs": step.needs,
        "run": step.run,
        "ralph": step.check and asdict(step.check),
        "retry": step.retry and asdict(step.retry),
        "children": [_record(child) for child in step.children if not child.generated],
    }
    return {key: value for key, value in record.items() if value}
