"""Gas Town's `type = "convoy"`: legs that run side by side, and a synthesis of what they wrote.

Its prompts are Go templates. They use fields, `if`, `else` and `range`, and only those are read.
"""

import re
from collections.abc import Mapping
from dataclasses import field
from typing import Any

from gascity.formula.problems import Origin, Problem
from gascity.formula.schema import Draft, Formula, Located, VarSpec, table

_ACTION = re.compile(r"\s*\{\{-\s|\{\{")
_TOKEN = re.compile(r"\{\{\s*(?:(if|range|with)\s+)?(\.[\w.]*|else|end)\s*\}\}")
_FIELD = re.compile(r"\{\{\s*\.([\w.]+)\s*\}\}")
_ALIASES = {"pr_number": "pr"}


@table
class Leg(Located):
    id: str = ""
    title: str = ""
    focus: str = ""
    description: str = ""


@table
class Synthesis(Located):
    title: str = "Synthesis"
    description: str = ""
    depends_on: tuple[str, ...] = ()


@table
class Output:
    directory: str = ""
    leg_pattern: str = "{{.leg.id}}.md"
    synthesis: str = "synthesis.md"


@table
class Convoy(Formula):
    inputs: dict[str, VarSpec] = field(default_factory=dict)
    prompts: dict[str, str] = field(default_factory=dict)
    output: Output = field(default_factory=Output)
    legs: tuple[Leg, ...] = ()
    synthesis: Synthesis | None = None
    presets: Any = None


def lay_out(convoy: Convoy, problems: list[Problem]) -> None:
    """Give the formula its variables and steps. What depends on the caller is left to `render`."""
    if not convoy.legs:
        problems.append(convoy.origin.problem("legs", 'is required when type = "convoy"'))
    convoy.graph = convoy.pour = True
    convoy.vars = convoy.inputs | convoy.vars
    for name in _FIELD.findall(convoy.output.directory):
        made_up = VarSpec(description="Names the output directory", default=convoy.formula)
        convoy.vars.setdefault(name, made_up)
    directory = convoy.output.directory or "."
    shared = {
        "formula_name": convoy.formula,
        "output.directory": directory,
        "output.synthesis": convoy.output.synthesis,
    }
    for leg in convoy.legs:
        known = shared | {f"leg.{key}": getattr(leg, key) for key in ("id", "title", "focus")}
        known["output_path"] = f"{directory}/{_fill(convoy.output.leg_pattern, known)}"
        known["leg.description"] = _fill(leg.description, known)
        prompt = _fill(convoy.prompts.get("base", "{{.leg.description}}"), known)
        _add(convoy, Draft(id=leg.id, title=leg.title, description=prompt), leg.origin)
    if last := convoy.synthesis:
        step = Draft(id="synthesis", title=last.title, description=_fill(last.description, shared))
        step.depends_on = last.depends_on or tuple(leg.id for leg in convoy.legs)
        _add(convoy, step, last.origin)


def render(convoy: Convoy, values: Mapping[str, str]) -> None:
    """Turn the Go templates in the steps' text into text with ordinary placeholders."""
    known = {name: f"{{{{{name}}}}}" for name, value in values.items() if value}
    known |= {name: f"{{{{{name}}}}}" for name, spec in convoy.vars.items() if spec.required}
    subject = ", ".join(f"{name} {known[name]}" for name in convoy.inputs if name in known)
    known.setdefault("target_description", subject)
    known |= {alias: known[name] for alias, name in _ALIASES.items() if name in known}
    for step in convoy.steps:
        step.title = _render(step.title, known)
        step.description = _render(step.description, known)


def _add(convoy: Convoy, step: Draft, origin: Origin) -> None:
    step.origin = origin
    convoy.steps += (step,)


def _fill(text: str, known: Mapping[str, str]) -> str:
    return _FIELD.sub(lambda found: known.get(found[1], found[0]), text)


def _render(template: str, known: Mapping[str, str]) -> str:
    """Every value is one string, so `range` runs once over a value and never over none."""
    template = re.sub(r"\s-\}\}\s*", "}}", _ACTION.sub("{{", template))
    pieces = _TOKEN.split(template)
    shown, dots = [True], [""]
    text = [pieces[0]]
    for block, word, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        value = dots[-1] if word == "." else known.get(word[1:], "")
        if block:
            shown.append(bool(value))
            dots.append(dots[-1] if block == "if" else value)
        elif word == "else" and shown[1:]:
            shown[-1] = not shown[-1]
        elif word == "end" and shown[1:]:
            del shown[-1], dots[-1]
        elif all(shown):
            text.append(value)
        if all(shown):
            text.append(after)
    return "".join(text)
