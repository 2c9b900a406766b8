"""A step's `gc.output_json`, and its use in the text of later steps."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gascity.engine.node import Outcome
from gascity.errors import GasCityError
from gascity.formula.outputs import FORGONE, fill_outputs, quoting_texts
from gascity.formula.recipe import Step
from gascity.store import beads, definitions, keys, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import STEPS, StepRow


def output_of(bead: Bead) -> Any:
    """None if it has none."""
    try:
        return json.loads(bead.text(keys.OUTPUT_JSON) or "null")
    except ValueError as error:
        raise GasCityError(f"{keys.OUTPUT_JSON} of {bead.id} is not JSON: {error}") from None


def filler(db: Db, step: StepRow, defined: Step) -> Callable[[str], str]:
    """Gives one of a step's `quoting_texts`, with the outputs that its author quoted filled in."""
    sources = {name: runs.step_at(db, step.run, ref) for name, ref in defined.reads.items()}
    quoted = {name: _quotable(db, _latest(db, s, step)) for name, s in sources.items()}
    texts = quoting_texts(defined) | defined.shielded
    return lambda key: fill_outputs(texts[key], quoted.__getitem__)


def _quotable(db: Db, source: StepRow) -> Any:
    """Teardown, and whatever else runs after a failure, must not fail for want of its output."""
    output = beads.get(db, source.id)
    if source.outcome is Outcome.PASS and not source.reason:
        return output_of(output)
    with suppress(GasCityError):
        return output_of(output) or FORGONE
    return FORGONE


def fill(db: Db, step: StepRow) -> None:
    """Put the outputs that a step quotes into its bead, as it is released."""
    defined = definitions.find(db, step.id)
    if defined is None or not defined.reads:
        return
    filled = filler(db, step, defined)
    before = beads.get(db, step.id)
    bead = before.copy()
    bead.title, bead.description = filled("title"), filled("description")
    bead.title = bead.title.strip() or before.title
    if before.notes == defined.notes:
        bead.notes = filled("notes")
    for key, value in defined.metadata.items():
        if (text := filled(f"metadata.{key}")) != value:
            bead.metadata[key] = text
    beads.update(db, before, bead)


def _latest(db: Db, source: StepRow, reader: StepRow) -> StepRow:
    """A recipe names a step in a loop's first round; from outside the loop, its last is meant."""
    around = set()
    while reader.owner:
        around.add(reader.owner)
        reader = STEPS.get(db, reader.owner)
    path = [source]
    while path[-1].owner and path[-1].owner not in around:
        path.append(STEPS.get(db, path[-1].owner))
    found = path.pop()
    for first in reversed(path):
        last = runs.round_of(db, found.id, found.rounds)
        found = next(s for s in last if (s.name, s.kind) == (first.name, first.kind))
    return found
