"""What a session's end means for the steps that it still held."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from gascity.city.layout import Layout
from gascity.engine.node import Kind, Outcome, Result
from gascity.errors import GasCityError
from gascity.sessions import trees
from gascity.sessions.environment import process_of
from gascity.sessions.process import Process, reap
from gascity.sessions.providers.adapter import Report
from gascity.sessions.terminal import Terminal
from gascity.sessions.transcript import Transcript, adapter_of
from gascity.store import beads, events, keys, pools, runs, sessions
from gascity.store.database import Db, Store
from gascity.store.nudges import Delivery
from gascity.store.runs import RUNS, STEPS, Parked, StepRow
from gascity.store.sessions import SESSIONS, Drain, Mode, Origin, Session, Stop
from gascity.work import (
    checks,
    claim,
    costs,
    demand,
    edit,
    halt,
    limits,
    nudging,
    restarts,
    waiting,
)
from gascity.work.launchers import PRE_START_FAILED, UNSTARTED

TEMPORARY_FAILURE = 75  # EX_TEMPFAIL
UNSTATED_RATE_LIMIT = 300
BLAMELESS = (Stop.CITY, Stop.CANCELED, Stop.IDLE, Stop.RESTART, Stop.PROVIDER, Stop.DRAINED)
OWN_CLOSERS = (Mode.HEADLESS, Mode.INTERACTIVE, Mode.PROGRAM)
LEFT_OPEN = "exited_without_closing"
KILLED_FROM_OUTSIDE = (128 + signal.SIGKILL, 128 + signal.SIGTERM)
TURNED_AWAY = ("unauthorized", "rate_limited")
SETTLED_IN = 60
"""A session that ends of its own accord sooner than this, having done nothing, is in a loop."""


@dataclass(frozen=True)
class Ending:
    session: Session
    process: Process
    report: Report
    crash: str
    """How it died; empty if it exited of its own accord."""


def settle(layout: Layout, store: Store, session_id: str) -> None:
    """Record the end of a session whose process has ended. Doing so twice changes nothing."""
    reap()
    with store.read() as db:
        session = SESSIONS.get(db, session_id)
    process = process_of(layout, session.id)
    report = Report()
    if session.mode is Mode.HEADLESS:
        code = process.exit_code()
        report = Transcript(session, process).report(137 if code is None else code)
    elif session.mode is Mode.INTERACTIVE:
        report = adapter_of(session).recall(process.directory)
        with suppress(GasCityError):  # There is no tmux, which may be why it never started.
            Terminal(layout, session.id).close()
    crash = _crash(session, process, report)
    if crash and process.pid():
        trees.end([process])  # Nothing of it may go on working beside its replacement.
    with store.write(durable=False) as db:
        session = SESSIONS.get(db, session_id)
        if session.ended_at is None:
            _record(db, Ending(session, process, report, crash))


def write_off(db: Db, layout: Layout, session: Session, how: str) -> None:
    """End and revoke a session whose process is out of reach."""
    _record(db, Ending(session, process_of(layout, session.id), Report(), how))


def _crash(session: Session, process: Process, report: Report) -> str:
    code = process.exit_code()
    if process.pid() is None:
        return UNSTARTED
    if (process.directory / PRE_START_FAILED).exists():
        log = process.stdout if session.mode is Mode.INTERACTIVE else process.stderr
        return f"failed in pre_start (see {log})"
    if session.pool in pools.OWN and code is not None and code not in KILLED_FROM_OUTSIDE:
        return ""  # A test that aborts has failed, and running it again would not mend that.
    # Gemini exits with the HTTP status, which can look like a signal.
    if process.crashed() and report.ending not in TURNED_AWAY:
        return "was killed" + (f" by signal {code - 128}" if code else "")
    return f"failed: {report.detail}" if report.ending == "failed" else ""


def _record(db: Db, ending: Ending) -> None:
    session, report = ending.session, ending.report
    stopped = session.stop if ending.crash or session.revoked else ""
    natural = (
        report.ending if session.mode is Mode.HEADLESS else f"exited {ending.process.exit_code()}"
    )
    if session.mode is Mode.INTERACTIVE:
        costs.catch_up(db, session, report)
    SESSIONS.update(
        db,
        session,
        ended_at=db.now,
        ending=stopped or ending.crash or natural,
        revoked=bool(stopped or ending.crash),
        conversation=report.conversation or session.conversation,
    )
    if session.mode is Mode.HEADLESS and ending.crash != UNSTARTED:
        costs.record(db, session, report.usage)
        pause_provider(db, session, report)
        if report.ending == "unknown_conversation":
            sessions.forget_conversation(db, session.run, session.conversation)
    held = runs.held_by(db, session.id)
    for step in held:
        _judge(db, ending, step, stopped)
    if session.origin is not Origin.STEP and ending.crash != UNSTARTED:
        _review_standing(db, ending, stopped, had_work=bool(held))
    if bead := beads.find(db, session.id):
        bead.metadata["state"] = "closed"
        edit.close(db, bead, session.ending, force=True)
    crashed = ending.crash not in ("", UNSTARTED) and not stopped
    family = "session" if bead else session.mode
    events.emit(
        db,
        f"{family}.{'crashed' if crashed else 'stopped'}",
        session.name,
        message=session.ending,
        run=session.run,
        session=session.id,
    )


def _judge(db: Db, ending: Ending, step: StepRow, stopped: str) -> None:
    session = ending.session
    if session.revoked and step.kind is Kind.WORK:  # Its verdict must not pass for its successor's.
        bead = beads.get(db, step.id)
        bead.metadata = {k: v for k, v in bead.metadata.items() if k not in keys.RESULT_KEYS}
        edit.save(db, bead)
    unheard = step.id != session.step and step.id in sessions.untold(db, session.id)
    if (
        unheard
        or stopped is Stop.CANCELED
        or ending.crash == UNSTARTED
        or (session.mode is Mode.EXEC and ending.process.exit_code() == 0 and _rerouted(db, step))
    ):
        claim.release(db, step)
    elif session.mode in OWN_CLOSERS and _left_on_purpose(db, session, step):
        return
    elif stopped in BLAMELESS and not (stopped is Stop.RESTART and _is_young(db, session)):
        claim.release(db, step)
    elif session.revoked and stopped != Stop.TIMEOUT:
        replace(db, ending, step)
    else:
        VERDICTS[session.mode](db, ending, step)


def _rerouted(db: Db, step: StepRow) -> bool:
    bead = beads.get(db, step.id)
    route = pools.resolve(db, bead.text(keys.ROUTED_TO), bead.rig)
    return route not in ("", step.pool) and not step.assigned


def _left_on_purpose(db: Db, session: Session, step: StepRow) -> bool:
    """Let go of a step that was routed elsewhere, is being waited on, or was left for the user."""
    rerouted, wait = _rerouted(db, step), waiting.pending_for(db, step)
    if not (rerouted or wait or session.draining is Drain.ACKED):
        return False
    claim.release(db, step)
    if wait and not rerouted:
        demand.park(db, step, Parked.BACK_OFF, f"it waits for {waiting.awaited(wait)} to close")
    elif not rerouted:
        why = f"{session.name} left it open and acknowledged a drain"
        demand.park(db, step, Parked.HELD, why)
    return True


def end_turn(db: Db, session: Session) -> None:
    """An interactive session has fallen idle: remind it of a step that it left open, or fail it."""
    untold = sessions.untold(db, session.id)
    for step in runs.held_by(db, session.id):
        if step.id in untold or _left_on_purpose(db, session, step):
            continue
        if step.reminded:
            edit.fail(db, beads.get(db, step.id), Result.TRANSIENT, LEFT_OPEN)
        else:
            STEPS.update(db, step, reminded=True)
            sessions.mark_told(db, session.id, step.id, told=False)


def _is_young(db: Db, session: Session) -> bool:
    return db.now - session.started_at < SETTLED_IN


def _review_standing(db: Db, ending: Ending, stopped: str, *, had_work: bool) -> None:
    session = ending.session
    if stopped is Stop.RESTART and session.alias and not had_work:
        nudging.request(db, session.name, "", Delivery.WAKE)
    if stopped:
        looping = stopped is Stop.DEAF or (stopped is Stop.RESTART and _is_young(db, session))
        looping |= (
            stopped is Stop.DRAINED and session.draining is Drain.ACKED and _idled(db, session)
        )
    else:
        looping = bool(ending.crash or ending.process.exit_code()) or _idled(db, session)
    if looping and not session.step:  # A launch for a step counts against that step instead.
        restarts.failed(db, restarts.key_of(session), f"session {session.id} {session.ending}")


def _idled(db: Db, session: Session) -> bool:
    worked = len(sessions.claims_of(db, session.id)) > len(sessions.untold(db, session.id))
    talked = session.alias and session.prompted_at
    return _is_young(db, session) and not (worked or talked)


def pause_provider(db: Db, session: Session, report: Report) -> bool:
    """Pause a session's provider, if its report calls for that."""
    name = session.provider
    if report.ending == "unauthorized":
        why = (
            f"provider {name} refused its login; log in again, then run `gc provider resume {name}`"
        )
        limits.pause(db, name, why, None)
    elif report.ending == "rate_limited":
        until = max(report.retry_at or db.now + UNSTATED_RATE_LIMIT, db.now + 1)
        clock = time.strftime("%a %H:%M:%S", time.localtime(until))
        limits.pause(db, name, f"provider {name} is rate limited until {clock}", until)
    return report.ending in TURNED_AWAY


def replace(db: Db, ending: Ending, step: StepRow) -> None:
    """Offer a dead session's step again after a pause, or fail it once too many have died."""
    how = f"its session {ending.session.ending}"
    if demand.back_off(db, step, f"{how}, and is about to be replaced"):
        claim.release(db, step)
        return
    reason = f"{how}, as did {demand.MOST_REPLACEMENTS} before it"
    if step.kind is Kind.WORK:
        edit.fail(db, beads.get(db, step.id), Result.TRANSIENT, reason)
    else:
        runs.report(db, step, result=Result.HARD, reason=reason, holder="")


def _exit_status(db: Db, ending: Ending, step: StepRow) -> None:
    bead, code = beads.get(db, step.id), ending.process.exit_code()
    if ending.session.stop is Stop.TIMEOUT:
        edit.fail(db, bead, Result.TRANSIENT, Stop.TIMEOUT)
    elif code == 0:
        bead.metadata.setdefault(keys.OUTCOME, Outcome.PASS)
        edit.close(db, bead, force=True)
    else:
        failure = Result.TRANSIENT if code == TEMPORARY_FAILURE else Result.HARD
        edit.fail(db, bead, failure, bead.text(keys.FAILURE_REASON) or f"exit status {code}")


def _turn_ended(db: Db, ending: Ending, step: StepRow) -> None:
    left = limits.dollars_left(db, RUNS.get(db, step.run))
    match ending.report.ending:
        case "finished" if step.reminded:
            edit.fail(db, beads.get(db, step.id), Result.TRANSIENT, LEFT_OPEN)
        case "finished":
            STEPS.update(db, step, reminded=True)
            claim.release(db, step)
        case "over_budget" if left is None or left > 0:
            replace(db, ending, step)
        case _:
            claim.release(db, step)


VERDICTS: dict[Mode, Callable[[Db, Ending, StepRow], None]] = {
    Mode.EXEC: _exit_status,
    Mode.COMMAND: _exit_status,
    Mode.HEADLESS: _turn_ended,
    Mode.PROGRAM: replace,
    Mode.INTERACTIVE: replace,
    Mode.CHECK: lambda db, ending, step: checks.settle(db, ending.session, step, ending.process),
}


def carry_out_stops(layout: Layout, store: Store) -> None:
    """End the sessions that have been told to stop, and wait until each is settled."""
    while True:
        with store.read() as db:
            doomed = [name for name, stop in sessions.live_stops(db).items() if stop]
        if not doomed:
            return
        trees.end(process_of(layout, name) for name in doomed)
        for name in doomed:
            if process_of(layout, name).alive():
                time.sleep(0.05)  # It is only now being spawned.
            else:
                settle(layout, store, name)


def stop_all(layout: Layout, store: Store, *, on_every_host: bool = True) -> None:
    while True:  # A standing session may have been on its way up.
        with store.write() as db:
            for session in sessions.live(db):
                if on_every_host or session.host == db.host:
                    halt.stop_session(db, session, Stop.CITY)
            live = sessions.live_stops(db)
        if not live:
            return
        carry_out_stops(layout, store)
