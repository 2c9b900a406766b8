"""`on_complete` and `tally`: controls that follow a step, and that its dependents wait for."""

from gascity.formula import keys
from gascity.formula.job import Job
from gascity.formula.passes.scopes import control_for
from gascity.formula.placeholders import compact_json
from gascity.formula.recipe import Fanout, Tally, WaitsFor
from gascity.formula.schema import Draft, OnCompleteSpec, Steps, TallySpec
from gascity.formula.tree import walk


def add_fanouts(steps: Steps, job: Job) -> Steps:
    controls: list[Draft] = []
    last: dict[str, str] = {}
    for step in walk(steps):
        if step.on_complete:
            job.budget.add_steps(2 if step.tally else 1, step.origin)
            step.metadata = step.metadata | {keys.OUTPUT_JSON_REQUIRED: "true"}
            controls.append(_fanout(step, step.on_complete))
            if step.tally:
                controls.append(_tally(step, step.tally, controls[-1]))
            last[step.id] = controls[-1].id
    for step in walk(steps) if last else ():
        # A step that asks for any child does not want to wait for them all.
        step.needs += tuple(
            last[need]
            for need in step.needs
            if need in last and WaitsFor(need, any_child=True) not in step.holds
        )
    return steps + tuple(controls)


def _fanout(source: Draft, spec: OnCompleteSpec) -> Draft:
    step = control_for(source, "fanout", f"Expand fanout for {source.title}")
    step.control = Fanout(
        source=source.id,
        for_each=spec.for_each,
        bond=spec.bond,
        vars=dict(spec.vars),
        sequential=spec.sequential,
        title=source.title,
        description=source.description,
    )
    step.metadata |= {
        keys.FOR_EACH: spec.for_each,
        keys.BOND: spec.bond,
        keys.FANOUT_MODE: "sequential" if spec.sequential else "parallel",
    }
    if spec.vars:
        step.metadata[keys.BOND_VARS] = compact_json(spec.vars)
    return step


def _tally(source: Draft, spec: TallySpec, fanout: Draft) -> Draft:
    step = control_for(source, "tally", f"Tally votes for {source.title}")
    step.needs = (fanout.id,)
    step.control = Tally(fanout.id, spec.mode or "majority", spec.vote_field)
    step.metadata[keys.TALLY_MODE] = step.control.mode
    if spec.vote_field:
        step.metadata[keys.VOTE_FIELD] = spec.vote_field
    return step
