"""The rules that a formula must keep as it is written, before any pass has run."""

import re
from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from gascity import durations
from gascity.errors import GasCityError, did_you_mean
from gascity.formula import conditions, keys, limits
from gascity.formula.problems import Origin, Problem
from gascity.formula.schema import Advice, Compose, Draft, Formula
from gascity.formula.spelling import near_miss
from gascity.formula.tree import spawners, walk

Problems = Iterator[Problem]

WAITS_FOR = re.compile(r"all-children|any-children|children-of\((?P<spawner>.+)\)")
STEP_CONDITION = re.compile(
    r"(?P<not>!)\{\{(?P<negated>\w+)\}\}|\{\{(?P<name>\w+)\}\}(?:\s*(?P<is>==|!=)\s*(?P<value>.+))?"
)

_EXCLUDES = {
    "check": ("loop", "on_complete", "gate", "expand", "assignee", "retry"),
    "retry": ("loop", "on_complete", "gate", "expand", "children"),
    "drain": ("assignee", "expand", "gate", "loop", "on_complete", "check", "retry", "children"),
    "run": ("assignee", "expand", "loop", "drain"),
    "loop": ("expand",),
}
_AUTHORED_METADATA = (
    *(keys.RUN_TARGET, keys.ON_FAIL, keys.CONTINUATION_GROUP, keys.OUTPUT_JSON_REQUIRED),
    *(keys.KIND, keys.SCOPE_REF, keys.SCOPE_ROLE, keys.SCOPE_NAME),
)
_COMPARISONS = 10_000
"""How many ids are compared with unknown ones before suggestions stop."""
_NAMED_IN_CYCLE = 12


def problems_of(formula: Formula) -> Problems:
    origin = formula.origin
    yield from _required(origin, formula=formula.formula)
    yield from _one_of(origin, "type", formula.type, "workflow", "expansion", "aspect", "convoy")
    if "" in formula.vars:
        yield origin.problem("vars", "a variable has no name")
    steps = list(walk(formula.steps))
    for step in steps:
        if not step.title and not step.expand:
            yield step.origin.problem("title", "is required, unless the step has expand")
    for step in walk(formula.steps + formula.template, bodies=True):
        for rule in _STEP_RULES:
            yield from rule(step)
        if formula.graph and step.description_file:
            yield missing_description(step)
    ids = {step.id for step in steps}
    yield from duplicates(step for step in steps if step.id)
    yield from unknown_needs(steps, ids)
    yield from _compose(formula.compose or Compose(), ids)
    for advice in formula.advice:
        yield from _advice(advice)


def duplicates(steps: Iterable[Draft]) -> Problems:
    first: dict[str, Draft] = {}
    for step in steps:
        if (other := first.get(step.id)) is None:
            first[step.id] = step
            continue
        where = other.origin.key
        if other.origin.file != step.origin.file:
            where += f" in {other.origin.file}"
        said = f"{where} has it too; rename one of them"
        if other.generated or step.generated:
            other, step = (step, other) if step.generated else (other, step)
            said = "the compiler gives it to a step of its own; rename this one"
        elif other is step:
            said = "it is inherited through two parents; extend only one of them"
        yield step.origin.problem("id", f'duplicate step id "{step.id}": {said}')


def unknown_needs(steps: Iterable[Draft], ids: Collection[str]) -> Problems:
    seen: set[tuple[Origin, str]] = set()
    for step in steps:
        for need in [*step.needs, *spawners(step)] if step.holds else step.needs:
            if need in ids or (step.origin, need) in seen:
                continue
            key = "needs" if need in step.needs else "waits_for"
            affordable = len(seen) * len(ids) < _COMPARISONS
            others = [id for id in ids if id != step.id and id[-1:] != "/"] if affordable else []
            seen.add((step.origin, need))
            yield unknown_step(
                step.origin, "depends_on" if need in step.depends_on else key, need, others
            )


def plain_cycle(formula: Formula) -> Problems:
    """A cycle in `needs` as written, to report along with problems that stop the passes."""
    by_id = {step.id: step for step in walk(formula.steps) if not step.condition}
    try:
        TopologicalSorter({id: step.needs for id, step in by_id.items()}).prepare()
    except CycleError as error:
        ids = error.args[1][:0:-1]
        yield by_id[ids[0]].origin.problem("needs", spell_cycle(ids))


def spell_cycle(ids: list[str]) -> str:
    """Each of these steps waits for the next, and the last for the first."""
    if len(ids) > _NAMED_IN_CYCLE:
        ids = [*ids[: _NAMED_IN_CYCLE - 2], f"({len(ids) - _NAMED_IN_CYCLE + 1} more)", ids[-1]]
    return f"dependency cycle: {' -> '.join([*ids, ids[0]])}"


def unknown_step(origin: Origin, key: str, id: str, ids: Iterable[str]) -> Problem:
    return origin.problem(key, f'unknown step "{id}"' + did_you_mean(id, ids))


def missing_description(step: Draft) -> Problem:
    return step.origin.problem(
        "description_file", f'no file "{step.description_file}" (paths start at the formula)'
    )


def bad_duration(origin: Origin, key: str, text: str) -> Problems:
    """A duration must be positive. One with a placeholder is judged once that is filled."""
    if text and "{" not in text:
        try:
            if durations.seconds(text) <= 0:
                yield origin.problem(key, f'"{text}" must be longer than zero')
        except GasCityError as error:
            yield origin.problem(key, str(error))


def timeouts(step: Draft) -> Problems:
    yield from bad_duration(step.origin, "timeout", step.timeout)
    if step.check and step.check.check:
        yield from bad_duration(step.origin, "check.check.timeout", step.check.check.timeout)


def _required(origin: Origin, **values: object) -> Problems:
    for key, value in values.items():
        if not (value.strip() if isinstance(value, str) else value):
            yield origin.problem(key.rstrip("_"), "is required")


def _one_of(origin: Origin, key: str, value: str, *choices: str) -> Problems:
    if value and value not in choices:
        message = f'"{value}" is not one of {", ".join(choices)}' + did_you_mean(value, choices)
        yield origin.problem(key, message)


def runtime_condition(origin: Origin, key: str, text: str) -> Problems:
    try:
        conditions.parse(text)
    except GasCityError as error:
        yield origin.problem(key, str(error))


def _plain(step: Draft) -> Problems:
    origin = step.origin
    if not step.id.strip():
        yield origin.problem("id", "is required")
    if step.priority is not None and not 0 <= step.priority <= 4:
        yield origin.problem("priority", f"must be from 0 to 4, not {step.priority}")
    if step.condition.strip() and not STEP_CONDITION.fullmatch(step.condition.strip()):
        forms = "{{var}}, !{{var}}, {{var}} == value or {{var}} != value"
        yield origin.problem("condition", f'cannot read "{step.condition}"; write {forms}')
    if step.waits_for and not WAITS_FOR.fullmatch(step.waits_for):
        forms = "all-children, any-children or children-of(STEP)"
        yield origin.problem("waits_for", f'cannot read "{step.waits_for}"; write {forms}')
    if step.timeout and not step.check and step.run is None:
        yield origin.problem("timeout", "bounds a check or a run command, and the step has neither")
    for key, others in _EXCLUDES.items():
        for other in others if getattr(step, key) else ():
            if getattr(step, other):
                yield origin.problem(key, f"cannot be combined with {other}; use two steps")


def _metadata(step: Draft) -> Problems:
    for key in step.metadata:
        if key.startswith("gc") and key not in _AUTHORED_METADATA:
            words = {name[3:]: name for name in _AUTHORED_METADATA}
            if meant := near_miss(key[3:], words):
                message = f'unknown key; did you mean "{words[meant]}"?'
                yield step.origin.problem(f"metadata.{key}", message)
    kind = step.metadata.get(keys.KIND, "").strip()
    if kind == "fanout":
        yield step.origin.problem(f"metadata.{keys.KIND}", 'for "fanout", write on_complete')
    elif kind and step.drain:
        yield step.origin.problem(f"metadata.{keys.KIND}", "cannot be set on a drain step")


def _command(step: Draft) -> Problems:
    if step.run is None:
        return
    if not step.run.strip():
        yield step.origin.problem("run", "is empty; write a shell command")
    if (step.check and step.children) or step.metadata.get(keys.KIND) == "scope":
        yield step.origin.problem("run", "the step only holds others; put run on one of those")


def _loop(step: Draft) -> Problems:
    if not (loop := step.loop):
        return
    origin = step.origin.at("loop")
    yield from _required(origin, body=loop.body)
    if loop.count is not None and (loop.count < 0 or not (loop.count or loop.until or loop.range)):
        yield origin.problem("count", "must be 1 or more")
    elif sum(map(bool, (loop.count, loop.until, loop.range))) != 1:
        yield origin.problem(
            "range" if loop.range else "count", "a loop takes exactly one of count, range and until"
        )
    if (loop.max or 0) < (1 if loop.until else 0):
        yield origin.problem("max", "must be 1 or more: the most rounds that until may take")
    if loop.until and "{" not in loop.until:
        yield from runtime_condition(origin, "until", loop.until)


def _rounds(step: Draft) -> Problems:
    for key, spec in (("check", step.check), ("retry", step.retry)):
        if spec and spec.max_attempts < 1:
            yield step.origin.problem(f"{key}.max_attempts", "is required, and must be 1 or more")
    if step.retry:
        choice = step.retry.on_exhausted
        yield from _one_of(step.origin, "retry.on_exhausted", choice, "hard_fail", "soft_fail")
    if step.check and (script := step.check.check):
        origin = step.origin.at("check.check")
        if script.mode != "exec":
            yield origin.problem("mode", 'must be "exec"')
        yield from _required(origin, path=script.path)
    elif step.check:
        yield step.origin.problem("check.check", 'is required, with mode = "exec" and a path')


def _drain(step: Draft) -> Problems:
    if not (drain := step.drain):
        return
    origin = step.origin.at("drain")
    yield from _required(origin, formula=drain.formula)
    if "{{" in drain.formula:
        yield origin.problem("formula", "cannot use a variable; name the formula")
    yield from _one_of(origin, "context", drain.context, "separate", "shared")
    yield from _one_of(origin, "member_access", drain.member_access, "read", "exclusive")
    yield from _one_of(
        origin, "on_item_failure", drain.on_item_failure, "skip_remaining", "continue"
    )
    if drain.max_units is not None and not 1 <= drain.max_units <= limits.DRAIN_UNITS:
        yield origin.problem("max_units", f"must be from 1 to {limits.DRAIN_UNITS:,}")
    if drain.context != "shared" and drain.continuation_group:
        yield origin.problem("continuation_group", 'needs context = "shared"')
    if drain.context == "shared" and not drain.item.single_lane:
        yield origin.problem("item.single_lane", 'must be true when context = "shared"')


def _fanout(step: Draft) -> Problems:
    fanout = step.on_complete
    if fanout:
        origin = step.origin.at("on_complete")
        if fanout.for_each or fanout.bond:
            yield from _required(origin, for_each=fanout.for_each, bond=fanout.bond)
        if fanout.for_each and not fanout.for_each.startswith("output."):
            message = f'must start with "output."; did you mean "output.{fanout.for_each}"?'
            yield origin.problem("for_each", message)
        if fanout.parallel and fanout.sequential:
            yield origin.problem("sequential", "cannot be combined with parallel")
    if step.tally:
        modes = ("majority", "unanimous", "any-pass")
        yield from _one_of(step.origin, "tally.mode", step.tally.mode, *modes)
        if not fanout:
            yield step.origin.problem("tally", "counts the votes of a fan-out; add on_complete")


_STEP_RULES = (_plain, _metadata, _command, _loop, _rounds, timeouts, _drain, _fanout)


def _compose(compose: Compose, ids: Collection[str]) -> Problems:
    for branch in compose.branch:
        yield from _required(
            branch.origin, from_=branch.from_, steps=branch.steps, join=branch.join
        )
    for gate in compose.gate:
        yield from _required(gate.origin, before=gate.before)
        yield from runtime_condition(gate.origin, "condition", gate.condition)
    for expand in compose.expand:
        yield from _required(expand.origin, target=expand.target, with_=expand.with_)
    for mapping in compose.map:
        yield from _required(mapping.origin, select=mapping.select, with_=mapping.with_)
    for hook in compose.hooks:
        yield from _required(hook.origin, trigger=hook.trigger, attach=hook.attach)
    for point in compose.bond_points:
        yield from _required(point.origin, id=point.id)
        if point.after_step and point.before_step:
            yield point.origin.problem("after_step", "cannot be combined with before_step")
        for key, id in (("after_step", point.after_step), ("before_step", point.before_step)):
            if id and id not in ids:
                yield unknown_step(point.origin, key, id, ids)


def _advice(advice: Advice) -> Problems:
    yield from _required(advice.origin, target=advice.target)
    for step in (advice.before, advice.after, *advice.around.before, *advice.around.after):
        if step:
            yield from _required(step.origin, id=step.id)
