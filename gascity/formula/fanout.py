"""The steps that an `on_complete` splices into a run: its bond's template, once for each item."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from gascity.formula import keys, variables
from gascity.formula.binding import bind_step
from gascity.formula.compiler import SHAPING, WIRING, run_passes
from gascity.formula.flattening import flatten
from gascity.formula.job import Job
from gascity.formula.library import Library
from gascity.formula.loading import Loader
from gascity.formula.outputs import MISSING, as_text, field_of
from gascity.formula.passes.expansions import instantiate
from gascity.formula.passes.finalize import add_finalize
from gascity.formula.placeholders import EITHER, shield, unshield
from gascity.formula.problems import Origin, refuse
from gascity.formula.recipe import Fanout, Step
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import group, rename, walk

_WIRING = tuple(one for one in WIRING if one is not add_finalize)


def fan_out(
    library: Library, fanout: Step, items: Sequence[Any], values: Mapping[str, str]
) -> list[Step]:
    """The bound steps for all the items, the hidden ones last."""
    job, drafts = _compile(Loader(library), fanout, items, values, rehearsal=False)
    steps, hidden = flatten(drafts, "", sort=True)
    file = job.formula.origin.file
    bound = [bind_step(step, values, file) for step in (*steps, *hidden)]
    return [step if step.round_of else replace(step, round_of=fanout.id) for step in bound]


def rehearse_fanout(loader: Loader, fanout: Step) -> None:
    """Raise what `fan_out` would raise whatever the items were."""
    _compile(loader, fanout, [None], {}, rehearsal=True)


def _compile(
    loader: Loader, fanout: Step, items: Sequence[Any], values: Mapping[str, str], rehearsal: bool
) -> tuple[Job, Steps]:
    control = fanout.control
    assert isinstance(control, Fanout)
    origin = Origin("", f'step "{fanout.name}".on_complete')
    bond = loader.require(control.bond, "expansion", origin.at("bond"))
    declared = variables.declared(bond)
    shared = {name: shield(value) for name, value in values.items()}
    if scope := fanout.metadata.get(keys.SCOPE_REF):
        shared["scope_ref"] = scope
    job = Job(
        loader=loader,
        formula=bond,
        variables=declared,
        values=variables.defaults(declared) | shared,
        graph=True,
        rehearsal=rehearsal,
        outside={fanout.name: control.source},
    )
    job.budget.foresee(len(items) * sum(not step.condition for step in bond.template), origin)
    in_template = {*declared, *control.vars, "scope_ref"}
    groups: list[Draft] = []
    for index, item in enumerate(items):
        own = {name: _filled(text, item, index, shared) for name, text in control.vars.items()}
        if rehearsal:
            one = replace(job, values={k: v for k, v in job.values.items() if k not in own})
        else:
            one = replace(job, values=job.values | own)
            plain = {name: unshield(one.values[name]) for name in declared if name in one.values}
            refuse(variables.missing(declared, plain, bond.origin.file))
            refuse(variables.unfit(declared, plain, bond.origin.file))
        target = Draft(
            id=f"{control.source}.item.{index + 1}",
            title=shield(control.title),
            description=shield(control.description),
        )
        target.origin, target.name = origin, f"{fanout.name}.item.{index + 1}"
        local = {k: v for k, v in one.values.items() if k in in_template}
        made = group(target, _item(target, local, one))
        made.id += "/item"
        made.needs = (groups[-1].id,) if groups and control.sequential else ()
        groups.append(made)
    return job, run_passes(_WIRING, tuple(groups), job)


def _item(target: Draft, local: Mapping[str, str], job: Job) -> Steps:
    steps = run_passes(SHAPING, instantiate(job.formula, target, local, job), job)
    # An id that does not start with `{target}` would be the same for every item.
    members = list(walk(steps))
    rename(
        members, {s.id: f"{target.id}.{s.id}" for s in members if not s.id.startswith(target.id)}
    )
    return steps


def _filled(text: str, item: Any, index: int, values: Mapping[str, str]) -> str:
    """A variable of the bond, with the item and the run's variables put in, in one pass."""

    def fill(found: re.Match[str]) -> str:
        head, _, path = (found[2] or "").partition(".")
        if head == "item":
            value = field_of(item, path)
            return "" if value is MISSING else shield(as_text(value))
        return str(index) if found[2] == "index" else values.get(found[1], shield(found[0]))

    return EITHER.sub(fill, text)
