"""The work that a city is given, and what must come of each piece."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from tests.formulas import check, step, steps
from tests.harness import V2
from tests.repos import repository

RIG = "repo"


@dataclass(frozen=True)
class Expected:
    outcome: str
    stages: str
    """The labels of its effects. All of one stage come before any of the next."""


EXPECTED = {
    "diamond": Expected("pass", "a.1 | b.1 c.1 command | d.1"),
    "broken": Expected("fail", "a.1 | bad.1"),
    "lingering": Expected("pass", "slow.1 slow.1 slow.1 slow.1 slow.1 | after.1"),
    "fan-out": Expected("pass", "survey.1 | x.1 y.1 z.1 | after.1"),
    "checked": Expected("pass", "fix.1 | check.1 | fix.2 | check.2 | after.1"),
    "never-right": Expected("fail", "fix.1 | check.1 | fix.2 | check.2"),
    "retried": Expected("pass", "try.1 | try.2 | try.3 | after.1"),
    "timer": Expected("pass", "a.1 | after.1"),
    "approved": Expected("pass", "a.1 | after.1"),
    "rejected": Expected("fail", "a.1"),
    "cancelled": Expected("canceled", ""),
    "drain": Expected("pass", "item.1 item.1 | after.1"),
    "git-drain": Expected("pass", "item.1 item.1 | after.1"),
    "ordered": Expected("pass", "a.1 | after.1"),
}
WAIT_FOR_A_PERSON = ("approved", "rejected", "cancelled")


def act(name, action, *needs, label="", **keys):
    return step(name, "", *needs, **keys) | {"description": f"chaos: {label or name} {action}"}


def furnish(site):
    agent = ["sh", str(site.root / "agent.sh"), str(site.witness)]
    run = " ".join(agent)
    site.write("agent.sh", Path(__file__).with_name("agent.sh").read_text())
    provider = {"base": "builtin:exec", "command": agent[0], "args": agent[1:]}
    config = {
        "workspace": {"name": "my-city", "provider": "script"},
        "providers": {"script": provider},
        "rigs": [{"name": RIG, "prefix": "re", "path": str(repository(site.disk / RIG))}],
    }
    site.write("city.toml", tomli_w.dumps(config))
    site.write("agents/worker/agent.toml", 'scope = "city"\nmax_active_sessions = 14\n')

    def checked(verdict):
        script = site.script(f"exec {run} check check-{verdict}")
        return [act("fix", "pass", check=check(script, 2, "1h")), act("after", "pass", "fix")]

    def gated(**gate):
        return [act("a", "pass"), act("after", "pass", "a", gate=gate)]

    each = {"for_each": "output.items", "bond": "bond", "vars": {"value": "{item}"}}
    formulas = {
        "diamond": [
            act("a", "pass"),
            act("b", "close", "a"),
            act("c", "pass", "a"),
            step("command", "", "a", run=f"{run} command pass"),
            act("d", "pass", "b", "c", "command"),
        ],
        "broken": [act("a", "pass"), act("bad", "fail", "a"), act("after", "pass", "bad")],
        "lingering": [
            *(act(n, "linger", label="slow") for n in "abcde"),
            act("after", "pass", *"abcde"),
        ],
        "fan-out": [act("survey", "survey", on_complete=each), act("after", "pass", "survey")],
        "checked": checked("second"),
        "never-right": checked("never"),
        "retried": [act("try", "flaky", retry={"max_attempts": 3}), act("after", "pass", "try")],
        "timer": gated(type="timer", timeout="1s"),
        "approved": gated(type="human"),
        "rejected": gated(type="human"),
        "cancelled": [act("a", "forever"), act("after", "pass", "a")],
        "drain": [step("each", drain={"formula": "item"}), act("after", "pass", "each")],
        "git-drain": [step("each", drain={"formula": "git-item"}), act("after", "count", "each")],
        "item": [act("item", "pass")],
        "git-item": [act("item", "commit")],
        "ordered": [act("a", "pass"), act("after", "pass", "a")],
    }
    for name, defined in formulas.items():
        body = steps(*defined, vars={"event_subject" if name == "ordered" else "token": ""})
        site.write(f"formulas/{name}.toml", f'formula = "{name}"\n{V2}{body}')
    template = [act("{target}.do", "pass", label="{value}")]
    bond = {"formula": "bond", "type": "expansion", "vars": {"value": ""}, "template": template}
    site.write("formulas/bond.toml", tomli_w.dumps(bond))
    orders = {
        "script": {"trigger": "event", "on": "chaos.script", "exec": f"{run} order on-event"},
        "run": {"trigger": "event", "on": "chaos.run", "formula": "ordered", "pool": "worker"},
        "clock": {"trigger": "cooldown", "interval": "5s", "exec": f"{run} order on-time"},
    }
    for name, order in orders.items():
        patient = {"timeout": "1h"} if "exec" in order else {}
        site.write(f"orders/{name}.toml", tomli_w.dumps({"order": order | patient}))


@dataclass
class Errand:
    """One user's commands. `token` is in all that they make, acknowledged or not."""

    site: object
    kind: str
    token: str
    promises: list = field(default_factory=list)
    """For each command: itself, and a query that finds what it makes."""

    def __call__(self):
        CHORES.get(self.kind, Errand.sling)(self)

    def promise(self, argv, sql, *values):
        """Run a command; returns what it made, if anything."""
        command = self.site.ask(*argv)
        self.promises.append((command, sql, values))
        return next(iter(self.site.column(sql, *values)), None)

    def roots(self):
        return self.site.column(RUN_OF, f'%"{self.token}"%')

    def sling(self, *what, agent="worker"):
        what = what or (self.kind, "--formula")
        argv = ("gc", "sling", agent, *what, "--var", f"token={self.token}")
        return self.promise(argv, RUN_OF, f'%"{self.token}"%')

    def create(self, *argv, title, more=()):
        return self.promise((*argv, title, *more), "SELECT id FROM beads WHERE title = ?", title)

    def drain(self):
        scope, agent = (
            (("--rig", RIG), f"{RIG}/script") if self.kind == "git-drain" else ((), "worker")
        )
        members = [self.create("bd", "create", title=f"{self.token}-{n}", more=scope) for n in "ab"]
        if all(members) and (
            convoy := self.create(
                "gc", "convoy", "create", title=self.token, more=(*members, *scope)
            )
        ):
            self.sling(convoy, "--on", self.kind, agent=agent)

    def decide(self):
        if root := self.sling():
            gate = self.wait(
                "SELECT id FROM steps WHERE run = ? AND kind = 'gate' AND state != 'waiting'", root
            )
            verb = "approve" if self.kind == "approved" else "reject"
            self.insist(
                ("gc", "gate", verb, gate),
                "SELECT id FROM beads WHERE id = ? AND status = 'closed'",
                gate,
            )

    def cancel(self):
        if root := self.sling():
            self.wait("SELECT id FROM sessions WHERE run = ?", root)
            self.insist(
                ("gc", "run", "cancel", root),
                "SELECT id FROM runs WHERE id = ? AND halt != ''",
                root,
            )

    def emit(self):
        event = "chaos.run" if self.kind == "ordered" else "chaos.script"
        self.promise(
            ("gc", "event", "emit", event, "--subject", self.token), EVENT_OF, event, self.token
        )

    def wait(self, sql, *values):
        while not (found := self.site.column(sql, *values)):
            if self.site.abandoned.wait(0.25):
                raise SystemExit
        return found[0]

    def insist(self, argv, sql, *values):
        """Only a command that was not acknowledged is repeated."""
        while not self.promise(argv, sql, *values) and not self.promises[-1][0].acknowledged:
            self.promises.pop()
            if self.site.abandoned.is_set():
                return
            time.sleep(0.5)


RUN_OF = "SELECT run FROM snapshots JOIN runs ON id = run WHERE parent = '' AND variables LIKE ?"
EVENT_OF = "SELECT seq FROM events WHERE type = ? AND subject = ?"
CHORES = {
    "drain": Errand.drain,
    "git-drain": Errand.drain,
    "approved": Errand.decide,
    "rejected": Errand.decide,
    "cancelled": Errand.cancel,
    "ordered": Errand.emit,
    "script": Errand.emit,
}
KINDS = [*EXPECTED, "script"]
