"""Check scripts: finding them, trusting them, running them and reading their verdicts."""

import os
import shutil
import tempfile
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.model import City
from gascity.durations import seconds
from gascity.engine.node import Result
from gascity.errors import GasCityError
from gascity.formula.recipe import Check
from gascity.sessions import environment
from gascity.sessions.process import Process, tail
from gascity.store import beads, definitions, runs, sessions
from gascity.store.database import Db, Store
from gascity.store.runs import STEPS, Run, StepRow
from gascity.store.sessions import Session, Stop
from gascity.work import finish, pins
from gascity.work.closing import stated_work_dir

DEFAULT_TIMEOUT = "5m"
FEEDBACK_BYTES = 4096
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def check_of(db: Db, step: StepRow) -> Check:
    control = definitions.get(db, step.id).control
    assert isinstance(control, Check)
    return control


def timeout(check: Check) -> float:
    return seconds(check.timeout or DEFAULT_TIMEOUT)


def work_dir(db: Db, city: City, run: Run, step: StepRow, default: Path) -> Path:
    """The directory that the control bead, one around it or the root names."""
    chain = [step]
    while around := chain[-1].scope or chain[-1].owner:
        chain.append(STEPS.get(db, around))
    named = (stated_work_dir(beads.get(db, s.id)) for s in chain if not s.hidden)
    stated = next(filter(None, named), "") or stated_work_dir(beads.get(db, run.id))
    if not stated:
        return default
    rig = city.rigs[run.rig].path
    path = (rig / stated).resolve()
    if not _inside(path, city.layout.root, rig):
        raise GasCityError(f"the check's work directory {path} is outside the city and the rig")
    return path


def find_script(city: City, run: Run, path: str, directory: Path) -> Path:
    rig = city.rigs[run.rig]
    packs = [pack.directory for pack in rig.packs]
    packs += [layer.parent for layer in rig.formula_layers]
    for base in dict.fromkeys((directory, rig.path)):
        script = base / path
        if not script.exists():
            continue
        # Packs are trusted wherever they lie, and `.gc/scripts` links into them.
        if not _inside(script.resolve(), base, rig.path, city.layout.root, *packs):
            raise GasCityError(f"check.path {path} leads outside the city, the rig and its packs")
        if not script.is_file() or not os.access(script, os.X_OK):
            raise GasCityError(f"check script {script} is not executable; run chmod +x on it")
        return script
    raise GasCityError(f"check script {path} not found in {directory}")


def pin_scripts(city: City, store: Store, run: Run, directory: Path) -> None:
    pins.pin_all(store, run, lambda path: find_script(city, run, path, directory))


def trusted_script(city: City, store: Store, run: Run, check: Check, directory: Path) -> Path:
    script = find_script(city, run, check.path, directory)
    pins.require_unaltered(store, run, check.path, script)
    return script


def _inside(path: Path, *bases: Path) -> bool:
    return any(path.is_relative_to(base.resolve()) for base in bases)


def environment_for(db: Db, city: City, run: Run, step: StepRow, directory: Path) -> dict[str, str]:
    """Clean, so that no key of the user's reaches a script."""
    last = runs.round_of(db, step.id, step.rounds)
    iteration = min(last, key=lambda row: len(row.ref))
    molecule = city.layout.runtime / "molecules" / run.id
    artifacts = molecule / "artifacts" / step.id
    artifacts.mkdir(parents=True, exist_ok=True)
    jq = shutil.which("jq")
    path = dict.fromkeys([*([str(Path(jq).parent)] if jq else []), *SYSTEM_PATH])
    env = environment.for_rig(city, run.rig) | {
        "HOME": str(city.layout.root),
        "PATH": os.pathsep.join(path),
        "TMPDIR": tempfile.gettempdir(),
        "BEADS_ACTOR": f"check:{step.id}",
        "GC_BEAD_ID": iteration.id,
        "GC_ROOT_BEAD_ID": run.id,
        "GC_ITERATION": str(step.rounds),
        "GC_MAX_ITERATIONS": "0",
        "GC_STORE_PATH": str(city.rigs[run.rig].path),
        "GC_WORK_DIR": str(directory),
        "GC_MOLECULE_DIR": str(molecule),
        "GC_ARTIFACT_DIR": str(artifacts),
        "GC_HOME": os.environ.get("GC_HOME", str(city.layout.runtime)),
    }
    return environment.with_commands(city.layout, env)


def settle(db: Db, session: Session, step: StepRow, process: Process) -> None:
    code = process.exit_code()
    if session.stop is Stop.TIMEOUT:
        outcome, reason = "timeout", "check timed out"
    else:
        outcome, reason = ("pass", "") if code == 0 else ("fail", f"check exited {code}")
    record(db, step, outcome, reason, tail(process.stderr, FEEDBACK_BYTES))


def record(db: Db, step: StepRow, outcome: str, reason: str, stderr: str) -> None:
    finish.append_to_log(db, step, outcome, stderr)
    result = Result.PASS if outcome == "pass" else Result.TRANSIENT
    runs.report(db, step, result=result, reason=reason, holder="")


def output(db: Db, layout: Layout, control: StepRow, number: int) -> str:
    """What the script printed about one round."""
    ran = [session for session in sessions.of_step(db, control.id) if session.round == number]
    if not ran or not environment.process_of(layout, ran[-1].id).pid():
        return ""
    process = environment.process_of(layout, ran[-1].id)
    streams = (tail(log, FEEDBACK_BYTES).strip() for log in (process.stdout, process.stderr))
    timed_out = "(The check timed out.)" if ran[-1].stop is Stop.TIMEOUT else ""
    return "\n".join(filter(None, (*streams, timed_out))) or f"(It {ran[-1].ending} silently.)"


def logged(db: Db, control: StepRow) -> str:
    """The reason in the last entry of a control's attempt log."""
    log = finish.attempt_log(beads.get(db, control.id))
    return str(log[-1].get("reason", "")) if log else ""
