"""One workload on one side, in a new city. Prints its seconds, or nothing if it ran out of time.

`benchmarks.upstream` runs this inside namespaces; it is not to be run outside them.
"""

import json
import os
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

import tomli_w

from benchmarks.scratch import chain
from gascity.city.layout import Layout
from gascity.store import runs
from gascity.store.database import Store
from tests.formulas import check, step, steps
from tests.harness import PATIENCE, V2, environment, until

LENGTH, ROUNDS, MEMBERS = 10, 3, 50
PROGRAMS = ("gc", "bd", "dolt")
DOLT_SETTINGS = {
    "user.name": "Test",
    "user.email": "test@example.com",
    "metrics.disabled": "true",
    "versioncheck.disabled": "true",
}

AGENT = """\
#!/bin/sh
echo "$GC_SESSION_NAME" >> "$GC_CITY/started"
while :; do
    claim=$(gc hook --claim --json)
    case $claim in
    *'"action":"work"'*)
        id=${claim#*'"bead_id":"'}
        id=${id%%'"'*}
        echo "$id" >> "$GC_CITY/worked"
        bd update "$id" --set-metadata gc.outcome=pass --status closed > /dev/null ;;
    *) sleep 0.1 ;;
    esac
done
"""

CHECK = f'#!/bin/sh\n[ "$GC_ITERATION" -ge {ROUNDS} ]\n'


class Side(StrEnum):
    OURS = "ours"
    DEFAULTS = "defaults"
    TUNED = "tuned"


@dataclass(frozen=True)
class Workload:
    title: str
    formula: str
    beads: int
    """How many the agent has to close."""
    limit: int
    workers: int = 1
    members: int = 0


WORKLOADS = {
    "chain": Workload(f"A {LENGTH}-step chain", chain(LENGTH), LENGTH, limit=600),
    "loop": Workload(
        f"A {ROUNDS}-round check loop",
        steps(step("work", check=check("scripts/check.sh", ROUNDS))),
        ROUNDS,
        limit=600,
    ),
    "drain": Workload(
        f"A {MEMBERS}-member drain",
        steps(step("each", drain={"formula": "single", "context": "separate"})),
        MEMBERS,
        limit=1800,
        workers=2,
        members=MEMBERS,
    ),
}


class City(ABC):
    pause = 0.5
    """Between looks at a run. Looking more often would take processor time from it."""

    def __init__(self, directory: Path, temporal: Path) -> None:
        self.root = directory / "city"
        self.root.mkdir()
        self.env: dict[str, str] = environment(directory, temporal)

    @abstractmethod
    def start(self, config: dict[str, Any]) -> None: ...

    @abstractmethod
    def closed_at(self, root: str) -> float | None: ...

    def not_passed(self, *ids: str) -> dict[str, object]:
        """The status and outcome of each of these beads that is not closed as passed."""
        shown = json.loads(self.command("bd", "show", *ids, "--json"))
        ends = {bead["id"]: (bead["status"], bead["metadata"].get("gc.outcome")) for bead in shown}
        return {one: ends.get(one) for one in ids if ends.get(one) != ("closed", "pass")}

    def write(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)

    def lines(self, name: str) -> list[str]:
        path = self.root / name
        return path.read_text().splitlines() if path.exists() else []

    def command(self, *argv: str) -> str:
        done = subprocess.run(
            argv, cwd=self.root, env=self.env, capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == 0, f"{argv}: {done.stdout}{done.stderr}"
        return done.stdout

    def ask(self, key: str, *argv: str) -> str:
        return str(json.loads(self.command(*argv, "--json"))[key])

    def run(self, limit: float, *what: str) -> float | None:
        """Seconds from the call of `gc sling` to the time at which the store closed the root."""
        began = time.time()
        root = self.ask("workflow_id", "gc", "sling", "worker", *what)
        while (ended := self.closed_at(root)) is None:
            if time.time() - began > limit:
                return None
            time.sleep(self.pause)
        assert not self.not_passed(root), f"{root} did not pass"
        return ended - began


class Ours(City):
    def start(self, config: dict[str, Any]) -> None:
        self.write("city.toml", tomli_w.dumps(config))
        layout = Layout(self.root)
        layout.prepare()
        self.store = Store(layout.store)
        self.command("gc", "start")

    def closed_at(self, root: str) -> float | None:
        with self.store.read() as db:
            return runs.named(db, root).ended_at


class Upstream(City):
    """On its default store, which keeps times to the second."""

    pause = 2.0

    def __init__(self, directory: Path, temporal: Path, gc: Path, *, tuned: bool) -> None:
        super().__init__(directory, temporal)
        self.tuned = tuned
        for name in PROGRAMS:
            (directory / "tools" / name).unlink(missing_ok=True)
            (directory / "tools" / name).symlink_to(gc.with_name(name))
        for name in ("GC_HOME", "XDG_RUNTIME_DIR", "GC_RUNMAP_DIR", "TMPDIR"):
            (directory / name.lower()).mkdir(mode=0o700)
            self.env[name] = str(directory / name.lower())
        self.env |= {"DO_NOT_TRACK": "1", "BD_DISABLE_METRICS": "1"}
        for setting in DOLT_SETTINGS.items():
            self.command("dolt", "config", "--global", "--add", *setting)

    def start(self, config: dict[str, Any]) -> None:
        config = config | {"session": {"provider": "subprocess"}}
        if self.tuned:
            config["daemon"] = {"patrol_interval": "100ms"}
        draft = self.root.with_name("draft.toml")
        draft.write_text(tomli_w.dumps(config))
        # Without `--no-start` and `--foreground` it would try to install a service.
        options = ("--no-start", "--skip-provider-readiness", "--preserve-existing")
        self.command("gc", "init", *options, "--file", str(draft), str(self.root))
        if self.tuned:
            self.write("city.toml", "\n".join([*self.lines("city.toml"), self.tuning()]))
        with self.root.with_name("controller.log").open("w") as log:
            subprocess.Popen(
                ["gc", "start", "--foreground"], cwd=self.root, env=self.env, stdout=log, stderr=log
            )

    def tuning(self) -> str:
        """No housekeeping orders, and a dispatcher that stays up between runs."""
        orders = json.loads(self.command("gc", "order", "list", "--json"))["orders"]
        dispatcher = {"name": "core.control-dispatcher", "min_active_sessions": 1}
        skip = sorted({order["name"] for order in orders})
        return tomli_w.dumps({"orders": {"skip": skip}, "patches": {"agent": [dispatcher]}})

    def closed_at(self, root: str) -> float | None:
        (bead,) = json.loads(self.command("bd", "show", root, "--json"))
        closed = bead["status"] == "closed"
        return datetime.fromisoformat(bead["closed_at"]).timestamp() if closed else None


def config_for(city: City, workers: int) -> dict[str, Any]:
    """Workers that stay up, so that neither side waits for a session to start."""
    agent = {
        "name": "worker",
        "start_command": str(city.root / "scripts" / "agent.sh"),
        "max_active_sessions": workers,
    }
    config = {"workspace": {"name": "city"}, "agent": [agent]}
    if workers == 1:
        return config | {"named_session": [{"template": "worker", "mode": "always"}]}
    agent["min_active_sessions"] = workers
    return config


def trial(city: City, workload: Workload) -> float | None:
    city.write("scripts/agent.sh", AGENT)
    city.write("scripts/check.sh", CHECK)
    for name, body in (("single", chain(1)), ("timed", workload.formula)):
        city.write(f"formulas/{name}.toml", f'formula = "{name}"\n{V2}\n{body}')
    city.start(config_for(city, workload.workers))
    until(lambda: len(set(city.lines("started"))) >= workload.workers, "the workers to start")
    what = ["timed", "--formula"]
    if workload.members:
        members = [city.ask("id", "bd", "create", "member") for _ in range(workload.members)]
        what = [city.ask("convoy_id", "gc", "convoy", "create", "all", *members), "--on", "timed"]
    assert city.run(PATIENCE, "single", "--formula"), "the warm-up did not finish"
    before = set(city.lines("worked"))
    if (seconds := city.run(workload.limit, *what)) is None:
        return None
    worked = set(city.lines("worked")) - before
    assert len(worked) == workload.beads, f"{len(worked)} beads were worked, not {workload.beads}"
    if amiss := city.not_passed(*worked):
        assert isinstance(city, Upstream), amiss
        print(f"{workload.title}: upstream's run passed, but left {amiss}", file=sys.stderr)
    return seconds


def main(workload: str, side: str, directory: str, upstream: str, temporal: str) -> None:
    if os.getppid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit(__doc__)
    where = Path(directory), Path(temporal)
    if side == Side.OURS:
        city: City = Ours(*where)
    else:
        city = Upstream(*where, Path(upstream), tuned=side == Side.TUNED)
    # Nothing is stopped here: the city's processes end with the namespace, when this one does.
    if (seconds := trial(city, WORKLOADS[workload])) is not None:
        print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
