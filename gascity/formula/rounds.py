"""Later rounds of a check, a retry or an until loop, made from the first."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gascity.formula import keys
from gascity.formula.flattening import repointed
from gascity.formula.recipe import Check, Retry, Step, Until

_WORDS = {Check: "iteration.", Retry: "attempt.", Until: "iter"}
_POINTERS = (keys.STEP_REF, keys.SCOPE_REF, keys.CONTROL_FOR, keys.SPEC_FOR_REF)
_NAMES = (keys.STEP_ID, keys.RALPH_STEP_ID, keys.SPEC_FOR, keys.SCOPE_NAME)


def next_round(control: Step, first: Sequence[Step], number: int) -> list[Step]:
    """Round `number` of the control, in the order of `first`."""
    assert isinstance(control.control, Check | Retry | Until)
    stem = f"{control.ref}.{_WORDS[type(control.control)]}"
    first_round = re.compile(re.escape(f"{stem}1") + r"(?!\d)")
    refs: dict[str, str] = {}
    ids: dict[str, str] = {}
    # The id of a child starts with that of its parent, which therefore has to come first.
    for step in sorted(first, key=lambda step: len(step.id)):
        ref, found = first_round.subn(lambda _: f"{stem}{number}", step.ref, count=1)
        refs[step.ref] = ref if found else f"{stem}{number}.{step.ref}"
        above = step.id.removesuffix(step.ref)
        above = above and ids.get(above[:-1], above[:-1]) + "."
        ids[step.id] = above + refs[step.ref]

    # Scripts expect later rounds to be called by the control's `gc.step_ref`, as upstream's are.
    counted = not isinstance(control.control, Until)
    called = control.metadata.get(keys.STEP_REF, control.id)
    lead = called.removesuffix(control.ref) if counted and called.endswith(control.ref) else ""
    pointers = {way + old: lead + new for old, new in refs.items() for way in ("", lead)} | ids
    scopes = {step.id: pointers[step.ref] for step in first}

    def metadata(step: Step) -> dict[str, str]:
        made = dict(step.metadata)
        for names, renamed in ((_POINTERS, pointers), (_NAMES, refs)):
            made |= {key: renamed[made[key]] for key in names if made.get(key) in renamed}
        if step.scope in scopes and keys.SCOPE_REF in made:
            made[keys.SCOPE_REF] = scopes[step.scope]
        if counted and step.round_of == control.id and keys.ATTEMPT in made:
            made[keys.ATTEMPT] = str(number)
        return made

    return [
        replace(
            step,
            id=ids[step.id],
            ref=refs[step.ref],
            metadata=metadata(step),
            needs=tuple(ids.get(need, need) for need in step.needs),
            parent=ids.get(step.parent, step.parent),
            round_of=ids.get(step.round_of, step.round_of),
            scope=ids.get(step.scope, step.scope),
            control=repointed(step.control, ids),
            reads={name: ids.get(id, id) for name, id in step.reads.items()},
        )
        for step in first
    ]
