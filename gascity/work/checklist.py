"""A formula's steps as text, for an agent that works them all as one bead."""

from collections import defaultdict
from collections.abc import Sequence

from gascity.formula.recipe import Check, Command, Gate, Recipe, Step
from gascity.work.gates import conditional


def of_recipe(recipe: Recipe) -> str:
    """Steps that only the orchestrator would work are left out, or become a line of another."""
    lines: defaultdict[str, list[str]] = defaultdict(list)
    for step in recipe.steps:
        match step.control:
            case Gate(type=sort, id=subject) if sort != conditional.TYPE:
                gate = " ".join(filter(None, [sort, subject, step.control.timeout]))
                lines[step.parent].append(f"Do not start this before its gate opens: {gate}.")
            case Check(path=path):
                lines[step.id].append(f"This is done when `{path}` passes.")
            case Command(text=text):
                lines[step.id].append(f"Run:\n\n```sh\n{text}\n```")
    entries = [
        (s.title, "\n\n".join(filter(None, [_text(s), *lines[s.id], *lines[s.round_of]])))
        for s in recipe.steps
        if s.control is None or isinstance(s.control, Command)
    ]
    return render(recipe.name, entries)


def render(formula: str, entries: Sequence[tuple[str, str]]) -> str:
    """`entries` are titles and instructions."""
    if not entries:
        return ""
    parts = [f"**Formula Checklist** ({len(entries)} steps from {formula}):"]
    for number, (title, text) in enumerate(entries, 1):
        parts.append(f"### Step {number}: {title}\n{text}".rstrip())
    return "\n\n".join(parts)


def _text(step: Step) -> str:
    return step.description.strip()
