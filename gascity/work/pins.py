"""A check script's hash is fixed when its run starts, so that no agent can rewrite its own exam."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gascity.engine.node import Kind
from gascity.errors import GasCityError
from gascity.formula.recipe import Check
from gascity.store import definitions, runs, sessions
from gascity.store.database import Db, Store
from gascity.store.runs import RUNS, SNAPSHOTS, STEPS, Run

BEGUN = ""
"""A key among the pins: those of the run's start have been taken, even if no script existed."""


class AlteredScriptError(GasCityError):
    """Not a fault of the formula: the next iteration can put the script back."""


def pin_all(store: Store, run: Run, find: Callable[[str], Path]) -> None:
    """Pin each script that exists, those of fan-outs and drains too, before the first session."""
    with store.read() as db:
        top = runs.top(db, run)
        if BEGUN in runs.pins(db, top.id):
            return
        frozen = SNAPSHOTS.get(db, top.id)
        controls = STEPS.select(db, "WHERE run = ? AND kind = ?", top.id, Kind.CHECK)
        checks = [definitions.get(db, control.id).control for control in controls]
    paths = {check.path for check in checks if isinstance(check, Check)}
    for path in _paths_in(frozen.formulas):
        for name, value in frozen.variables.items():
            path = path.replace(f"{{{{{name}}}}}", value)
        paths.add(frozen.formulas.get("scripts", {}).get(path) or path)
    pins = {BEGUN: ""}
    for path in paths:
        with suppress(GasCityError):
            pins[path] = _pin_of(find(path))
    with store.write(durable=False) as db:
        _add(db, top.id, pins)


def _paths_in(source: Any) -> Iterator[str]:
    if isinstance(source, dict):
        if isinstance(inner := source.get("check"), dict) and isinstance(inner.get("path"), str):
            yield inner["path"]
        source = list(source.values())
    for part in source if isinstance(source, list) else ():
        yield from _paths_in(part)


def require_unaltered(store: Store, run: Run, path: str, script: Path) -> None:
    """A script that was absent at the start is pinned now, at its first use."""
    now = _pin_of(script)
    with store.write(durable=False) as db:
        pin = runs.pins(db, runs.top(db, run).id).get(path)
        pin = pin or _add(db, run.id, {path: now})[path]
    if pin.split()[0] != now.split()[0]:
        raise AlteredScriptError(
            f"check script {path} was altered during the run, so it was not run; "
            "put it back as it was"
        )


def accept_mending(db: Db, run: Run) -> None:
    """Pin afresh each script that was changed after the run, and all of its sessions, had ended."""
    family = [run]
    for member in family:
        family += runs.children(db, member.id)
    ends = [s.ended_at or db.now for member in family for s in sessions.of_run(db, member.id)]
    over = max([RUNS.get(db, run.id).ended_at or db.now, *ends])
    mended = {}
    for path, pin in SNAPSHOTS.get(db, run.id).scripts.items():
        script = Path(pin.partition(" ")[2])
        if path != BEGUN and script.is_file() and script.stat().st_ctime > over:
            mended[path] = _pin_of(script)
    frozen = SNAPSHOTS.get(db, run.id)
    SNAPSHOTS.update(db, frozen, scripts=frozen.scripts | mended)


def _add(db: Db, run_id: str, pins: dict[str, str]) -> dict[str, str]:
    frozen = SNAPSHOTS.get(db, run_id)
    if pins.keys() - frozen.scripts.keys():
        SNAPSHOTS.update(db, frozen, scripts=pins | frozen.scripts)
    return frozen.scripts


def _pin_of(script: Path) -> str:
    with script.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()} {script}"
