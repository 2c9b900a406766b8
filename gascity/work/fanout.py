"""`on_complete` and `tally`: steps made from a step's output, and a count of their votes."""

import re
from collections import Counter
from typing import Any

from gascity.engine.node import Kind, Outcome, Result
from gascity.errors import GasCityError
from gascity.formula.fanout import fan_out
from gascity.formula.library import Snapshot
from gascity.formula.outputs import MISSING, as_text, field_of
from gascity.formula.recipe import Fanout, Tally
from gascity.store import beads, definitions, keys, runs
from gascity.store.database import Db
from gascity.store.runs import SNAPSHOTS, STEPS, Run, StepRow
from gascity.work import materialize
from gascity.work.outputs import output_of
from gascity.work.probe import Finding, Scene


def spawn(db: Db, run: Run, step: StepRow) -> None:
    defined = definitions.get(db, step.id)
    fanout = defined.control
    assert isinstance(fanout, Fanout)
    source = runs.step_at(db, run.id, fanout.source)
    items = field_of({"output": output_of(beads.get(db, source.id))}, fanout.for_each)
    if not isinstance(items, list):
        problem = "missing from" if items is MISSING else "not a list in"
        raise GasCityError(f"{fanout.for_each} is {problem} the output of {source.label}")
    frozen = SNAPSHOTS.get(db, run.id)
    steps = fan_out(Snapshot(frozen.formulas), defined, items, frozen.variables)
    ids = materialize.add_steps(db, run, steps, step.rounds)
    if step.soft and fanout.sequential:  # Each voter has its turn, whatever came of the one before.
        item = {bead: _item_of(step, ref) for ref, bead in ids.items()}
        for row in (STEPS.get(db, bead) for bead in item):
            earlier = [need for need in row.needs if item.get(need, item[row.id]) != item[row.id]]
            own = [need for need in row.needs if need not in earlier]
            STEPS.update(db, row, needs=own, after=[*row.after, *earlier])


def _item_of(fanout: StepRow, ref: str) -> list[str]:
    stem = re.escape(fanout.ref.removesuffix("-fanout"))
    return re.findall(rf"^{stem}\.item\.(\d+)", ref)


def tally(scene: Scene) -> Finding:
    with scene.store.read() as db:
        rule = definitions.get(db, scene.step.id).control
        assert isinstance(rule, Tally)
        fanout = runs.step_at(db, scene.run.id, rule.fanout)
        voters = sinks(db, fanout)
        votes = [_vote(db, voter, rule.vote_field) for voter in voters]
    passed, verdict = _count(rule.mode, voters, votes)
    return Finding(
        Result.PASS if passed else Result.HARD,
        "" if passed else verdict,
        metadata={keys.TALLY_RESULT: verdict},
    )


def sinks(db: Db, fanout: StepRow) -> list[StepRow]:
    """Each item's last steps, even if the next item of a sequential fan-out needs them."""
    made = runs.round_of(db, fanout.id, fanout.rounds)
    steps = [step for step in made if step.kind is not Kind.RECORD and not step.hidden]
    item = {step.id: _item_of(fanout, step.ref) for step in steps}
    needed = {need for step in steps for need in step.needs if item.get(need) == item[step.id]}
    return [step for step in steps if step.id not in needed]


def _vote(db: Db, voter: StepRow, vote_field: str) -> str | None:
    """None for a voter that failed or said nothing: it counts, but for no value."""
    if not vote_field:
        return voter.outcome if voter.outcome in (Outcome.PASS, Outcome.FAIL) else None
    value: Any = MISSING
    if voter.outcome is Outcome.PASS:
        value = field_of(output_of(beads.get(db, voter.id)), vote_field)
    return None if value is MISSING else as_text(value)


def _count(mode: str, voters: list[StepRow], votes: list[str | None]) -> tuple[bool, str]:
    if not voters:
        return True, "no-voters"
    if mode == "any-pass":
        passed = any(voter.outcome is Outcome.PASS for voter in voters)
        return passed, "any-pass" if passed else "no-pass"
    leader, count = Counter(votes).most_common(1)[0]
    if mode == "unanimous":
        return (
            (True, leader)
            if leader is not None and count == len(votes)
            else (False, "not-unanimous")
        )
    return (
        (True, leader) if leader is not None and count * 2 > len(votes) else (False, "no-majority")
    )
