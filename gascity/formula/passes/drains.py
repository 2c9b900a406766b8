"""`drain`: a step that runs a formula for each member of the input convoy."""

from gascity.formula import keys
from gascity.formula.job import Job
from gascity.formula.recipe import Drain
from gascity.formula.schema import Steps
from gascity.formula.tree import walk

_DEFAULT_UNITS = 100


def mark_drains(steps: Steps, job: Job) -> Steps:
    for step in walk(steps):
        if not (drain := step.drain):
            continue
        shared = drain.context == "shared"
        on_failure = drain.on_item_failure or ("skip_remaining" if shared else "continue")
        step.control = Drain(
            formula=drain.formula.strip(),
            shared=shared,
            exclusive=drain.member_access == "exclusive",
            max_units=drain.max_units or _DEFAULT_UNITS,
            skip_remaining=on_failure == "skip_remaining",
            continuation_group=drain.continuation_group,
        )
        optional = {
            keys.DRAIN_MAX_UNITS: str(drain.max_units or ""),
            keys.DRAIN_CONTINUATION_GROUP: drain.continuation_group,
            keys.DRAIN_ITEM_SINGLE_LANE: "true" if drain.item.single_lane else "",
        }
        step.metadata = step.metadata | {
            keys.KIND: "drain",
            keys.DRAIN_CONTEXT: drain.context,
            keys.DRAIN_FORMULA: drain.formula,
            keys.DRAIN_MEMBER_ACCESS: drain.member_access or "read",
            keys.DRAIN_ON_ITEM_FAILURE: on_failure,
            **{key: value for key, value in optional.items() if value},
        }
    return steps
