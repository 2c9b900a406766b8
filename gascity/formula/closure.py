"""Finds every formula that a run may come to need, and keeps what compiling it would read."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gascity.formula import variables
from gascity.formula.compiler import rehearse
from gascity.formula.fanout import rehearse_fanout
from gascity.formula.library import Library, Prose, Source, is_asset
from gascity.formula.loading import Loader
from gascity.formula.placeholders import substitute
from gascity.formula.problems import Origin
from gascity.formula.recipe import Drain, Fanout, Recipe
from gascity.formula.requirements import DECLARATION
from gascity.formula.schema import Compose, ExpandRule, Formula, MapRule
from gascity.formula.tree import walk


class _Recorder:
    """A library that notes each answer of another, in the form that Snapshot reads."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.data: dict[str, Any] = {"formulas": {}, "prose": {}, "scripts": {}}

    def names(self) -> list[str]:
        return self._library.names()

    def source(self, name: str) -> Source:
        if name not in self.data["formulas"]:
            self.data["formulas"][name] = self._library.source(name)
        return Source(*self.data["formulas"][name])

    def prose(self, path: str, file: str) -> Prose | None:
        found = self._library.prose(path, file)
        self.data["prose"].setdefault(file, {})[path] = found
        return found

    def scripts(self, path: str, file: str) -> dict[str, str]:
        found = self._library.scripts(path, file)
        self.data["scripts"].setdefault(file, {}).update(found)
        return found

    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = json.loads(json.dumps(self.data, default=str))
        return data


def freeze(library: Library, name: str) -> dict[str, Any]:
    """The data of a Snapshot that holds a formula and all that it may come to need."""
    recorder = _Recorder(library)
    gather(recorder, rehearse(Loader(recorder), name))
    return recorder.as_json()


def gather(library: Library, recipe: Recipe) -> dict[str, Any]:
    recorder = _Recorder(library)
    loader = Loader(recorder)
    defaults = variables.defaults(recipe.variables)
    todo: list[tuple[str, str, Origin]] = []
    for step in recipe.steps:
        origin = Origin(recipe.source, f'step "{step.name}"')
        if isinstance(step.control, Drain):
            todo.append((step.control.formula, "", origin.at("drain.formula")))
        elif isinstance(step.control, Fanout):
            if not step.control.bond:
                raise origin.error("on_complete", "is empty; give it for_each and bond")
            bond = substitute(step.control.bond, defaults)
            todo.append((bond, "expansion", origin.at("on_complete.bond")))
            loader.require(*todo[-1])
            rehearse_fanout(loader, replace(step, control=replace(step.control, bond=bond)))

    seen = set()
    while todo:
        name, sort, origin = todo.pop()
        if (name, sort) in seen:
            continue
        seen.add((name, sort))
        formula = loader.require(name, sort, origin)
        if not sort and not rehearse(Loader(recorder), name).graph:
            message = f'"{name}" must be a v2 formula; add {DECLARATION} to {formula.origin.file}'
            raise origin.error("", message)
        defaults = variables.defaults(variables.declared(formula))
        for other, sort, origin in _mentioned(formula):
            if "{" not in (other := substitute(other, defaults)):
                todo.append((other, sort, origin))
        for draft in walk(formula.steps + formula.template, bodies=True):
            if draft.check and draft.check.check and is_asset(draft.check.check.path):
                recorder.scripts(draft.check.check.path, draft.origin.file)
    return recorder.as_json()


def _mentioned(formula: Formula) -> Iterator[tuple[str, str, Origin]]:
    """The formulas that one names, under any condition, each with the sort that it must be."""
    for step in walk(formula.steps + formula.template, bodies=True):
        if step.expand:
            yield step.expand, "expansion", step.origin.at("expand")
        if step.drain:
            yield step.drain.formula.strip(), "", step.origin.at("drain.formula")
        if step.on_complete:
            yield step.on_complete.bond, "expansion", step.origin.at("on_complete.bond")
    compose = formula.compose or Compose()
    rules: list[ExpandRule | MapRule] = [*compose.expand, *compose.map]
    for rule in rules:
        yield rule.with_, "expansion", rule.origin.at("with")
    for name in compose.aspects:
        yield name, "aspect", formula.origin.at("compose.aspects")
