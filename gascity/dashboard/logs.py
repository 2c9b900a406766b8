"""What a session was told and what it printed, in bounded reads."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gascity.city.layout import Layout
from gascity.sessions.environment import process_of
from gascity.sessions.transcript import Reading
from gascity.store import browsing, sessions, spending
from gascity.store.database import Db
from gascity.store.runs import STEPS, Run, StepRow
from gascity.store.sessions import Session
from gascity.store.spending import Total

MOST_BYTES = 64 << 10
MOST_SUSPECTS = 20
_COLOURS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


@dataclass(frozen=True)
class Output:
    session: Session
    step: StepRow | None
    prompt: str
    log: str
    cut: bool
    """The log's beginning is left out."""
    exit_code: int | None
    spent: Total | None


@dataclass(frozen=True)
class Failure:
    step: str
    last_words: str
    """A reason such as "exit status 2" says little without them."""


def failure_of(layout: Layout, db: Db, run: Run) -> Failure | None:
    failed = [STEPS.get(db, step) for step in browsing.notable_steps(db, run)[:MOST_SUSPECTS]]
    if not failed:
        return None
    step = next((s for s in failed if run.reason.startswith(f"{s.label}: ")), failed[0])
    parts = [step.id, *browsing.parts_of(db, step.id, 1)]
    worked = [session for part in parts for session in sessions.of_step(db, part)]
    last = max(worked, key=lambda session: session.started_at, default=None)
    said = _log(layout, last)[0].strip().rpartition("\n")[2] if last else ""
    return Failure(step.id, "" if said in run.reason else said)


def output_of(layout: Layout, db: Db, session: Session, step: StepRow | None = None) -> Output:
    process = process_of(layout, session.id)
    by_step = spending.totals(db, "step" if step else "''", "session = ?", session.id)
    spent = by_step.get(step.id if step else "")
    log, cut = _log(layout, session)
    return Output(session, step, _head(process.prompt), log, cut, process.exit_code(), spent)


def _log(layout: Layout, session: Session) -> tuple[str, bool]:
    process = process_of(layout, session.id)
    logs = (process.stdout, process.stderr)
    cut = any(log.exists() and log.stat().st_size > MOST_BYTES for log in logs)
    lines = list(Reading(session, process, last=MOST_BYTES).lines())
    whole = (lines[1:] or lines) if cut else lines
    return _COLOURS.sub("", "\n".join(whole)), cut


def _head(path: Path) -> str:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(MOST_BYTES).decode(errors="replace") + ("…" if file.read(1) else "")
    return ""
