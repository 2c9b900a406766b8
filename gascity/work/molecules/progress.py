"""Where a molecule stands, for an agent that follows it by hand.

Such an agent may be quicker than the run's workflow, or work while the city is stopped. So it can
ask the engine for the decisions that are due. The run's epoch then has the workflow load again.
"""

from dataclasses import dataclass

from gascity.engine.node import Action, Kind
from gascity.engine.run import Run as Engine
from gascity.store import beads, dependencies, keys, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS
from gascity.work import edit

DONE, CURRENT, READY, BLOCKED = "done", "current", "ready", "blocked"
LEFT_TO_THE_WORKFLOW = (Action.END, Action.WITHDRAW)


@dataclass(frozen=True)
class Progress:
    root: Bead
    steps: list[tuple[Bead, str]]
    """Each with how it stands."""

    def first(self, standing: str) -> Bead | None:
        return next((bead for bead, its in self.steps if its == standing), None)

    def count(self, standing: str) -> int:
        return sum(its == standing for _, its in self.steps)


def catch_up(db: Db, run_id: str) -> None:
    while (run := RUNS.find(db, run_id)) and not (run.outcome or run.halt):
        engine = Engine()
        for step in runs.steps_of(db, run.id):
            engine.observe(step.node())
        decisions = [d for d in engine.decide() if d.action not in LEFT_TO_THE_WORKFLOW]
        if not decisions:
            return
        from gascity.work import mirror  # It brings the compiler, and is seldom needed.

        # These are the orchestrator's decisions, so what a session may not close does not apply.
        session, db.session = db.session, ""
        mirror.record(db, run, mirror.Look(run.id, decisions=decisions))
        db.session = session
        runs.stir(db, run.id)


def root_of(db: Db, bead: Bead) -> Bead:
    """The molecule that a bead is a step of or has attached, or else the bead itself."""
    names = (keys.ROOT_BEAD_ID, keys.ATTACHED_MOLECULE, keys.MOLECULE, keys.WORKFLOW)
    return next(filter(None, (beads.find(db, bead.text(name)) for name in names)), bead)


def is_poured(db: Db, root_id: str) -> bool:
    return RUNS.find(db, root_id) is not None and STEPS.find(db, root_id) is None


def of(db: Db, root: Bead) -> Progress:
    """The steps of a poured molecule, or else a bead's children."""
    if not is_poured(db, root.id):
        arriving = dependencies.arriving(db, root.id)
        ids = [edge.bead for edge in arriving if edge.type == dependencies.PARENT_CHILD]
        found = beads.by_id(db, ids)
        return Progress(root, [(found[i], _standing(db, found[i], reached=True)) for i in ids])
    rows = [s for s in runs.steps_of(db, root.id) if s.kind in edit.WORKED_BY_HAND and not s.hidden]
    found = beads.by_id(db, [row.id for row in rows])
    steps = []
    for row in rows:
        standing = _standing(db, found[row.id], reached=row.released_at is not None)
        steps.append(
            (found[row.id], BLOCKED if row.kind is Kind.GATE and standing != DONE else standing)
        )
    return Progress(root, steps)


def _standing(db: Db, bead: Bead, *, reached: bool) -> str:
    if bead.status == beads.CLOSED:
        return DONE
    if bead.status in (beads.IN_PROGRESS, beads.HOOKED):
        return CURRENT
    free = reached and bead.status == beads.OPEN
    return READY if free and not dependencies.blockers(db, bead.id, planned=False) else BLOCKED
