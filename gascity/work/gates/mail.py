"""A gate that opens when mail arrives whose subject holds its `id`, or else its bead's id."""

from gascity.engine.node import Result
from gascity.formula.recipe import Gate
from gascity.store import keys, lookouts
from gascity.work.probe import Finding, Scene


def look(scene: Scene, gate: Gate) -> Finding:
    wanted = gate.id or scene.step.id
    with scene.store.read() as db:
        message = lookouts.mail_for(db, scene.step, wanted)
    if message:
        return Finding(Result.PASS, metadata={keys.GATE_MESSAGE: message})
    return Finding(reason=f'waiting for mail with "{wanted}" in its subject')
