"""The mirror of each run: its steps as the engine sees them, and what it was made from."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

from gascity.engine.node import Halt, Node, Outcome, Result, State
from gascity.engine.results import Contract
from gascity.errors import NotFoundError, did_you_mean
from gascity.store import events
from gascity.store.database import Db
from gascity.store.table import Table

UPDATED = "run.updated"
"""The event that asks a run's workflow to look at the store."""


class Parked(StrEnum):
    """Why a step is kept from its pool, until `due` if that is set. Its `reason` says more."""

    NO = ""
    BACK_OFF = "back-off"
    LIMIT = "limit"  # A budget, a paused provider or a suspended agent.
    HELD = "held"  # Its worker left it open on purpose.


@dataclass(slots=True, kw_only=True)
class Run:
    id: str
    """Its root bead."""
    rig: str
    formula: str = ""
    """Empty for the run of a single bead, which is both its root and its step."""
    summary: str = ""
    """Its formula and title with no variable filled in, which Temporal may show."""
    target: str = ""
    """The pool that it was slung to; empty while it is only cooked."""
    parent: str = ""
    graph: bool = True
    tolerant: bool = False
    in_place: bool = False
    budget: float | None = None
    halt: Halt = Halt.NONE
    outcome: Outcome = Outcome.NONE
    reason: str = ""
    revision: int = 0
    """Counts the changes to its steps that its workflow has to learn of."""
    epoch: int = 0
    """Counts batches of decisions. A workflow that has another count is out of date."""
    tidy: bool = False
    """It has ended, and so has everything that it started."""
    created_at: float = 0
    ended_at: float | None = None


@dataclass(slots=True, kw_only=True)
class StepRow(Node):
    run: str
    ref: str
    """Its id in the recipe."""
    name: str = ""
    """Its id as authored."""
    contract: Contract = Contract.PLAIN
    output_required: bool = False
    command: bool = False
    hidden: bool = False
    """It has no bead."""
    awaits: str = ""
    """What, outside its needs, its progress depends on: see `lookouts`."""
    reason: str = ""
    parked: Parked = Parked.NO
    due: float | None = None
    """When its workflow should have the store look at it again."""
    holder: str = ""
    assigned: str = ""
    """Whom its bead was assigned to before its holder claimed it."""
    crashes: int = 0
    reminded: bool = False
    revision: int = 0
    released_at: float | None = None
    ended_at: float | None = None

    def node(self) -> Node:
        node = Node(**{name: getattr(self, name) for name in NODE_FIELDS})
        node.needs, node.after = tuple(self.needs), tuple(self.after)
        return node


@dataclass(slots=True)
class Offer:
    """The little of a step that its activity keeps looking at."""

    state: State
    result: Result
    pool: str
    holder: str


@dataclass(slots=True, kw_only=True)
class Snapshot:
    run: str
    variables: dict[str, str] = field(default_factory=dict)
    formulas: dict[str, Any] = field(default_factory=dict)
    """The sources of the formulas that it may fan out to."""
    scripts: dict[str, str] = field(default_factory=dict)
    """The hash and place of each check script, by the path that the formula gives."""


NODE_FIELDS = [f.name for f in fields(Node)]
RUNS = Table("runs", Run)
STEPS = Table("steps", StepRow)
OFFERS = Table("steps", Offer)
SNAPSHOTS = Table("snapshots", Snapshot, key="run")


def named(db: Db, run_id: str) -> Run:
    """The run that a user names."""
    if run := RUNS.find(db, run_id):
        return run
    if step := STEPS.find(db, run_id):
        raise NotFoundError(f'{run_id} is a step, not a run; did you mean "{step.run}"?')
    recent = db.column("SELECT id FROM runs ORDER BY created_at DESC LIMIT 500")
    raise NotFoundError(f'no run "{run_id}"' + did_you_mean(run_id, recent))


def open_ids(db: Db) -> list[str]:
    return db.column("SELECT id FROM runs WHERE NOT tidy AND outcome = '' ORDER BY created_at")


def untidy(db: Db) -> list[Run]:
    return RUNS.select(db, "WHERE NOT tidy AND outcome > ''")


def children(db: Db, run: str) -> list[Run]:
    return RUNS.select(db, "WHERE parent = ? AND parent != ''", run)


def steps_of(db: Db, run: str) -> list[StepRow]:
    return STEPS.select(db, "WHERE run = ? ORDER BY position", run)


def step_at(db: Db, run: str, ref: str) -> StepRow:
    return STEPS.select(db, "WHERE run = ? AND ref = ?", run, ref)[0]


def round_of(db: Db, owner: str, number: int) -> list[StepRow]:
    return STEPS.select(
        db, "WHERE owner = ? AND owner != '' AND round = ? ORDER BY position", owner, number
    )


def result_of(db: Db, step: str) -> str:
    return str(db.value("SELECT result FROM steps WHERE id = ?", step) or "")


def pins(db: Db, run: str) -> dict[str, str]:
    """Its snapshot's `scripts`, without the cost of reading its formulas."""
    return dict(db.value("SELECT scripts FROM snapshots WHERE run = ?", run))


def held_by(db: Db, session: str) -> list[StepRow]:
    return STEPS.select(db, "WHERE holder = ? AND holder != ''", session)


def parked(db: Db, why: Parked) -> list[StepRow]:
    return STEPS.select(db, "WHERE parked = ? AND parked != '' ORDER BY position", why)


def top(db: Db, run: Run) -> Run:
    while run.parent:
        run = RUNS.get(db, run.parent)
    return run


def changed(db: Db, run: str, since: int, limit: int) -> list[StepRow]:
    return STEPS.select(
        db, "WHERE run = ? AND revision > ? ORDER BY revision LIMIT ?", run, since, limit
    )


def next_due(db: Db, run: str) -> float | None:
    due: float | None = db.value("SELECT min(due) FROM steps WHERE run = ? AND due > 0", run)
    return due


def overdue(db: Db, run: str) -> list[StepRow]:
    return STEPS.select(db, "WHERE run = ? AND due > 0 AND due <= ?", run, db.now)


def next_revisions(db: Db, run: str, count: int = 1) -> range:
    db.run("UPDATE runs SET revision = revision + ? WHERE id = ?", count, run)
    last = db.value("SELECT revision FROM runs WHERE id = ?", run)
    return range(last - count + 1, last + 1)


def revise(db: Db, step: StepRow, **changes: object) -> None:
    """Change a step so that its workflow sees it at its next look."""
    STEPS.update(db, step, revision=next_revisions(db, step.run)[0], **changes)


def report(db: Db, step: StepRow, **changes: object) -> None:
    """Change a step, and ask its workflow to look."""
    revise(db, step, **changes)
    events.emit(db, UPDATED, step.id, run=step.run)


def stir(db: Db, run: str) -> None:
    """Ask a run's workflow to look, starting it if need be."""
    events.emit(db, UPDATED, run=run)


def progress(db: Db, run: str) -> tuple[int, int, int]:
    """How many of a run's own steps are done, how many there are, and how many steps are active."""
    own = "owner = '' AND kind NOT IN ('record', 'finalize')"
    done, total, active = db.rows(
        f"SELECT count(*) FILTER (WHERE {own} AND state = 'done'), count(*) FILTER (WHERE {own}),"
        " count(*) FILTER (WHERE state = 'released' AND (pool != '' OR kind = 'item'))"
        " FROM steps WHERE run = ?",
        run,
    )[0]
    return done, total, active


def shortfall(db: Db, run: str) -> tuple[int, int]:
    """How many of a run's steps are unfinished, and how many of its own did not pass."""
    unfinished, failed = db.rows(
        "SELECT count(*) FILTER (WHERE outcome = ''),"
        " count(*) FILTER (WHERE owner = '' AND (blocks OR outcome = 'fail'))"
        " FROM steps WHERE run = ? AND kind != 'finalize'",
        run,
    )[0]
    return unfinished, failed


def how_needs_stand(db: Db, step: StepRow) -> tuple[bool, bool]:
    """Whether all that a step needs is done, and whether any of that holds it back."""
    sql = "SELECT outcome, blocks FROM steps WHERE id = ?"
    needs = [db.rows(sql, need)[0] for need in step.needs]
    return all(outcome for outcome, _ in needs), any(blocks for _, blocks in needs)


def pools_in_use(db: Db) -> set[str]:
    """Those that some unfinished step is for."""
    return set(
        db.column(
            "SELECT DISTINCT pool FROM runs JOIN steps ON run = runs.id"
            " WHERE NOT tidy AND runs.outcome = '' AND steps.ended_at IS NULL"
        )
    )
