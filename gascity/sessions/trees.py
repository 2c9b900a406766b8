"""Ends whole process trees, and nothing else.

A tree is known by the mark in its members' environment, never by a pid that was written down. So
it takes in what has daemonized itself, and cannot take in a stranger.
"""

import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from gascity.sessions.process import MARK, Process

GRACE = 2.0


def end(processes: Iterable[Process], grace: float = GRACE) -> None:
    """Ask, wait a little, then insist. Returns when they are gone."""
    pids = {str(process.directory): process.pid() for process in processes}
    if not pids:
        return
    sids: set[int] = set()
    members = _members(pids, sids)
    # The recording shells go first, so that an exit that was asked for never reads as a result.
    _signal([m for m in members if m.pid in pids.values()], signal.SIGKILL)
    _signal(members, signal.SIGTERM)
    _signal(members, signal.SIGCONT)
    deadline = time.monotonic() + grace
    while any(map(_running, members)) and time.monotonic() < deadline:
        time.sleep(0.01)
    while members and time.monotonic() < deadline + GRACE:
        members = [*filter(_running, members), *_members(pids, sids)]
        _signal(members, signal.SIGKILL)


def marked_under(directory: Path) -> list[Process]:
    """The trees that are running with their directories in this one, even if that is gone."""
    found = psutil.process_iter(["environ"])
    marks = {Path((each.info["environ"] or {}).get(MARK, "")) for each in found}
    return [Process(mark) for mark in marks if directory in mark.parents]


def _members(marks: Iterable[str], sids: set[int]) -> list[psutil.Process]:
    """The marked processes, their descendants, and whatever shares a Unix session with those."""
    wanted = set(marks)
    others: dict[psutil.Process, tuple[int, int]] = {}
    found: list[psutil.Process] = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid != os.getpid() and _running(process):
                others[process] = process.ppid(), os.getsid(pid)
                if process.environ().get(MARK) in wanted:
                    found.append(process)
    fresh = list(found)
    while True:
        parents = {process.pid for process in fresh}
        sids.update(others.pop(process)[1] for process in fresh)
        fresh = [p for p, (ppid, sid) in others.items() if ppid in parents or sid in sids]
        if not fresh:
            return found
        found += fresh


def _running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _signal(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)
