"""`check`: the step becomes a control, a spec and a first iteration, with its children inside."""

from gascity.formula import keys
from gascity.formula.job import Job
from gascity.formula.library import is_asset
from gascity.formula.passes.retries import split
from gascity.formula.placeholders import VARIABLE
from gascity.formula.recipe import Check, Marker
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import copy, hand_down, redirect, rename, spawners, walk


def unroll_checks(steps: Steps, job: Job) -> Steps:
    checked = [step for step in walk(steps) if step.check]
    for step in checked:
        job.budget.add_steps(2, step.origin)
    return _unroll_all(steps, job) if checked else steps


def _unroll_all(steps: Steps, job: Job) -> Steps:
    owners: dict[str, str] = {}

    def unroll(steps: Steps) -> Steps:
        unrolled: list[Draft] = []
        for step in steps:
            if step.check:
                owners.update((child.id, step.id) for child in walk(step.children))
                unrolled += _unroll(step, job)
            else:
                step.children = unroll(step.children)
                unrolled.append(step)
        return tuple(unrolled)

    steps = unroll(steps)
    # From outside, a child of a check is only done when the check has passed.
    redirect(walk(steps), owners)
    return steps


def _unroll(step: Draft, job: Job) -> list[Draft]:
    assert step.check and step.check.check
    script, children = step.check.check, step.children
    inside = {child.id for child in walk(children)}
    step.needs = tuple(need for need in step.needs if need not in inside)
    before = copy(step)
    path = _script(step, script.path, job)
    spec, first = split(step, Check(step.check.max_attempts, path, script.timeout or step.timeout))
    step.metadata |= {
        keys.KIND: "ralph",
        keys.CHECK_MODE: script.mode,
        keys.CHECK_PATH: path,
        keys.CHECK_TIMEOUT: script.timeout,
    }
    if step.timeout:
        step.metadata[keys.STEP_TIMEOUT] = step.timeout
    first.metadata |= {keys.RALPH_STEP_ID: step.id, keys.STEP_REF: first.id}
    return [step, spec, first, *(_enclose(children, before, first, job) if children else ())]


def _script(step: Draft, path: str, job: Job) -> str:
    if is_asset(path):
        path = VARIABLE.sub(lambda found: job.value(found[1], step) or found[0], path)
    return job.loader.script(step, path)


def _enclose(children: Steps, owner: Draft, body: Draft, job: Job) -> list[Draft]:
    """Make the iteration a scope, and the children its members, all on one level."""
    children = _unroll_all(children, job)
    members = list(walk(children))
    ids = {member.id: f"{body.id}.{member.id}" for member in members}
    outermost = set(children)
    for member in members:
        member.children = ()
    old_ids = [member.id for member in members]
    rename(members, ids)
    inside = set(ids.values())
    waits = copy(owner)
    waits.holds = ()
    for member, old_id in zip(members, old_ids, strict=True):
        if member.round_of not in inside:
            member.round_of = owner.id
        if isinstance(member.control, Marker) and member.control.kind == "spec":
            subject = ids[member.control.subject]
            member.control = Marker("spec", subject)
            member.metadata = member.metadata | {keys.SPEC_FOR_REF: subject}
            continue
        if member.round_of == owner.id or not member.generated:
            member.scope = member.scope if member.scope in inside else body.id
        if inside.isdisjoint([*member.needs, *spawners(member)]):
            hand_down(owner, member)
        elif member in outermost:
            hand_down(waits, member)
        job.budget.add_dependencies(len(owner.needs), owner.origin)
        if not member.hidden:
            member.metadata = _as_member(member, old_id, owner, body)

    body.control, body.holds, body.waits_for = Marker("scope"), (), ""
    body.needs = tuple(child.id for child in children if child.type != "spec" and not child.hidden)
    body.metadata |= {keys.KIND: "scope", keys.SCOPE_ROLE: "body", keys.SCOPE_NAME: owner.id}
    return members


def _as_member(member: Draft, old_id: str, owner: Draft, body: Draft) -> dict[str, str]:
    metadata = {
        keys.ON_FAIL: "abort_scope",
        keys.SCOPE_ROLE: "member",
        keys.STEP_ID: old_id,
        **member.metadata,
        keys.SCOPE_REF: body.id,
        keys.RALPH_STEP_ID: owner.id,
        keys.ATTEMPT: "1",
        keys.STEP_REF: member.id,
    }
    if keys.CONTROL_FOR in metadata:
        metadata[keys.CONTROL_FOR] = f"{body.id}.{metadata[keys.CONTROL_FOR]}"
    return metadata
