"""What a worker is told about its step."""

from gascity.city.layout import Layout
from gascity.engine.node import Kind, Outcome
from gascity.store import beads, convoys, keys, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import STEPS, StepRow
from gascity.work import checks

MOST_NEEDS = 30
LONGEST_RESULT = 2000

CLOSING = """\
## When you are done

Commit your work, then close the bead:

    bd update {id} --set-metadata {outcome}=pass --status closed --notes "<what you did>"

If you cannot finish it, say so. Use `transient` instead of `hard` if trying again may help:

    bd update {id} --set-metadata {outcome}=fail --set-metadata {failure_class}=hard \
--set-metadata {failure_reason}="<why>" --status closed

Then end your turn. Further steps will be sent to you, so there is no need to poll for them."""

OUTPUT = "This step must leave JSON for later steps: `--set-metadata {output}='<json>'`."

REMINDER = """\
Your turn ended while bead {id} was still open, so its step does not count as done. Finish it if \
it is not finished, and close it either way."""

INTERRUPTED = """\
Work on this step was interrupted. Look at what has been done already before you go on."""


def for_step(db: Db, layout: Layout, step: StepRow) -> str:
    bead = beads.get(db, step.id)
    parts = [f"# Your step: {bead.title}", f"Bead: {bead.id}", bead.description.strip()]
    if bead.notes:
        parts += ["## Notes", bead.notes.strip()]
    if attached := beads.find(db, bead.text(keys.ATTACHED_MOLECULE)):
        parts += [f"## Follow molecule {attached.id}", attached.description.strip()]
    parts += _subject(db, step)
    if results := _results(db, step):
        parts += ["## Results of the steps that it needs", *results]
    parts += _feedback(db, layout, step)
    if step.output_required:
        parts.append(OUTPUT.format(output=keys.OUTPUT_JSON))
    return join(*parts)


def closing(step: StepRow) -> str:
    return CLOSING.format(
        id=step.id,
        outcome=keys.OUTCOME,
        failure_class=keys.FAILURE_CLASS,
        failure_reason=keys.FAILURE_REASON,
    )


def reminder(step: StepRow) -> str:
    return join(REMINDER.format(id=step.id), closing(step))


def join(*parts: str) -> str:
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def _subject(db: Db, step: StepRow) -> list[str]:
    """What the run was started on. A formula does not have to mention it."""
    convoy = beads.find(db, beads.get(db, step.run).text(keys.INPUT_CONVOY))
    if convoy is None:
        return []
    heading = "## What this run works on"
    if keys.SYNTHETIC not in convoy.metadata:
        return [heading, f"Convoy {convoy.id}: {convoy.title} (`gc convoy status {convoy.id}`)"]
    members = convoys.members(db, convoy.id)
    return [heading, *(f"Bead {m.id}: {m.title} (`bd show {m.id}`)" for m in members)]


def _results(db: Db, step: StepRow) -> list[str]:
    needs = [STEPS.get(db, need) for need in step.needs[:MOST_NEEDS]]
    results = [_result(need, beads.get(db, need.id)) for need in needs if not need.hidden]
    if len(step.needs) > MOST_NEEDS:
        results.append(f"There are {len(step.needs) - MOST_NEEDS} more: `bd show {step.id}`.")
    return results


def _result(need: StepRow, bead: Bead) -> str:
    lines = [f"### {need.label} ({bead.id}): {need.outcome}"]
    said = bead.close_reason if bead.close_reason != need.outcome else ""
    for label, text in (
        ("Closed with", said),
        ("Notes", bead.notes),
        ("Output", bead.text(keys.OUTPUT_JSON)),
    ):
        if text:
            cut = f" … (`bd show {bead.id}` has the rest)" if len(text) > LONGEST_RESULT else ""
            lines.append(f"{label}: {text[:LONGEST_RESULT]}{cut}")
    return "\n".join(lines)


def _feedback(db: Db, layout: Layout, step: StepRow) -> list[str]:
    """Why each loop around this step is going round again."""
    parts = []
    while step.owner:
        control, earlier = STEPS.get(db, step.owner), step.round - 1
        if earlier and control.kind in (Kind.CHECK, Kind.RETRY):
            failed = [
                s for s in runs.round_of(db, control.id, earlier) if s.outcome is Outcome.FAIL
            ]
            why = "\n".join(f"{s.label}: {s.reason}" for s in failed if s.kind is not Kind.SCOPE)
            why = why or checks.output(db, layout, control, earlier) or checks.logged(db, control)
            what = "failed" if failed else "did not pass its check"
            parts += [f"## Attempt {earlier} {what}", why]
        step = control
    return parts
