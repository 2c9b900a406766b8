"""A recipe as `gc formula show` prints it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from gascity.engine.node import Kind, Node
from gascity.engine.plan import plan
from gascity.formula.placeholders import substitute
from gascity.formula.recipe import Gate, Recipe, Step, Variable, WaitsFor
from gascity.formula.variables import defaults


def recipe_lines(
    recipe: Recipe, given: Mapping[str, str], of_rig: Mapping[str, str]
) -> Iterator[str]:
    values = _preview(recipe, given, of_rig)
    yield f"Formula: {recipe.name}"
    if recipe.description:
        yield f"Description: {substitute(recipe.description, values)}"
    if recipe.phase:
        yield f"Phase: {recipe.phase}"
    if recipe.root_only:
        yield "Root only: true"
    required = sorted(name for name, variable in recipe.variables.items() if variable.required)
    optional = sorted(recipe.variables.keys() - required)
    sections = {"Required vars": required, "Optional vars" if required else "Variables": optional}
    for heading, names in sections.items():
        if names:
            yield f"\n{heading}:"
            yield from (_variable_line(n, recipe.variables[n], of_rig.get(n)) for n in names)
    yield f"\nSteps ({len(recipe.steps)}):"
    for step in recipe.steps:
        branch = "└──" if step is recipe.steps[-1] else "├──"
        sort = "" if step.type == "task" else f" ({step.type})"
        needs = f" [needs: {', '.join(step.needs)}]" if step.needs else ""
        yield f"  {branch} {step.id}: {substitute(step.title, values)}{sort}{needs}"


def recipe_json(
    recipe: Recipe, given: Mapping[str, str], of_rig: Mapping[str, str]
) -> dict[str, Any]:
    values = _preview(recipe, given, of_rig)
    steps = [_step_json(step, values) for step in (recipe.root, *recipe.steps)]
    steps[0]["is_root"] = True
    return _set(
        name=recipe.name,
        description=substitute(recipe.description, values),
        metadata=recipe.metadata,
        phase=recipe.phase,
        pour=recipe.pour,
        root_only=recipe.root_only,
        vars=[_variable_json(n, v, of_rig.get(n)) for n, v in sorted(recipe.variables.items())],
        steps=steps,
        deps=list(_dependencies(recipe)),
        provided_vars=dict(given),
    )


def recipe_graph(
    recipe: Recipe, given: Mapping[str, str], of_rig: Mapping[str, str], language: str
) -> Iterator[str]:
    """The steps as a run would order them, in Mermaid or in Graphviz's DOT."""
    values = _preview(recipe, given, of_rig)
    steps = {step.id: step for step in (*recipe.steps, *recipe.hidden)}
    planned = plan(list(steps.values()), steps.__getitem__, graph=recipe.graph)
    nodes = [node for node in planned if node.kind not in (Kind.RECORD, Kind.FINALIZE)]
    names = {node.id: f"s{number}" for number, node in enumerate(nodes, 1)}

    def caption(node: Node) -> list[str]:
        label = node.id.removeprefix(f"{recipe.name}.")
        limit = f", up to {node.budget} attempts" if node.budget > 1 else ""
        sort = "" if node.kind is Kind.WORK else f" ({node.kind}{limit})"
        title = " ".join(substitute(steps[node.id].title, values).split())
        return [*filter(None, (title, label + sort))]

    captions = {names[node.id]: caption(node) for node in nodes}
    pairs = [(need, node.id) for node in nodes for need in (*node.needs, *node.after)]
    pairs += [(node.id, node.owner) for node in nodes]
    edges = [(names[a], names[b]) for a, b in dict.fromkeys(pairs) if a in names and b in names]
    return (_dot if language == "dot" else _mermaid)(captions, edges)


def _mermaid(captions: dict[str, list[str]], edges: list[tuple[str, str]]) -> Iterator[str]:
    yield "flowchart TD"
    for name, lines in captions.items():
        plain = (re.sub(r'["#%&<>`\\]', lambda found: f"#{ord(found[0])};", x) for x in lines)
        yield f'  {name}["{"<br>".join(plain)}"]'
    yield from (f"  {need} --> {step}" for need, step in edges)


def _dot(captions: dict[str, list[str]], edges: list[tuple[str, str]]) -> Iterator[str]:
    yield "digraph {"
    yield "  node [shape=box, style=rounded];"
    for name, lines in captions.items():
        label = "\\n".join(re.sub(r'["\\]', r"\\\g<0>", line) for line in lines)
        yield f'  {name} [label="{label.replace("&", "&amp;")}"];'
    yield from (f"  {need} -> {step};" for need, step in edges)
    yield "}"


def _preview(recipe: Recipe, given: Mapping[str, str], of_rig: Mapping[str, str]) -> dict[str, str]:
    """Placeholders stay as they are unless the user asks for a preview by giving a value."""
    return {**defaults(recipe.variables), **of_rig, **given} if given else {}


def _variable_line(name: str, variable: Variable, of_rig: str | None) -> str:
    line = f"  {{{{{name}}}}}: {variable.description}"
    if of_rig is not None:
        return f"{line} (rig default={json.dumps(of_rig, ensure_ascii=False)})"
    return line if variable.default is None else f"{line} (default={variable.default})"


def _variable_json(name: str, variable: Variable, of_rig: str | None) -> dict[str, Any]:
    fallbacks = {"default": variable.default, "rig_default": of_rig}
    return _set(
        name=name,
        description=variable.description,
        required=variable.required,
        type=variable.type,
        pattern=variable.pattern,
        enum=variable.enum,
    ) | {key: value for key, value in fallbacks.items() if value is not None}


def _step_json(step: Step, values: Mapping[str, str]) -> dict[str, Any]:
    return _set(
        id=step.id,
        title=substitute(step.title, values),
        description=substitute(step.description, {} if step.type == "spec" else values),
        notes=substitute(step.notes, values),
        type=step.type,
        labels=[substitute(label, values) for label in step.labels],
        assignee=substitute(step.assignee, values),
        metadata={key: substitute(value, values) for key, value in step.metadata.items()},
    ) | ({} if step.priority is None else {"priority": step.priority})


def _dependencies(recipe: Recipe) -> Iterator[dict[str, str]]:
    def edge(step: str, on: str, sort: str) -> dict[str, str]:
        return {"step_id": step, "depends_on_id": on, "type": sort}

    parents = {step.id: step.parent for step in recipe.steps}
    for step in recipe.steps:
        if not recipe.graph:
            container = parents[step.parent] if isinstance(step.control, Gate) else step.parent
            yield edge(step.id, container or recipe.root.id, "parent-child")
        yield from (edge(step.id, need, "blocks") for need in step.needs)
    for step in recipe.hidden:
        if isinstance(step.control, WaitsFor):
            mode = "any-children" if step.control.any_child else "all-children"
            about = {"metadata": f'{{"gate":"{mode}"}}'}
            yield edge(step.parent, step.control.spawner, "waits-for") | about
    for step in recipe.steps:
        if step.control and step.control.kind == "finalize":
            yield edge(recipe.root.id, step.id, "blocks")


def _set(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
