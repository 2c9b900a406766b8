"""Reads a step's result off its bead, as the bead closes."""

import json
import re
from pathlib import Path

from gascity.engine.node import Result
from gascity.engine.results import Closing, classify
from gascity.formula.keys import ATTEMPT
from gascity.store import beads, keys
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import StepRow
from gascity.store.sessions import SESSIONS


def result_of(db: Db, step: StepRow, bead: Bead) -> tuple[Result, str]:
    closing = Closing(
        outcome=bead.text(keys.OUTCOME),
        failure_class=bead.text(keys.FAILURE_CLASS),
        failure_reason=bead.text(keys.FAILURE_REASON),
        undelivered=_bad_output(step, bead) or _bad_artifact(db, step, bead),
    )
    return classify(closing, step.contract)


def stated_work_dir(bead: Bead) -> str:
    return bead.text(keys.PLAIN_WORK_DIR) or bead.text(keys.WORK_DIR)


def _bad_output(step: StepRow, bead: Bead) -> str:
    if not step.output_required:
        return ""
    if not bead.text(keys.OUTPUT_JSON):
        return "missing_required_output_json"
    try:
        json.loads(bead.text(keys.OUTPUT_JSON))
    except ValueError:
        return "invalid_required_output_json"
    return ""


def _bad_artifact(db: Db, step: StepRow, bead: Bead) -> str:
    listed = [
        bead.text(keys.REQUIRED_ARTIFACT),
        *re.split("[,\n]", bead.text(keys.REQUIRED_ARTIFACTS)),
    ]
    names = [name.strip() for name in listed if name.strip()]
    if not names:
        return ""
    holder = SESSIONS.find(db, step.holder)
    base = Path(holder.work_dir) if holder else Path.cwd()
    tree = (base / (stated_work_dir(bead) or stated_work_dir(beads.get(db, step.run)))).resolve()
    fills = {"worktree": tree, "root": step.run, "root_id": step.run, "attempt": bead.text(ATTEMPT)}
    for name in names:
        path = (tree / re.sub(r"\{(\w+)\}", lambda m: str(fills.get(m[1], m[0])), name)).resolve()
        if not path.is_relative_to(tree):
            return "required_artifact_outside_worktree"
        if not path.exists():
            return "missing_required_artifact"
        if not path.is_file() or not path.stat().st_size:
            return "empty_required_artifact"
    return ""
