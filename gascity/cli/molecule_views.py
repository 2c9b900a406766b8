"""How `bd` prints formulas and molecules."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from gascity.cli.output import print_json, say
from gascity.errors import GasCityError
from gascity.formula.library import Library
from gascity.formula.recipe import Recipe

if TYPE_CHECKING:
    from gascity.work.molecules.pouring import Poured
    from gascity.work.molecules.progress import Progress


def formula_row(library: Library, name: str) -> dict[str, Any]:
    """A formula that is broken is still listed, with what is wrong as its description."""
    from gascity.formula.loading import Loader

    try:
        formula = Loader(library).load(name)
    except GasCityError as error:
        return {"name": name, "type": "invalid", "description": str(error), "steps": 0, "vars": 0}
    return {
        "name": name,
        "type": formula.type or "workflow",
        "description": formula.description.strip().partition("\n")[0],
        "source": formula.origin.file,
        "steps": len(formula.steps),
        "vars": len(formula.vars),
    }


def formula_json(recipe: Recipe) -> dict[str, Any]:
    """In the shape of a formula's file, where steps go by their own ids."""

    def short(step_id: str) -> str:
        return step_id.removeprefix(recipe.name + ".")

    steps = [
        {"id": short(step.id), "title": step.title, "description": step.description}
        | {"type": step.type, "needs": [*map(short, step.needs)], "metadata": step.metadata}
        for step in recipe.steps
    ]
    variables = {
        name: {key: value for key, value in asdict(variable).items() if value or key == "default"}
        for name, variable in recipe.variables.items()
    }
    about = {"description": recipe.description, "source": recipe.source, "phase": recipe.phase}
    return {"formula": recipe.name, **about, "pour": recipe.pour, "vars": variables, "steps": steps}


def print_formula(
    library: Library, name: str, given: Mapping[str, str], of_rig: Mapping[str, str], as_json: bool
) -> None:
    from gascity.cli.formula_view import recipe_lines
    from gascity.formula.binding import refuse_misspelt
    from gascity.formula.compiler import compile_formula

    recipe = compile_formula(library, name, {**of_rig, **given})
    refuse_misspelt(recipe, given)
    if as_json:
        print_json(formula_json(recipe))
    else:
        say("\n".join(recipe_lines(recipe, given, of_rig)))


def print_poured(poured: "Poured", phase: str, dry_run: bool, as_json: bool) -> None:
    if as_json:
        made = {"new_epic_id": poured.root, "id_mapping": poured.ids, "created": len(poured.ids)}
        print_json(made | {"phase": phase, "dry_run": dry_run})
    elif dry_run:
        say("\n".join([f"Would create {len(poured.ids)} bead(s):", *poured.ids]))
    else:
        noun = "wisp" if phase == "vapor" else "molecule"
        say(f"Created {noun} {poured.root}: {len(poured.ids)} bead(s)")


def progress_json(progress: "Progress") -> dict[str, Any]:
    steps = [
        {"issue": bead.as_json(), "status": standing, "is_current": standing == "current"}
        for bead, standing in progress.steps
    ]
    turns = {"current_step": progress.first("current"), "next_step": progress.first("ready")}
    root = progress.root
    return {
        "molecule_id": root.id,
        "molecule_title": root.title,
        **({"assignee": root.assignee} if root.assignee else {}),
        **{name: bead.as_json() for name, bead in turns.items() if bead},
        "steps": steps,
        "completed": progress.count("done"),
        "total": len(steps),
    }


def progress_line(progress: "Progress") -> str:
    root, total = progress.root, len(progress.steps)
    count = f"{progress.count('done')} of {total} steps done" if total else "no step beads"
    return f"{root.id} [{root.status}] {root.title}: {count}"


def progress_text(progress: "Progress") -> str:
    lines = [progress_line(progress)]
    lines += [f"  [{standing}] {bead.id}: {bead.title}" for bead, standing in progress.steps]
    if turn := progress.first("current") or progress.first("ready"):
        lines.append(f"Next: `bd show {turn.id}`, do it, and `bd close {turn.id}`")
    elif not progress.steps and progress.root.description:
        lines += ["", progress.root.description]
    return "\n".join(lines)
