"""Steps that wait on other beads. Each names what it `awaits`, and is roused when that changes."""

from gascity.store import events, runs
from gascity.store.database import Db
from gascity.store.runs import STEPS, StepRow

MAIL = "(mail)"


def awaiting(db: Db, subject: str) -> list[StepRow]:
    return STEPS.select(db, "WHERE awaits = ? AND awaits != '' AND state != 'done'", subject)


def rouse(db: Db, subject: str) -> None:
    """Have the gates that await `subject` looked at again."""
    for step in awaiting(db, subject):
        if step.released_at and not step.result:
            STEPS.update(db, step, due=db.now)
            events.emit(db, runs.UPDATED, step.id, run=step.run)


def rouse_run(db: Db, run: str) -> None:
    """The same for those that may depend on the run's own steps. Its workflow is looking now."""
    db.run(
        "UPDATE steps SET due = ? WHERE run = ? AND awaits != '' AND state != 'done'"
        " AND hidden AND kind = 'gate' AND released_at IS NOT NULL AND result = ''",
        db.now,
        run,
    )


def is_item(db: Db, drain: str, member: str) -> bool:
    sql = "SELECT 1 FROM steps WHERE awaits = ? AND awaits != '' AND owner || '' = ?"
    return bool(db.value(sql, member, drain))


def mail_for(db: Db, gate: StepRow, wanted: str) -> str | None:
    """The first message since the gate was made that has `wanted` in its subject."""
    found: str | None = db.value(
        "SELECT id FROM beads WHERE position > (SELECT position FROM beads WHERE id = ?)"
        " AND type = 'message' AND instr(title, ?) > 0 ORDER BY position LIMIT 1",
        gate.id,
        wanted,
    )
    return found
