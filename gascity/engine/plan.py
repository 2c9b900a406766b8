"""Turns a recipe's steps into the engine's nodes.

A recipe's edges are the ones that packs see on beads. The engine's differ in three ways: a need
on a step inside a check, retry or loop is a need on the whole of it; a scope-check stands for its
subject; and what a step waits for without saying so (its scope's members, its gate) is spelled out.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from gascity.engine.node import Kind, Node
from gascity.errors import GasCityError
from gascity.formula import keys
from gascity.formula.recipe import Check, Gate, Guard, Marker, Retry, Step, Tally, Until, WaitsFor

KINDS = {
    "command": Kind.WORK,
    "check": Kind.CHECK,
    "retry": Kind.RETRY,
    "until": Kind.UNTIL,
    "fanout": Kind.FANOUT,
    "drain": Kind.DRAIN,
    "tally": Kind.TALLY,
    "gate": Kind.GATE,
    "waits-for": Kind.GATE,
    "guard": Kind.GATE,
    "scope": Kind.SCOPE,
    "scope-check": Kind.RECORD,
    "spec": Kind.RECORD,
    "finalize": Kind.FINALIZE,
}


def plan(
    steps: Sequence[Step],
    earlier: Callable[[str], Step],
    *,
    number: int = 1,
    graph: bool = True,
    tolerant: bool = False,
) -> list[Node]:
    """Nodes for `steps`, by step id: a whole recipe, or round `number` of one control.

    `earlier` finds a step that the run already has.
    """
    planner = _Planner(steps, earlier)
    if not graph:
        planner.nest()
    planner.imply()
    nodes = {step.id: planner.node(step, number, tolerant) for step in steps}
    planner.connect(nodes)
    _refuse_cycles(nodes)
    return list(nodes.values())


def lane(group: str) -> str:
    """A continuation group's name can hold a variable's value, which Temporal must not see."""
    return hashlib.sha256(group.encode()).hexdigest()[:12] if group else ""


class _Planner:
    def __init__(self, steps: Sequence[Step], earlier: Callable[[str], Step]) -> None:
        self.steps = {step.id: step for step in steps}
        self.earlier = earlier
        self.needs = {step.id: list(step.needs) for step in steps}
        self.members: defaultdict[str, list[str]] = defaultdict(list)

    def step(self, step_id: str) -> Step:
        return self.steps.get(step_id) or self.earlier(step_id)

    def controls(self, step: Step) -> Iterator[Step]:
        """The controls that repeat this step, innermost first."""
        while step.round_of:
            step = self.step(step.round_of)
            yield step

    def nest(self) -> None:
        """A v1 parent contains its children: they share its needs, and it ends last."""
        for step in self.steps.values():
            if step.parent in self.steps and _is_work(step):
                family = [self.steps[step.parent]]
                while family[-1].parent in self.steps:
                    family.append(self.steps[family[-1].parent])
                inherited = [need for elder in family for need in elder.needs]
                self.needs[step.id] += [n for n in inherited if not self._under(n, family[-1].id)]
        leading = {s.parent for s in self.steps.values() if s.parent in s.needs}
        for step in self.steps.values():
            if step.parent in self.steps and _is_work(step) and step.parent not in leading:
                self.needs[step.parent].append(step.id)

    def _under(self, step_id: str, elder: str) -> bool:
        while step_id in self.steps and step_id != elder:
            step_id = self.steps[step_id].parent
        return step_id == elder

    def imply(self) -> None:
        gates = {
            s.id: s for s in self.steps.values() if isinstance(s.control, Gate | WaitsFor | Guard)
        }
        for gate in gates.values():
            # A timer starts, and a person is asked, only when the step is otherwise ready.
            held = self.step(gate.parent)
            inner = {s.id for s in map(self.step, held.needs) if s.round_of == held.id}
            self.needs[gate.id] += [n for n in held.needs if n not in gates and n not in inner]
            self.needs[held.id].append(gate.id)
        for step in self.steps.values():
            if step.scope in self.steps and not step.teardown and not _is_record(step):
                self.members[step.scope].append(step.id)
                self.needs[step.scope].append(step.id)
            # A control's first round waits for the control's gates.
            for control in self.controls(step):
                self.needs[step.id] += [n for n in self.needs.get(control.id, ()) if n in gates]

    def node(self, step: Step, number: int, tolerant: bool) -> Node:
        control = step.control
        kind = KINDS[control.kind] if control else Kind.WORK
        holder = self.step(step.parent) if kind is Kind.GATE else step
        scope = step.scope or holder.scope
        on_fail = step.metadata.get(keys.ON_FAIL, "continue" if tolerant else "")
        node = Node(
            id=step.id,
            kind=kind,
            owner=step.round_of,
            round=0 if not step.round_of else 1 if step.round_of in self.steps else number,
            scope=scope if scope and self.step(scope).round_of == step.round_of else "",
            teardown=holder.teardown,
            tolerant=on_fail == "continue" and kind is not Kind.GATE,
            lane=lane(step.metadata.get(keys.CONTINUATION_GROUP, "")) if control is None else "",
            priority=2 if step.priority is None else step.priority,
        )
        if isinstance(control, Check | Retry | Until):
            node.budget, node.rounds = control.max_attempts, 1
        if isinstance(control, Retry):
            node.soft = control.soft_fail
        return node

    def connect(self, nodes: dict[str, Node]) -> None:
        needs: dict[str, dict[str, None]] = {step_id: {} for step_id in nodes}
        after: dict[str, dict[str, None]] = {step_id: {} for step_id in nodes}
        for step in self.steps.values():
            if isinstance(step.control, Marker) and step.control.kind != "scope":
                needs[step.id] = {step.control.subject: None} if _is_record(step) else {}
                continue
            if isinstance(step.control, Tally):
                nodes[step.control.fanout].soft = True  # Failed voters are the tally's to count.
            if step.teardown:
                members = (self._lift(member, step) for member in self.members[step.scope])
                after[step.id] |= {member: None for member in members if member != step.id}
            for need in (self._lift(need, step) for need in self.needs[step.id]):
                if need == step.id:
                    continue
                around = {control.id for control in self.controls(self.step(need))}
                crossed = [c for c in self.controls(step) if c.id not in around]
                if any(control.id == need for control in crossed):
                    continue
                for inner, waiter in enumerate((step, *crossed)):
                    if waiter.id in nodes:
                        regardless = any(control.teardown for control in crossed[inner:])
                        (after if regardless else needs)[waiter.id][need] = None
        for step in self.steps.values():
            nodes[step.id].needs, nodes[step.id].after = (
                tuple(needs[step.id]),
                tuple(after[step.id]),
            )
            loop = nodes.get(step.round_of)
            if loop and loop.kind is Kind.UNTIL and step.scope and not nodes[step.id].scope:
                loop.scope = loop.scope or step.scope

    def _lift(self, need_id: str, step: Step) -> str:
        need = self.step(need_id)
        if isinstance(need.control, Marker) and need.control.kind == "scope-check":
            need = self.step(need.control.subject)
        shared = {control.id for control in self.controls(step)}
        while need.round_of and need.round_of not in shared:
            need = self.step(need.round_of)
        return need.id


def _is_work(step: Step) -> bool:
    return step.control is None or KINDS[step.control.kind] is Kind.WORK


def _is_record(step: Step) -> bool:
    return step.control is not None and KINDS[step.control.kind] is Kind.RECORD


def _refuse_cycles(nodes: dict[str, Node]) -> None:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for node in nodes.values():
        sorter.add(node.id, *node.needs, *node.after)
        if node.owner:
            sorter.add(node.owner, node.id)
    try:
        sorter.prepare()
    except CycleError as error:
        raise GasCityError("steps wait for each other: " + " -> ".join(error.args[1])) from None
