"""What `gt prime` says about the work on a hook."""

from gascity.formula.keys import FORMULA_NAME
from gascity.store import beads, convoys, keys
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.work import checklist
from gascity.work.molecules import hooks, progress
from gascity.work.molecules.hooks import Owner

NOTHING = "Nothing is on your hook."


def for_hook(db: Db, owner: Owner) -> list[str]:
    parts: list[str] = []
    shown = set()
    for bead in hooks.on_hook(db, owner):
        root = progress.root_of(db, bead)
        if root.id in shown:
            continue
        shown.add(root.id)
        own = root if keys.ROOT_BEAD_ID in bead.metadata else bead
        parts += [f"# On your hook: {own.title} ({own.id})", *_about(own)]
        for task in convoys.members(db, root.text(keys.INPUT_CONVOY)):
            if task.id != own.id:
                parts += [f"## It works on: {task.title} ({task.id})", *_about(task)]
        if progress.is_poured(db, root.id):
            parts += _poured(db, root)
        else:
            parts.append(root.description if root.id != own.id else "")
    return parts or [NOTHING]


def _about(bead: Bead) -> list[str]:
    why = bead.text(keys.REJECTION_REASON)
    sent_back = why and f"Branch {bead.text(keys.BRANCH)} was sent back: {why}"
    return [bead.description, bead.notes and f"Notes:\n{bead.notes}", sent_back]


def _poured(db: Db, root: Bead) -> list[str]:
    """A closed step keeps its place but not its text, so work resumes at the first open one."""
    entries = [
        (bead.title, f"Bead {bead.id}: {standing}." + _instructions(bead))
        for bead, standing in progress.of(db, root).steps
    ]
    advice = "Close each step's bead when it is done: `bd close ID`."
    return [checklist.render(root.text(FORMULA_NAME), entries), advice]


def _instructions(step: Bead) -> str:
    return "" if step.status == beads.CLOSED else f"\n{step.description.strip()}"
