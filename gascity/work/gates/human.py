"""A gate that a person opens. So is any gate whose type is unknown."""

from gascity.formula.recipe import Gate
from gascity.work.probe import Finding, Scene

WAITING = "waiting for approval"


def look(scene: Scene, gate: Gate) -> Finding:
    return Finding(reason=WAITING)
