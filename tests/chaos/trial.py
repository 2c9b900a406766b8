"""One seed: a city, and rounds of work, faults, a recovery and the checks.

It is run by `python -m tests.chaos`, in mount and pid namespaces of its own. The seed fixes the
work and the order of the faults; where in the work each one lands is up to the machine.
"""

import json
import random
import shutil
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.chaos import invariants, workload
from tests.chaos.faults import Faults
from tests.chaos.site import Site, ViolationError

DISK = "96m"
FAULTS_PER_ROUND = 25
WEIGHTS = {"agent": 40, "command": 36, "orchestrator": 10, "disk": 7, "server": 4, "database": 3}
SUSPENDED = ("everything", "orchestrator", "server", "agents")


def suspended_by(seed):
    """A suspension takes long, so only every fourth seed has one."""
    return None if seed % 4 else SUSPENDED[seed // 4 % len(SUSPENDED)]


class Trial:
    def __init__(self, seed, site):
        self.seed, self.site = seed, site
        self.chance = random.Random(f"moments {seed}")
        self.faults = Faults(site, self.chance)
        self.struck = Counter()
        self.delays = []
        self.recoveries = 0
        self._errands, self._threads, self._kinds, self._events = [], [], [], []
        self._work = random.Random(f"work {seed}")

    def run(self, quota):
        workload.furnish(self.site)
        self.site.ask("gc", "start")
        while (left := quota - self.struck.total()) > 0:
            self._round(self._deck(min(left, FAULTS_PER_ROUND)))
        self.site.ask("gc", "stop")
        invariants.no_process_is_left(self.site, running=False)
        _require(self.site.complaints)

    def _deck(self, size):
        """The first round has every kind. None has two of `everything`: see `Faults.agent`."""
        plan = random.Random(f"faults {self.seed} {self.recoveries}")
        first = not self.recoveries
        deck = [*(WEIGHTS if first else ()), *(["everything"] * (first or plan.random() < 0.8))]
        suspension = ["suspend"] if first and suspended_by(self.seed) else []
        deck += plan.choices(
            [*WEIGHTS], [*WEIGHTS.values()], k=max(0, size - len(deck + suspension))
        )
        plan.shuffle(deck)
        return [*deck[:4], *suspension, *deck[4:]][:size]

    def _round(self, deck):
        site, began, before = self.site, time.time(), self.struck["database"]
        (site.witness / "calm").unlink(missing_ok=True)
        self._errands = []
        for kind in ("lingering", None, None):
            self._send(kind)
        for fault in deck:
            self._strike(fault)
        self.faults.free_disk()
        (site.witness / "calm").touch()
        down = not (site.orchestrator() and site.server())
        site.record("recover")
        started = time.time()
        if not site.ask("gc", "start").acknowledged:
            _require(site.complaints)
        self.recoveries += 1
        self._check(began, started, forgot=self.struck["database"] > before)
        if down:
            self._time_the_recovery(started)

    def _strike(self, fault):
        site, chance = self.site, self.chance
        was_full = site.full
        if chance.random() < (0.8 if fault == "command" else 0.2):
            self._send()
        if fault == "suspend":
            self.faults.free_disk()
            site.ask("gc", "start")
        elif not site.orchestrator() and chance.random() < 0.6:
            starting = self._in_background(lambda: site.ask("gc", "start"), "gc start")
            starting.join(chance.choice([chance.uniform(0.2, 2), 20, 20]))
        self._await_a_moment(fault)
        if self._hit(fault) or self._bring_about(fault):
            self.struck[fault] += 1
        if fault == "disk":
            self._send()
            time.sleep(chance.uniform(0.5, 2))
        if site.full and chance.random() < (0.8 if was_full else 0.5):
            self.faults.free_disk()

    def _hit(self, fault):
        aim = [suspended_by(self.seed)] if fault == "suspend" else []
        if hit := getattr(self.faults, fault)(*aim):
            self.site.record("fault", detail=fault)
        return hit

    def _bring_about(self, fault):
        """There was nothing to strike. Provide something, and strike as soon as it is there."""
        self.faults.free_disk()
        if fault != "command" and not self.site.ask("gc", "start").acknowledged:
            _require(self.site.complaints)
        if fault in ("command", "agent"):
            self._send("lingering" if fault == "agent" else None)
        deadline = time.monotonic() + (1 if fault == "command" else 30)
        while time.monotonic() < deadline:
            time.sleep(0.05)
            if self._hit(fault):
                return True
        return False

    def _await_a_moment(self, fault):
        """Mostly just after an agent's start or end, when the city has the most to lose."""
        size, deadline = self.site.journal.stat().st_size, time.monotonic() + 1
        if fault not in ("command", "agent") and self.site.ready():
            while self.site.journal.stat().st_size == size and time.monotonic() < deadline:
                time.sleep(0.002)
        time.sleep(self.chance.expovariate(1 / self.chance.choice([0.01, 0.05, 0.2])))

    def _send(self, kind=None):
        if not self._kinds:
            self._kinds = self._work.sample(workload.KINDS, len(workload.KINDS))
        kind = kind or self._kinds.pop()
        errand = workload.Errand(self.site, kind, f"{kind}-{len(self._threads)}")
        self._errands.append(errand)
        self._in_background(errand, errand.token)

    def _in_background(self, work, name):
        thread = threading.Thread(target=work, name=name, daemon=True)
        self._threads.append(thread)
        thread.start()
        return thread

    def _check(self, began, started, *, forgot):
        site, errands = self.site, self._errands
        invariants.work_ends(site, lambda: [t.name for t in self._threads if t.is_alive()])
        _require(
            [
                *invariants.commands_took_effect(site, errands),
                *invariants.runs_ended_rightly(site, errands),
                *invariants.agents_were_neither_doubled_nor_killed(site),
                *invariants.events_are_in_sequence(site, self._events),
            ]
        )
        invariants.the_clock_order_goes_on(site, started)
        invariants.temporal_agrees(site, began, forgot)
        invariants.no_process_is_left(site, running=True)

    def _time_the_recovery(self, started):
        """For each run that was under way: from `gc start` until a step of it is released or ends."""
        for errand in self._errands:
            for root in errand.roots() if errand.kind not in workload.WAIT_FOR_A_PERSON else ():
                rows = self.site.query(
                    "SELECT released_at, steps.ended_at FROM steps JOIN runs ON runs.id = run"
                    " WHERE ?1 IN (run, parent) AND (SELECT created_at FROM runs WHERE id = ?1) < ?2",
                    root,
                    started,
                )
                if moves := [at - started for row in rows for at in row if at and at > started]:
                    self.delays.append(min(moves))


def _require(violations):
    if violations:
        raise ViolationError("; ".join(violations[:5]))


def main(seed, quota, directory, temporal):
    disk, witness = directory / "disk", directory / "witness"
    disk.mkdir()
    witness.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK}", "tmpfs", disk], check=True)
    site = Site(disk, witness, temporal)

    def complain(failure):
        if failure.exc_type is not SystemExit:
            site.complaints.append(f"the harness failed: {failure.exc_value!r}")

    threading.excepthook = complain
    trial, violation = Trial(seed, site), ""
    try:
        trial.run(quota)
    except ViolationError as error:
        violation = str(error)
    except Exception:
        violation = f"the harness failed: {traceback.format_exc()}"
    if violation:
        site.abandoned.set()
        trial.faults.everything()
        trial.faults.free_disk()
        shutil.copytree(disk, directory / "kept", symlinks=True, ignore=_special)
    result = {
        "violation": violation,
        "faults": trial.struck,
        "recoveries": trial.recoveries,
        "runs": len(site.column("SELECT id FROM runs")),
        "delays": trial.delays,
    }
    (directory / "result.json").write_text(json.dumps(result))


def _special(directory, names):
    return [name for name in names if (Path(directory) / name).is_fifo()]


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))
