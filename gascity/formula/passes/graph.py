"""The graph as the engine will wait on it: no cycles, and nothing quoted that is not upstream."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

from gascity.errors import did_you_mean
from gascity.formula.conditions import named_steps
from gascity.formula.job import Job
from gascity.formula.outputs import output_references
from gascity.formula.problems import FormulaError, Problem, refuse
from gascity.formula.recipe import Gate, Guard, Until, WaitsFor
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import walk
from gascity.formula.validation import duplicates, spell_cycle

Graph = dict[str, list[str]]
"""What each step waits for."""


def check_graph(steps: Steps, job: Job) -> Steps:
    every = list(walk(steps))
    refuse(duplicates(every))
    by_id = {step.id: step for step in every}
    named: dict[str, list[str]] = defaultdict(list)
    for step in every:
        if not (step.generated or step.hidden):
            for name in {step.name, step.id}:
                named[name].append(step.id)
    graph = _waits(by_id)
    _tie_guards(graph, by_id, named)
    order = ordered(graph)
    if len(order) < len(graph):
        raise _cycle(graph, set(order), by_id)
    refuse(_resolve_reads(graph, order, by_id, named, job))
    return steps


def ordered(graph: Graph) -> list[str]:
    """Each step after what it waits for, and otherwise in the given order. Cycles are left out."""
    ids = list(graph)
    waiting = [len(graph[id]) for id in ids]
    dependents: dict[str, list[int]] = defaultdict(list)
    for place, id in enumerate(ids):
        for need in graph[id]:
            dependents[need].append(place)
    ready = [place for place, count in enumerate(waiting) if not count]
    order = []
    while ready:
        order.append(ids[heapq.heappop(ready)])
        for place in dependents.get(order[-1], ()):
            waiting[place] -= 1
            if not waiting[place]:
                heapq.heappush(ready, place)
    return order


def _waits(by_id: dict[str, Draft]) -> Graph:
    graph = {id: [_whole(need, step, by_id) for need in step.needs] for id, step in by_id.items()}
    children = defaultdict(list)
    for id, step in by_id.items():
        if step.round_of:
            graph[step.round_of].append(id)
        if step.scope and not step.teardown:
            graph[step.scope].append(_whole(id, by_id[step.scope], by_id))
        if step.hidden and step.parent:
            graph[step.parent].append(id)
        elif step.parent and not step.generated:
            children[step.parent].append(id)
    for id, step in by_id.items():
        if isinstance(step.control, WaitsFor) and not step.control.any_child:
            graph[id] += [_whole(child, step, by_id) for child in children[step.control.spawner]]
    return graph


def _whole(need: str, step: Draft, by_id: dict[str, Draft]) -> str:
    """What `step` really waits for: the outermost construct around `need` that it is not in."""
    if not by_id[need].round_of:
        return need
    around = {step.id}
    while step.round_of:
        step = by_id[step.round_of]
        around.add(step.id)
    while (construct := by_id[need].round_of) and construct not in around:
        need = construct
    return need


def _tie_guards(graph: Graph, by_id: dict[str, Draft], named: dict[str, list[str]]) -> None:
    """Make each guard need the steps that its condition names, unless they wait for it."""
    guards = [(step, step.control) for step in by_id.values() if isinstance(step.control, Guard)]
    dependents = defaultdict(list)
    for id, needs in graph.items() if guards else ():
        for need in needs:
            dependents[need].append(id)
    for guard, control in guards:
        downstream, todo = {guard.id}, [guard.id]
        while todo:
            fresh = set(dependents[todo.pop()]) - downstream
            downstream |= fresh
            todo += fresh
        for id in (id for name in named_steps(control.condition) for id in named.get(name, ())):
            if (whole := _whole(id, guard, by_id)) not in downstream:
                guard.needs += (id,)
                graph[guard.id].append(whole)
                dependents[whole].append(guard.id)


def _cycle(graph: Graph, sound: set[str], by_id: dict[str, Draft]) -> FormulaError:
    trail: dict[str, int] = {}
    id = next(id for id in graph if id not in sound)
    while id not in trail:
        trail[id] = len(trail)
        id = next(need for need in graph[id] if need not in sound)
    loop = [by_id[one] for one in list(trail)[trail[id] :]]
    shown = [step for step in loop if not step.generated] or loop
    reasons = [
        reason
        for step, need in zip(loop, [*loop[1:], loop[0]], strict=True)
        if need.id not in step.needs and (reason := _reason(step, need))
    ]
    message = "; ".join([spell_cycle([step.id for step in shown]), *dict.fromkeys(reasons)])
    return shown[0].origin.error("needs", message)


def _reason(step: Draft, need: Draft) -> str:
    """Why a step waits for one that it does not name."""
    if need.scope == step.id:
        return f'the scope "{step.name}" waits for all its members'
    if isinstance(need.control, Until):
        return f'to need a step in the until loop "{need.name}" is to wait for the whole loop'
    if isinstance(step.control, WaitsFor):
        return f'"{step.name}" waits for the children of "{step.control.spawner}"'
    return ""


def _resolve_reads(
    graph: Graph, order: list[str], by_id: dict[str, Draft], named: dict[str, list[str]], job: Job
) -> Iterator[Problem]:
    """Tie each quoted name to the latest upstream step of that name, as in the same iteration."""
    quoted = {id: found for id, step in by_id.items() if (found := _quoted(step))}
    if not quoted:
        return
    wanted = {id for names in quoted.values() for name in names for id in named.get(name, ())}
    # Sets of steps are bit masks, so a long chain does not cost a set for each of its steps.
    sources = [id for id in order if id in wanted]
    bit = {id: 1 << place for place, id in enumerate(sources)}
    masks: dict[str, int] = {}
    upstream: dict[str, int] = {}
    for id in order:
        mask = 0
        for need in graph[id]:
            mask |= upstream[need] | bit.get(need, 0)
        upstream[id] = mask
    for id, names in quoted.items():
        step = by_id[id]
        for name, key in names.items():
            if name not in masks:
                masks[name] = sum(bit[one] for one in named.get(name, ()))
            if (
                earlier := upstream[step.parent if isinstance(step.control, Gate) else id]
                & masks[name]
            ):
                step.reads = step.reads | {name: sources[earlier.bit_length() - 1]}
            elif masks[name]:
                message = f'quotes the output of "{name}", which is not upstream; add it to needs'
                yield step.origin.problem(key, message)
            elif name not in job.outside and not job.alone:
                message = f'quotes the output of "{name}", which is not a step of this run'
                yield step.origin.problem(key, message + did_you_mean(name, [*named, *job.outside]))
                return
            elif name in job.outside:
                step.reads = step.reads | {name: job.outside[name]}


def _quoted(step: Draft) -> dict[str, str]:
    """The names that a step quotes, each with a key that does so."""
    if isinstance(step.control, Gate):
        return {found.step: "gate.id" for found in output_references(step.control.id)}
    # These repeat the text of the step that does the work, or of a check whose children do.
    if step.hidden or (step.generated and step.control and step.control.kind != "command"):
        return {}
    texts = [("title", step.title), ("description", step.description), ("notes", step.notes)]
    texts += [(f"metadata.{key}", value) for key, value in step.metadata.items()]
    return {found.step: key for key, text in texts for found in output_references(text)}
