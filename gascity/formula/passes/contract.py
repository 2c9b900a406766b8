"""What only the v2 contract allows, and what it forbids."""

import re
from collections.abc import Iterator

from gascity.formula import keys
from gascity.formula.job import Job
from gascity.formula.placeholders import mapped
from gascity.formula.problems import Origin, Problem, refuse
from gascity.formula.requirements import DECLARATION
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import walk
from gascity.formula.validation import missing_description
from gascity.formula.variables import BEAD_ID, CONVOY_ID, RESERVED

_GRAPH_KEYS = ("check", "retry", "drain", "on_complete")
_GRAPH_METADATA = (
    keys.SCOPE_NAME,
    keys.SCOPE_ROLE,
    keys.SCOPE_REF,
    keys.CONTINUATION_GROUP,
    keys.ON_FAIL,
)
_GRAPH_KINDS = (
    *("scope", "cleanup", "scope-check", "workflow-finalize", "drain"),
    *("retry", "retry-run", "retry-eval", "ralph", "run", "check"),
)
_TEXT_KEYS = (
    *("title", "description", "notes", "assignee", "tags", "metadata", "condition", "holds"),
    *("check", "drain", "on_complete"),
)
_RESERVED_NAME = re.compile(
    rf"""\{{\{{-?\s*(?:\.?\s*|index\s[^}}]*["'])({BEAD_ID}|{CONVOY_ID})["']?\s*(?:\|[^}}]*)?-?\}}\}}"""
)


def check_reserved_names(steps: Steps, job: Job) -> Steps:
    if not job.graph:
        return steps
    formula = job.formula
    problems = list(_misspelt(formula.origin, "description", formula.description))
    for name, spec in formula.vars.items():
        if name in RESERVED:
            problems.append(spec.origin.problem("", "is reserved in a v2 formula; rename it"))
        problems += _misspelt(spec.origin, "default", spec.default or "")
    for step in walk(steps):
        for key in _TEXT_KEYS:
            if value := getattr(step, key):
                problems += _misspelt(step.origin, key, value)
    refuse(problems)
    return steps


def check_declaration(steps: Steps, job: Job) -> Steps:
    if job.graph:
        refuse(missing_description(step) for step in walk(steps) if step.description_file)
        return steps
    for step in walk(steps):
        for key in _graph_only(step):
            file = job.formula.origin.file
            where = "" if file == step.origin.file else f" to {file}"
            raise step.origin.error(key, f"needs the v2 compiler; add {DECLARATION}{where}")
    return steps


def _graph_only(step: Draft) -> Iterator[str]:
    yield from (key for key in _GRAPH_KEYS if getattr(step, key))
    if step.metadata:
        yield from (f"metadata.{key}" for key in _GRAPH_METADATA if key in step.metadata)
        if step.metadata.get(keys.KIND, "").strip() in _GRAPH_KINDS:
            yield f"metadata.{keys.KIND}"


def _misspelt(origin: Origin, key: str, value: object) -> list[Problem]:
    problems = []

    def scan(text: str) -> str:
        for found in _RESERVED_NAME.finditer(text) if "{{" in text else ():
            if found[0] != f"{{{{{CONVOY_ID}}}}}":
                message = f"a v2 formula cannot use {found[0]}; write {{{{{CONVOY_ID}}}}}"
                problems.append(origin.problem(key, message))
        return text

    mapped(value, scan)
    return problems
