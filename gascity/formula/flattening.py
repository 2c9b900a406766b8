"""From the tree of drafts to the flat steps of a recipe, with full ids."""

from collections.abc import Mapping
from dataclasses import replace

from gascity.formula import keys
from gascity.formula.passes.graph import ordered
from gascity.formula.recipe import Control, Fanout, Marker, Step, Tally, WaitsFor
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import walk

_REFERENCES = {WaitsFor: "spawner", Fanout: "source", Tally: "fanout", Marker: "subject"}


def flatten(drafts: Steps, prefix: str, sort: bool) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    """The steps that have beads, and the hidden ones."""
    ids = {draft.id: prefix + draft.id for draft in drafts}
    by_id = {}
    taken: set[str] = set()
    for draft in walk(drafts):
        by_id[draft.id] = draft
        if ids[draft.id] in taken:
            raise draft.origin.error("id", f'duplicate step id "{ids[draft.id]}"; rename this step')
        taken.add(ids[draft.id])
        ids.update((child.id, f"{ids[draft.id]}.{child.id}") for child in draft.children)
    # As upstream has it, only the spec of the first step or of a child names it by its full id.
    for draft in (*drafts[:2], *(child for one in by_id.values() for child in one.children)):
        if isinstance(draft.control, Marker) and draft.control.kind == "spec":
            draft.metadata = draft.metadata | {keys.SPEC_FOR_REF: ids[draft.control.subject]}
    shown = {id: list(draft.needs) for id, draft in by_id.items() if not draft.hidden}
    for draft in by_id.values():
        if isinstance(draft.control, WaitsFor):
            shown[draft.parent].append(draft.control.spawner)
    return (
        tuple(_step(by_id[id], ids) for id in (ordered(shown) if sort else shown)),
        tuple(_step(draft, ids) for draft in by_id.values() if draft.hidden),
    )


def repointed(control: Control | None, ids: Mapping[str, str]) -> Control | None:
    """The control, with the step that it refers to renamed."""
    if control is None or (key := _REFERENCES.get(type(control))) is None:
        return control
    id = getattr(control, key)
    return replace(control, **{key: ids.get(id, id)})  # type: ignore[arg-type]


def _step(draft: Draft, ids: Mapping[str, str]) -> Step:
    return Step(
        id=ids[draft.id],
        ref=draft.id,
        name=draft.name,
        title=draft.title or draft.name,
        description=draft.description,
        notes=draft.notes,
        type="epic" if draft.children else draft.type or "task",
        priority=draft.priority,
        labels=draft.tags,
        assignee=draft.assignee,
        metadata=dict(draft.metadata),
        needs=tuple([ids[need] for need in draft.needs]),
        parent=ids.get(draft.parent, ""),
        control=repointed(draft.control, ids),
        round_of=ids.get(draft.round_of, ""),
        scope=ids.get(draft.scope, ""),
        teardown=draft.teardown,
        reads={name: ids.get(id, id) for name, id in draft.reads.items()},
    )
