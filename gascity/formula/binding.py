"""Gives a recipe the values of its variables."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from gascity.formula import variables
from gascity.formula.outputs import quoting_texts
from gascity.formula.placeholders import VARIABLE, mapped, paste, substitute, unshield
from gascity.formula.problems import Origin, Problem, refuse
from gascity.formula.recipe import (
    Check,
    Command,
    Drain,
    Fanout,
    Gate,
    Guard,
    Marker,
    Recipe,
    Step,
    Tally,
    Until,
)
from gascity.formula.spelling import near_miss
from gascity.formula.validation import bad_duration, runtime_condition

# A fan-out's `vars` are filled later, in the same pass as its items.
_TAKE_VARIABLES: dict[type, tuple[str, ...]] = {
    Check: ("path", "timeout"),
    Command: ("timeout", "env"),
    Drain: ("continuation_group",),
    Fanout: ("for_each", "bond", "title", "description"),
    Gate: ("type", "id", "timeout"),
    Guard: ("condition",),
    Tally: ("vote_field",),
    Until: ("condition",),
}
_IN_COMMAND = re.compile(r"\bGC_VAR_(\w+)")


def resolve_variables(
    recipe: Recipe, given: Mapping[str, str], injected: Mapping[str, str] = {}
) -> dict[str, str]:
    """The value of each variable: injected by the runtime, else given, else its default."""
    values = {**variables.defaults(recipe.variables), **given, **injected}
    refuse(
        [
            *_reserved(recipe, given),
            *_misspelt(recipe, given),
            *variables.missing(recipe.variables, values, recipe.source),
            *variables.unfit(recipe.variables, values, recipe.source),
        ]
    )
    return values


def refuse_misspelt(recipe: Recipe, given: Mapping[str, str]) -> None:
    """Raise for a given name that nothing uses and that is nearly a declared one."""
    refuse(_misspelt(recipe, given))


def needs_target(recipe: Recipe) -> bool:
    """Whether it can only run on a bead or convoy. In a v1 formula `issue` is a plain variable."""
    if not recipe.graph:
        return False
    issue = recipe.variables.get(variables.ISSUE)
    return (
        any(isinstance(step.control, Drain) for step in recipe.steps)
        or bool(issue and issue.required)
        or not used_variables(recipe).isdisjoint((variables.CONVOY_ID, variables.ISSUE))
    )


def bind(recipe: Recipe, values: Mapping[str, str]) -> Recipe:
    """The recipe with each `{{var}}` filled. One that has no value stays as it is."""
    root = bind_step(recipe.root, values, recipe.source)
    # A declared `title` or `desc` that nobody gave is no reason for a run to go unnamed.
    if recipe.root.title == "{{title}}" and not values.get("title"):
        root = replace(root, title=recipe.name)
    description = substitute(recipe.description, values)
    if recipe.root.description == "{{desc}}" and not values.get("desc"):
        root = replace(root, description=description)
    return replace(
        recipe,
        description=description,
        root=root,
        steps=tuple(bind_step(step, values, recipe.source) for step in recipe.steps),
        hidden=tuple(bind_step(step, values, recipe.source) for step in recipe.hidden),
    )


def bind_step(step: Step, values: Mapping[str, str], file: str) -> Step:
    if step.reads:  # Its texts are scanned once more, when it is released.
        texts = {key: paste(text, values) for key, text in quoting_texts(step).items()}
        step = replace(
            step, shielded={k: text for k, text in texts.items() if unshield(text) != text}
        )
    step = _with_texts(step, partial(substitute, values=values))
    origin = Origin(file, f'step "{step.name}"')
    match step.control:
        case Check(timeout=timeout) | Command(timeout=timeout) | Gate(timeout=timeout) if timeout:
            if "{" in timeout:
                raise origin.error("timeout", f'"{timeout}" uses a variable that has no value')
            refuse(bad_duration(origin, "timeout", timeout))
        case Until(condition=condition) | Guard(condition=condition):
            refuse(runtime_condition(origin, "condition", condition))
    return step


def used_variables(recipe: Recipe) -> set[str]:
    used = set(recipe.consulted)

    def scan(text: str) -> str:
        used.update(VARIABLE.findall(text))
        return text

    scan(recipe.description)
    for step in (recipe.root, *recipe.steps, *recipe.hidden):
        _with_texts(step, scan)
        if isinstance(step.control, Command):
            used.update(name.lower() for name in _IN_COMMAND.findall(step.control.text))
    return used


def _with_texts(step: Step, change: Callable[[str], str]) -> Step:
    control = step.control
    if control and (names := _TAKE_VARIABLES.get(type(control))):
        control = replace(control, **{key: mapped(getattr(control, key), change) for key in names})
    # A spec's description is JSON, which a pasted value could break.
    verbatim = isinstance(control, Marker) and control.kind == "spec"
    return replace(
        step,
        title=change(step.title),
        description=step.description if verbatim else change(step.description),
        notes=change(step.notes),
        assignee=change(step.assignee),
        labels=mapped(step.labels, change),
        metadata=mapped(step.metadata, change),
        control=control,
    )


def _reserved(recipe: Recipe, given: Mapping[str, str]) -> Iterator[Problem]:
    for name in variables.RESERVED if recipe.graph else ():
        if name in given:
            message = f'"{name}" is reserved; to run on a bead or convoy, sling it with --on'
            yield Problem(recipe.source, "vars", message)


def _misspelt(recipe: Recipe, given: Mapping[str, str]) -> Iterator[Problem]:
    for name in given:
        meant = name not in recipe.variables and near_miss(name, recipe.variables)
        if meant and name not in used_variables(recipe):
            message = f'unknown variable "{name}"; did you mean "{meant}"?'
            yield Problem(recipe.source, "vars", message)
