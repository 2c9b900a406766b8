"""`workflow-finalize`: the step that needs the last steps, and the verdict of each scope."""

from gascity.formula import keys
from gascity.formula.job import Job
from gascity.formula.recipe import Marker
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import unique, walk

FINALIZE = "workflow-finalize"


def add_finalize(steps: Steps, job: Job) -> Steps:
    if not job.graph or not steps:
        return steps
    visible = [step for step in walk(steps) if not step.hidden]
    needed = {need for step in visible for need in step.needs}
    ends = []
    for step in visible:
        kind = step.metadata.get(keys.KIND)
        if kind == "scope" and step.generated:
            # An iteration may fail and be repeated; the verdict is that of the outermost check.
            if keys.SCOPE_REF not in step.metadata:
                ends.append(step.round_of)
        elif kind == "scope" or (step.id not in needed and kind not in ("spec", FINALIZE)):
            ends.append(step.id)
    finalize = Draft(id=FINALIZE, title="Finalize workflow", metadata={keys.KIND: FINALIZE})
    finalize.origin, finalize.name, finalize.generated = job.formula.origin, FINALIZE, True
    finalize.needs, finalize.control = unique(ends), Marker("finalize")
    return (*steps, finalize)
