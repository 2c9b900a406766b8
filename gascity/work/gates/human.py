"""A gate that a person opens. So is any gate whose type is unknown."""

from typing import TYPE_CHECKING

from gascity.work.probe import Finding, Scene

if TYPE_CHECKING:  # Slow to import, and `gc status` comes here.
    from gascity.formula.recipe import Gate

WAITING = "waiting for approval"


def look(scene: Scene, gate: "Gate") -> Finding:
    return Finding(reason=WAITING)
