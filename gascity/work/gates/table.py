"""What each type of gate waits for, and the timeout that they share."""

from collections.abc import Callable
from dataclasses import replace

from gascity.durations import seconds
from gascity.engine.node import Result
from gascity.formula.recipe import Gate, Guard, WaitsFor
from gascity.store import definitions
from gascity.work import conditions, offspring, outputs
from gascity.work.gates import conditional, github, human, mail, timer
from gascity.work.probe import Finding, Scene

TYPES: dict[str, Callable[[Scene, Gate], Finding]] = {
    "human": human.look,
    "timer": timer.look,
    "gh:pr": github.pull_request,
    "gh:run": github.workflow_run,
    "mail": mail.look,
    conditional.TYPE: conditional.look,
}


def probe(scene: Scene) -> Finding:
    with scene.store.read() as db:
        defined = definitions.get(db, scene.step.id)
        gate = defined.control
        if isinstance(gate, Gate):
            gate = replace(gate, id=outputs.filler(db, scene.step, defined)("gate.id"))
    if isinstance(gate, WaitsFor):
        return offspring.probe(scene, gate)
    if isinstance(gate, Guard):
        return conditions.guard(scene, gate)
    assert isinstance(gate, Gate)
    finding = TYPES.get(gate.type, human.look)(scene, gate)
    if finding.result or not gate.timeout:
        return finding
    deadline = scene.now - scene.waited + seconds(gate.timeout)
    if scene.now >= deadline:
        return Finding(Result.HARD, f"timed out after {gate.timeout}, {finding.reason}")
    return replace(finding, due=min(finding.due or deadline, deadline))
