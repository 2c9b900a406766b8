"""`drain`: one run for each member of the input convoy.

In the parent each member is a hidden step, an item. Releasing it starts a child workflow, which
cooks its own run; so a drain of thousands makes beads and worktrees only for those under way.
"""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from gascity.engine.node import Kind, Outcome, Result, State, child_of, item_of
from gascity.errors import GasCityError
from gascity.formula.keys import CONTINUATION_GROUP
from gascity.formula.library import Snapshot
from gascity.formula.recipe import Drain
from gascity.formula.variables import CONVOY_ID, ISSUE
from gascity.git.merging import ConflictError
from gascity.store import beads, convoys, definitions, dependencies, keys, runs
from gascity.store.beads import Bead
from gascity.store.database import Db, Store, StoreError
from gascity.store.runs import RUNS, SNAPSHOTS, STEPS, Run, StepRow
from gascity.work import cook, demand, edit, halt, materialize, workspace
from gascity.work.probe import Finding, Scene
from gascity.work.resume import resume

DEEPEST = 8
_ITEM = ".item"


def spawn(db: Db, run: Run, step: StepRow) -> None:
    drain = _drain_of(db, step.id)
    convoy = SNAPSHOTS.get(db, run.id).variables[CONVOY_ID]
    members = {m.id: m for m in convoys.members(db, convoy) if m.status != beads.CLOSED}
    if len(members) > drain.max_units:
        raise GasCityError(
            f"limit_exceeded: {convoy} has {len(members)} open members, "
            f"and max_units is {drain.max_units}"
        )
    if run.id.count(_ITEM) >= DEEPEST:
        raise GasCityError(f"drains are nested more than {DEEPEST} deep")
    if drain.exclusive:
        for member in members.values():
            _reserve(db, member, step)
    waits = {
        member: [other for other in dependencies.blockers(db, member) if other in members]
        for member in members
    }
    order = _in_order(waits)
    ids = {member: item_of(run.id, _run_id(step.id, n)) for n, member in enumerate(order, 1)}
    rows = [
        StepRow(
            id=ids[member],
            run=run.id,
            ref=f"{step.ref}.item.{index + 1}",
            label=f"{step.label}.item.{index + 1}",
            name=step.name,
            kind=Kind.ITEM,
            hidden=True,
            awaits=member,
            owner=step.id,
            round=step.rounds,
            needs=tuple(ids[other] for other in waits[member]),
            after=(ids[order[index - 1]],) if drain.shared and index else (),
            scope=step.id if drain.skip_remaining else "",
            priority=members[member].priority,
            revision=revision,
        )
        for (index, member), revision in zip(
            enumerate(order), runs.next_revisions(db, run.id, len(order)), strict=True
        )
    ]
    STEPS.insert(db, *rows)
    for row in rows:
        STEPS.update(db, row, pool=demand.step_pool(db, row))
    control = beads.get(db, step.id)
    control.metadata[keys.DRAIN_COUNT] = str(len(rows))
    edit.save(db, control)


def _run_id(drain: str, number: int) -> str:
    return f"{drain}{_ITEM}{number}"


def _drain_of(db: Db, step_id: str) -> Drain:
    drain = definitions.get(db, step_id).control
    assert isinstance(drain, Drain)
    return drain


def _in_order(waits: dict[str, list[str]]) -> list[str]:
    """The convoy's own order, except that a member comes after those that it waits for."""
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        raise GasCityError("members wait for each other: " + " -> ".join(error.args[1])) from None
    placed: dict[str, None] = {}
    stack = list(reversed(waits))
    while stack:
        if ahead := [other for other in waits[stack[-1]] if other not in placed]:
            stack += reversed(ahead)
        else:
            placed[stack.pop()] = None
    return list(placed)


def _reserve(db: Db, member: Bead, step: StepRow) -> None:
    other = STEPS.find(db, member.text(keys.DRAIN_RESERVATION))
    if other and other.id != step.id and other.state is not State.DONE:
        raise GasCityError(f"{member.id} is reserved by the drain {other.id}")
    member.metadata[keys.DRAIN_RESERVATION] = step.id
    edit.save(db, member)


def _startable(db: Db, run_id: str) -> StepRow | None:
    """The item that `run_id` is to be the run of, if it is time for that."""
    drain = STEPS.find(db, run_id.rpartition(".")[0])
    item = STEPS.find(db, item_of(drain.run, run_id)) if drain else None
    if item is None or item.state is not State.RELEASED or item.result or not item.pool:
        return None
    return item if halt.is_spared(db, RUNS.get(db, item.run), item) else None


def shared_before(db: Db, run: Run) -> Iterator[str]:
    """The runs of the items before this one in a shared drain, latest first."""
    drain, _, number = run.id.rpartition(_ITEM)
    if run.parent and number.isdigit() and _drain_of(db, drain).shared:
        yield from (_run_id(drain, n) for n in range(int(number) - 1, 0, -1))


def start(store: Store, run_id: str) -> None:
    """Cook an item's run, unless it exists or is not wanted."""
    with store.read() as db:
        if RUNS.find(db, run_id) or not _startable(db, run_id):
            return
    with store.write(durable=False) as db:
        if (item := _startable(db, run_id)) and not RUNS.find(db, run_id):
            try:
                with db.savepoint():
                    _cook(db, item)
            except StoreError:
                raise
            except GasCityError as error:
                runs.report(db, item, result=Result.HARD, reason=str(error))


def _cook(db: Db, item: StepRow) -> None:
    parent, drain = RUNS.get(db, item.run), _drain_of(db, item.owner)
    frozen, member = SNAPSHOTS.get(db, parent.id), beads.get(db, item.awaits)
    unit = Bead(
        id=beads.new_ids(db, materialize.prefix_of(parent.id))[0],
        rig=parent.rig,
        title=f"drain unit for {member.id}",
        type=convoys.TYPE,
        metadata={keys.SYNTHETIC: "true", keys.DRAIN_PARENT_CONVOY: frozen.variables[CONVOY_ID]},
    )
    convoys.insert(db, unit, [member.id])
    values = frozen.variables | {CONVOY_ID: unit.id, ISSUE: member.id}
    dish = cook.dish_from(Snapshot(frozen.formulas), drain.formula, {}, values, parent.tolerant)
    marks = {
        keys.DRAIN_CONTROL: item.owner,
        keys.DRAIN_MEMBER: member.id,
        keys.DRAIN_INDEX: str(int(item.ref.rpartition(".")[2]) - 1),
        keys.DRAIN_COUNT: beads.get(db, item.owner).text(keys.DRAIN_COUNT),
    }
    root, steps = dish.recipe.root, dish.recipe.steps
    if drain.shared:
        group = ":".join(filter(None, ["drain", item.owner, drain.continuation_group]))
        steps = tuple(replace(s, metadata=s.metadata | {CONTINUATION_GROUP: group}) for s in steps)
    recipe = replace(dish.recipe, root=replace(root, metadata=root.metadata | marks), steps=steps)
    run = Run(
        id=child_of(item.id),
        rig=parent.rig,
        target=parent.target,
        parent=parent.id,
        in_place=parent.in_place,
    )
    cook.cook(db, replace(dish, recipe=recipe), run)
    if drain.shared:
        workspace.share(db, run, parent)


def probe(scene: Scene) -> Finding:
    """An item has its run's result, once that run's work is in the parent's tree."""
    with scene.store.read() as db:
        child = RUNS.find(db, child_of(scene.step.id))
    if child is None or not child.outcome:
        return Finding()
    if child.outcome is Outcome.PASS:
        try:
            workspace.merge_back(scene.layout, scene.store, child)
        except ConflictError as conflict:
            advice = f"merge that branch in {scene.work_dir()}, then `gc run resume {scene.run.id}`"
            return Finding(Result.HARD, f"{conflict}; {advice}")
        return Finding(Result.PASS)
    if (child.ended_at or 0) < (scene.step.released_at or 0):  # The parent has been resumed.
        with scene.store.write() as db:
            resume(db, RUNS.get(db, child.id))
        return Finding()
    result = Result.HARD if child.outcome is Outcome.FAIL else Result.CANCELED
    return Finding(result, f"run {child.id}: {child.reason or child.outcome}")
