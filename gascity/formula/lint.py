"""Everything that is wrong, or odd, in the formulas of one directory."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gascity.errors import GasCityError, did_you_mean
from gascity.formula import keys, variables
from gascity.formula.compiler import rehearse
from gascity.formula.library import Layers, formula_name, snapshot
from gascity.formula.loading import Loader
from gascity.formula.outputs import output_references
from gascity.formula.placeholders import VARIABLE
from gascity.formula.problems import FormulaError, Problem
from gascity.formula.recipe import Recipe, WaitsFor
from gascity.formula.requirements import DECLARATION
from gascity.formula.schema import Draft, Formula
from gascity.formula.spelling import near_miss
from gascity.formula.tree import walk
from gascity.formula.validation import bad_duration, missing_description

Finding = tuple[Path, str, str]
"""A file, "error" or "note", and a message."""
_Findings = Iterator[tuple[str, Problem]]

_GATE_TYPES = ("human", "timer", "mail", "gh:pr", "gh:run", "conditional")
_INJECTED = (variables.CONVOY_ID, variables.ISSUE)


def lint_formulas(directory: Path, below: Sequence[Path]) -> list[Finding]:
    """`below` are the layers that the directory's formulas may draw on, lowest priority first."""
    layers = Layers([*below, directory])
    found: list[tuple[str, Problem]] = []
    for file in sorted(layers.directories[-1].glob("[!.]*")):
        if not file.is_file() or not (name := formula_name(file.name)):
            continue
        if (winner := layers.path(name)) == file:
            found += _examine(layers, name, str(file))
        else:
            found.append(("note", Problem(str(file), "", f"is hidden by {winner.name}")))
    return [
        (Path(problem.file), severity, str(problem._replace(file="")))
        for severity, problem in dict.fromkeys(found)
        if severity == "error" or Path(problem.file).parent == layers.directories[-1]
    ]


def _examine(layers: Layers, name: str, file: str) -> _Findings:
    loader = Loader(layers)
    try:
        formula = loader.load(name)
        yield from _of_formula(formula, name)
        # Compiling rewrites the steps that it is given.
        recipe = rehearse(Loader(layers), name)
        yield from _of_recipe(recipe, formula)
        snapshot(layers, recipe)
    except FormulaError as error:
        yield from (("error", found._replace(file=found.file or file)) for found in error.problems)
    except GasCityError as error:
        yield "error", Problem(file, "", str(error).removeprefix(f"{file}: "))
    yield from (("note", note) for note in loader.notes)


def _of_formula(formula: Formula, name: str) -> _Findings:
    origin = formula.origin
    if formula.formula != name:
        message = f'is "{formula.formula}", but commands find it by its file\'s name, "{name}"'
        yield "note", origin.problem("formula", message)
    if formula.contract:
        yield "note", origin.problem("contract", f"is the old spelling of {DECLARATION}")
    declared = variables.declared(formula)
    for key, spec in formula.vars.items():
        try:
            variables.compile_pattern(spec.pattern)
        except re.error as error:
            yield "error", spec.origin.problem("pattern", f"not a regular expression: {error.msg}")
            continue
        for found in variables.unfit(declared, {key: spec.default or ""}, origin.file):
            yield "error", spec.origin.problem("default", found.message)
        if spec.required and spec.default is not None:
            yield "note", spec.origin.problem("required", "has no effect, as there is a default")
        if spec.type and spec.type not in variables.TYPES:
            message = f'"{spec.type}" is not checked' + did_you_mean(spec.type, variables.TYPES)
            yield "note", spec.origin.problem("type", message)
    for step in walk(formula.steps + formula.template, bodies=True):
        yield from _of_step(step, formula)


def _of_step(step: Draft, formula: Formula) -> _Findings:
    origin = step.origin
    if step.description_file:
        yield "note", missing_description(step)
    for name in VARIABLE.findall(step.run or ""):
        message = f'{{{{{name}}}}} is not filled in a command; write "$GC_VAR_{name.upper()}"'
        yield "note", origin.problem("run", message)
    if output_references(step.run or ""):
        yield "note", origin.problem("run", "a step's output is never filled into a command")
    for key in ("title", "description", "condition"):
        for name in VARIABLE.findall(getattr(step, key)):
            if name not in (*formula.vars, *_INJECTED) and (meant := near_miss(name, formula.vars)):
                message = f'variable "{name}" is not declared; did you mean "{meant}"?'
                yield "note", origin.problem(key, message)
    if any(isinstance(hold, WaitsFor) and not hold.spawner for hold in step.holds):
        message = "names no step whose children to wait for; add needs, or write children-of(STEP)"
        yield "note", origin.problem("waits_for", message)
    if gate := step.gate:
        yield from (
            ("error", found) for found in bad_duration(origin, "gate.timeout", gate.timeout)
        )
        if gate.type not in _GATE_TYPES and "{" not in gate.type:
            message = f'"{gate.type}" is not one of {", ".join(_GATE_TYPES)}'
            yield "note", origin.problem("gate.type", message)


def _of_recipe(recipe: Recipe, formula: Formula) -> _Findings:
    scopes = [step.ref for step in recipe.steps if step.control and step.control.kind == "scope"]
    authored = {step.name: step for step in walk(formula.steps, bodies=True)}
    for step in recipe.steps:
        draft = authored.get(step.name)
        if draft and not (step.scope or step.round_of) and keys.SCOPE_REF in step.metadata:
            scope = step.metadata[keys.SCOPE_REF]
            message = f'no step "{scope}" has gc.kind = "scope"' + did_you_mean(scope, scopes)
            yield "note", draft.origin.problem(f"metadata.{keys.SCOPE_REF}", message)
