"""The faults. Each returns whether it found something to strike; only those are counted."""

import errno
import os
import signal
import time
from collections import Counter
from contextlib import suppress

import psutil

from gascity.work.demand import MOST_REPLACEMENTS

SUSPENSION = 35
"""Longer than an activity's heartbeat timeout."""
PAGE = 4096


class Faults:
    def __init__(self, site, chance):
        self.site, self.chance = site, chance
        self._ballast = site.disk / "ballast"
        self._kills = Counter()

    def orchestrator(self):
        return self._kill(self.site.orchestrator())

    def server(self):
        """An orchestrator that was ready must start another, with no `gc start`."""
        site = self.site
        minders = site.orchestrator() if site.ready() and not site.full else []
        hit = self._kill(site.server())
        if hit and minders:
            site.await_none(
                lambda: not site.server(), "the orchestrator did not restart its server"
            )
        return hit

    def agent(self):
        """An agent, check or script: the program, the shell that records its end, or all of it."""
        sessions = {}
        for process, env in self.site.processes().items():
            # A step rightly fails once too many of its sessions die, and `everything` may add one.
            spared = self._kills[_step(env)] >= MOST_REPLACEMENTS - 1
            if "/" in (session := self.site.session_of(env)) and not spared:
                sessions.setdefault(session, {})[process] = env
        if not sessions:
            return False
        # Those that linger are always there, so they are the last resort.
        lingering = {n.session for n in self.site.noted() if n.label == "slow.1"}
        session = self.chance.choice(sorted(sessions.keys() - lingering or sessions))
        members = sessions[session]
        self._kills[_step(next(iter(members.values())))] += 1
        self.site.record("killed", session)
        with suppress(psutil.Error, OSError):
            shell = [p for p in members if p.pid == os.getsid(p.pid)]
            program = [p for p in members if p.parent() in shell]
            return self._kill(self.chance.choice([shell, program, program, members]))
        return False

    def command(self):
        """A user's command or an agent's: at any time, or just after it has opened the store."""
        commands = self._commands()
        if not commands:
            return False
        victim = self.chance.choice(commands)
        with suppress(psutil.Error, OSError):
            if self.chance.random() < 0.7:
                deadline = time.monotonic() + 3
                while time.monotonic() < deadline and _alive(victim) and not _has_the_store(victim):
                    time.sleep(0.002)
            time.sleep(self.chance.expovariate(1 / 0.008))
        return self._kill([victim])

    def everything(self):
        stopped = self._freeze(self.site.processes)
        steps = {self.site.session_of(env): _step(env) for env in stopped.values()}
        for session, step in steps.items():
            if "/" in session:
                self._kills[step] += 1
                self.site.record("killed", session)
        return self._kill(stopped)

    def database(self):
        """The server goes on with the deleted files until it dies, so it is killed soon after."""
        files = list((self.site.layout.runtime / "temporal").glob("temporal.db*"))
        self._disturb_starts()
        for file in files:
            file.unlink(missing_ok=True)
        time.sleep(self.chance.choice([0, 0, 0.5]))
        self._kill(self.site.server())
        return bool(files)

    def disk(self):
        """Fill it, or all but a few pages of it, until `free_disk`."""
        site = self.site
        assert site.disk.is_mount() and os.statvfs(site.disk).f_blocks * PAGE <= 1 << 28
        if site.full:
            return False
        site.full = True
        for command in list(site.in_flight):
            command.disturbed = True
        with self._ballast.open("wb", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            ballast.truncate(max(0, ballast.tell() - PAGE * self.chance.choice([0, 0, 1, 3, 20])))
        return True

    def free_disk(self):
        if self.site.full:
            self._ballast.unlink()
            self.site.full = False
            self.site.record("freed")

    def suspend(self, whom):
        site = self.site

        def others():
            return site.processes().keys() - {*site.orchestrator(), *site.server()}

        find = {"everything": site.processes, "agents": others}.get(whom) or getattr(site, whom)
        stopped = self._freeze(lambda: dict.fromkeys(find()))
        time.sleep(SUSPENSION if stopped else 0)
        _signal(stopped, signal.SIGCONT)
        return bool(stopped)

    def _freeze(self, find):
        """Stop all that `find` finds, and whatever those forked meanwhile."""
        stopped, quiet = {}, 0
        while quiet < 2:  # A process shows no marks while it execs.
            fresh = {p: env for p, env in find().items() if p not in stopped}
            _signal(fresh, signal.SIGSTOP)
            stopped |= fresh
            quiet = 0 if fresh else quiet + 1
            time.sleep(0.005)
        return stopped

    def _commands(self):
        users = {command.process.pid for command in list(self.site.in_flight)}
        found = []
        for process in self.site.processes():
            with suppress(psutil.Error):
                if process.pid in users or "gascity.cli.main" in " ".join(process.cmdline()[:4]):
                    found.append(process)
        return found

    def _kill(self, processes):
        victims = [process for process in processes if _alive(process)]
        if victims:
            self._disturb_starts()
        _signal(victims, signal.SIGKILL)
        self.site.await_none(lambda: [p for p in victims if _dying(p)], "SIGKILL had no effect")
        return bool(victims)

    def _disturb_starts(self):
        for command in list(self.site.in_flight):
            command.disturbed |= command.argv == ("gc", "start")


def _step(env):
    return (env["GC_BEAD_ID"], "GC_ITERATION" in env) if "GC_BEAD_ID" in env else object()


def _has_the_store(process):
    return any(file.path.endswith("city.db") for file in process.open_files())


def _alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _dying(process):
    """Its files stay open until the last of its threads has gone."""
    with suppress(psutil.Error):
        return _alive(process) or (process.is_running() and process.num_threads() > 1)
    return False


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)
