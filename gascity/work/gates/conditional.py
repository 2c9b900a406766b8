"""Gas Town's mark on a step that applies only in some cases, which the step's own text spells out.

Its `condition` is a word for the agent, and nothing that could be evaluated. So the gate is open,
and the agent decides.
"""

from gascity.engine.node import Result
from gascity.formula.recipe import Gate
from gascity.work.probe import Finding, Scene

TYPE = "conditional"


def look(scene: Scene, gate: Gate) -> Finding:
    return Finding(Result.PASS)
