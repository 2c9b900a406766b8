"""Turns a recipe's steps into beads and into the rows that mirror them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from gascity.engine.node import Kind, Node
from gascity.engine.plan import plan
from gascity.engine.results import Contract
from gascity.formula import keys as recipe_keys
from gascity.formula.recipe import Check, Command, Gate, Guard, Retry, Step, Until, WaitsFor
from gascity.formula.rounds import next_round
from gascity.store import beads, definitions, dependencies, keys, lookouts, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.dependencies import BLOCKS, PARENT_CHILD, TRACKS
from gascity.store.runs import NODE_FIELDS, STEPS, Run, StepRow
from gascity.work import demand, routing

HIDDEN = ("until", "waits-for", "guard")


def prefix_of(bead_id: str) -> str:
    return bead_id.partition(".")[0].rpartition("-")[0] or bead_id


def bead_for(step: Step, bead_id: str, rig: str) -> Bead:
    return Bead(
        id=bead_id,
        rig=rig,
        title=step.title.strip() or step.name,
        type=step.type,
        priority=2 if step.priority is None else step.priority,
        assignee=step.assignee,
        description=step.description,
        notes=step.notes,
        metadata=dict(step.metadata),
        labels=list(step.labels),
    )


def add_steps(db: Db, run: Run, steps: Sequence[Step], number: int = 1) -> dict[str, str]:
    """Add a whole recipe, or round `number` of one control. Returns bead ids by step id."""
    new = {step.id: step for step in steps}
    shown = [step for step in steps if not (step.control and step.control.kind in HIDDEN)]
    ids = dict(
        zip((s.id for s in shown), beads.new_ids(db, prefix_of(run.id), len(shown)), strict=True)
    )

    @cache
    def id_of(ref: str) -> str:
        if ref in new:
            return ids.get(ref) or f"{run.id}#{ref}"
        return ref and runs.step_at(db, run.id, ref).id

    @cache
    def step_at(ref: str) -> Step:
        return new.get(ref) or definitions.get(db, id_of(ref))

    def row_for(node: Node, revision: int) -> StepRow:
        step = new[node.id]
        node = replace(
            node,
            id=id_of(node.id),
            label=step.id.removeprefix(run.formula + "."),
            needs=tuple(map(id_of, node.needs)),
            after=tuple(map(id_of, node.after)),
            owner=id_of(node.owner),
            scope=id_of(node.scope),
        )
        retried = step.round_of and isinstance(step_at(step.round_of).control, Retry)
        strict = step.metadata.get(recipe_keys.ON_FAIL) == "abort_scope"
        return StepRow(
            **{name: getattr(node, name) for name in NODE_FIELDS},
            run=run.id,
            ref=step.id,
            name=step.name,
            contract=Contract.ATTEMPT if retried else Contract.STRICT if strict else Contract.PLAIN,
            output_required=step.metadata.get(recipe_keys.OUTPUT_JSON_REQUIRED) == "true",
            command=isinstance(step.control, Command),
            hidden=step.id not in ids,
            awaits=awaits(step),
            revision=revision,
        )

    def awaits(step: Step) -> str:
        match step.control:
            case WaitsFor(spawner=spawner):
                return id_of(spawner) or run.id
            case Guard():
                return run.id
            case Gate(type="mail"):
                return lookouts.MAIL
        return ""

    nodes = plan(steps, step_at, number=number, graph=run.graph, tolerant=run.tolerant)
    rows = list(map(row_for, nodes, runs.next_revisions(db, run.id, len(nodes))))
    root = beads.get(db, run.id)
    made = []
    for row in rows:
        if not row.hidden:
            bead = bead_for(new[row.ref], row.id, run.rig)
            bead.ephemeral = root.ephemeral
            bead.metadata[keys.ROOT_BEAD_ID] = run.id
            bead.metadata.setdefault(recipe_keys.STEP_REF, row.ref)
            routing.route_step(db, run, row, bead)
            row.pool = demand.step_pool(db, row, bead)
            made.append(bead)
    beads.insert(db, *made)
    STEPS.insert(db, *rows)
    definitions.insert(db, ((row.id, new[row.ref]) for row in rows))

    edges = [(ids[s.id], id_of(need), BLOCKS) for s in shown for need in s.needs]
    for step in shown:
        if run.graph:
            edges.append((ids[step.id], run.id, TRACKS))
        else:
            edges.append((ids[step.id], ids.get(step.parent, run.id), PARENT_CHILD))
    for row in rows:
        if row.kind is Kind.FINALIZE:
            edges.append((run.id, row.id, BLOCKS))
        elif row.owner and new[row.ref].round_of not in new and not row.hidden:
            edges.append((row.owner, row.id, BLOCKS))
    dependencies.insert(db, (edge for edge in edges if "#" not in edge[0] + edge[1]), planned=True)
    return ids


def add_round(db: Db, run: Run, control: StepRow) -> None:
    """Make the round that a check, retry or until loop has just been given."""
    first = runs.round_of(db, control.id, 1)
    for row in first:
        if row.kind in (Kind.CHECK, Kind.RETRY, Kind.UNTIL):
            first += runs.round_of(db, row.id, 1)
    template = [definitions.get(db, row.id) for row in first]
    steps = next_round(definitions.get(db, control.id), template, control.rounds)
    add_steps(db, run, steps, control.rounds)


def budget_of(db: Db, control: StepRow) -> int:
    """How many rounds its formula allows a check, retry or until loop."""
    loop = definitions.get(db, control.id).control
    assert isinstance(loop, Check | Retry | Until)
    return loop.max_attempts
