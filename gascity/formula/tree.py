"""Walks and rewrites the tree of drafts. Recursion here follows nesting, which is limited."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace

from gascity.formula import keys
from gascity.formula.limits import Budget
from gascity.formula.problems import Origin
from gascity.formula.recipe import WaitsFor
from gascity.formula.schema import Draft, Steps

_FIELDS = [field.name for field in fields(Draft)]


def walk(steps: Sequence[Draft], bodies: bool = False) -> Iterator[Draft]:
    """Each step before its children, and before the body of its loop if `bodies`."""
    todo = list(reversed(steps))
    while todo:
        step = todo.pop()
        yield step
        if bodies and step.loop:
            todo += reversed(step.loop.body)
        if step.children:
            todo += reversed(step.children)


def rewrite(steps: Steps, change: Callable[[Draft], Iterable[Draft]]) -> Steps:
    """Put what `change` returns in the place of each step, children first."""
    changed: list[Draft] = []
    for step in steps:
        if step.children:
            step.children = rewrite(step.children, change)
        changed += change(step)
    return tuple(changed)


def copy(step: Draft) -> Draft:
    twin = object.__new__(Draft)
    for name in _FIELDS:
        setattr(twin, name, getattr(step, name))
    return twin


def servant(step: Draft, id: str, title: str) -> Draft:
    """A new step that serves `step`, and repeats and ends with it."""
    made = Draft(id=id, title=title)
    made.origin, made.name, made.generated = step.origin, step.name, True
    made.round_of, made.scope, made.teardown = step.round_of, step.scope, step.teardown
    return made


def group(like: Draft, children: Iterable[Draft]) -> Draft:
    """A group that takes the place of a step, with what that step waited for and its condition."""
    made = Draft(id=like.id, title=like.title, needs=like.needs, condition=like.condition)
    made.origin, made.name, made.local, made.holds = like.origin, like.name, like.local, like.holds
    made.group, made.children = True, tuple(children)
    return made


def unique(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))


def spawners(step: Draft) -> list[str]:
    return [hold.spawner for hold in step.holds if isinstance(hold, WaitsFor) and hold.spawner]


def redirect(steps: Iterable[Draft], ids: Mapping[str, str]) -> None:
    """Make whatever waits for one step wait for another instead."""
    for step in steps if ids else ():
        if step.needs:
            step.needs = unique([ids.get(need, need) for need in step.needs])
        if step.holds:
            step.holds = tuple(
                replace(hold, spawner=ids.get(hold.spawner, hold.spawner))
                if isinstance(hold, WaitsFor)
                else hold
                for hold in step.holds
            )


def rename(steps: Sequence[Draft], ids: Mapping[str, str]) -> None:
    """Change the ids of some of these steps, and each mention of them in any of these steps."""
    redirect(steps, ids)
    for step in steps:
        step.id = ids.get(step.id, step.id)
        step.parent = ids.get(step.parent, step.parent)
        step.round_of = ids.get(step.round_of, step.round_of)
        step.scope = ids.get(step.scope, step.scope)
        if (scope := step.metadata.get(keys.SCOPE_REF)) and scope in ids:
            step.metadata = {**step.metadata, keys.SCOPE_REF: ids[scope]}


def hand_down(container: Draft, entry: Draft) -> None:
    """Make a step that starts a construct wait for all that the construct waits for."""
    if container.needs and entry.holds:
        first = container.needs[0]
        entry.holds = tuple(
            replace(hold, spawner=hold.spawner or first) if isinstance(hold, WaitsFor) else hold
            for hold in entry.holds
        )
    entry.needs = unique(entry.needs + container.needs)
    entry.holds += container.holds


def bypass(steps: Iterable[Draft], gone: Mapping[str, Sequence[str]], budget: Budget) -> None:
    """Replace each need on a step that is gone by needs on those that stand in for it."""
    settled: dict[str, tuple[str, ...]] = {}

    def through(needs: Iterable[str], origin: Origin) -> tuple[str, ...]:
        found = [end for need in needs for end in settled.get(need, (need,))]
        budget.add_dependencies(len(found), origin)
        return unique(found)

    def settle(start: str, origin: Origin) -> None:
        todo = [(start, False)]
        while todo:
            id, ready = todo.pop()
            if ready:
                settled[id] = through(gone[id], origin)
            elif id not in settled:
                settled[id] = ()  # So that a cycle among steps that are gone comes to an end.
                todo += [(id, True), *((need, False) for need in gone[id] if need in gone)]

    for step in steps if gone else ():
        waits = [*step.needs, *(spawner for spawner in spawners(step) if spawner in gone)]
        lost = [id for id in waits if id in gone]
        if lost:
            for id in lost:
                settle(id, step.origin)
            step.needs = through(waits, step.origin)
            step.holds = tuple(
                hold
                for hold in step.holds
                if not (isinstance(hold, WaitsFor) and hold.spawner in gone)
            )
