"""Agents whose provider is `stand_in_cli.py`, so that a model's paths run with no real CLI."""

import json
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

from gascity.store import sessions
from gascity.store.sessions import SESSIONS
from tests.harness import unique, until

STAND_IN = Path(__file__).with_name("stand_in_cli.py")
CLOSE = "$ bd update $bead --set-metadata gc.outcome=pass --status closed"

needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")


class Crew:
    """An agent of a test's own. `$NOTES` in its sessions is `self.notes`."""

    def __init__(self, city, settings="", *, named="", rig="", prompt=""):
        self.city, self.short = city, unique("crew")
        self.name = f"{rig}/{self.short}" if rig else self.short
        self.notes = city.root / "notes" / self.short
        self.notes.mkdir(parents=True)
        scope = f'dir = "{rig}"' if rig else 'scope = "city"'
        env = f"env = {{ NOTES = {json.dumps(str(self.notes))} }}"
        self.settings = f"{scope}\n{env}\n{textwrap.dedent(settings)}\n"
        city.write(f"agents/{self.short}/agent.toml", self.settings)
        if prompt:
            city.write(f"agents/{self.short}/prompt.template.md", prompt)
        if named:
            where = f'dir = "{rig}"' if rig else ""
            city.configure(
                f'[[named_session]]\ntemplate = "{self.short}"\nmode = "{named}"\n{where}\n'
            )

    def sling(self, *lines, options=()):
        """Route a bead whose description is these lines; returns its id."""
        text = "\n".join(["Task", *lines])
        return self.city.json("sling", self.name, text, *options)["bead_id"]

    def allow(self, name):
        (self.notes / name).touch()

    def lines(self, name):
        file = self.notes / name
        return file.read_text().split("\n")[:-1] if file.exists() else []

    def sessions(self):
        with self.city.store.read() as db:
            return SESSIONS.select(db, "WHERE pool = ? ORDER BY started_at", self.name)

    def live(self):
        with self.city.store.read() as db:
            return [session for session in sessions.live(db) if session.pool == self.name]

    def settled(self):
        until(lambda: not self.live(), "its sessions to end")
        return self.sessions()

    def events(self, event_type):
        return [e for e in self.city.events(event_type) if e.subject.startswith(self.name)]

    def retire(self):
        """Leave nothing running in a shared city."""
        self.city.write(f"agents/{self.short}/agent.toml", "suspended = true\n" + self.settings)
        for session in self.live():
            self.city.gc("session", "kill", session.id, code=None)


class Model(Crew):
    """It has a provider of its own, so that a pause stops no other test."""

    def __init__(self, city, settings="", *, provider="", **options):
        self.provider = unique("model")
        city.configure(f"""
            [providers.{self.provider}]
            base = "builtin:claude"
            command = {json.dumps(sys.executable)}
            args = ["-IS", {json.dumps(str(STAND_IN))}]
            env = {{ IS_SANDBOX = "1" }}
            option_defaults = {{ permission_mode = "unrestricted" }}
            {provider}
        """)
        super().__init__(
            city, f'provider = "{self.provider}"\n{textwrap.dedent(settings)}', **options
        )

    def turns(self, at_least=0):
        until(lambda: len(self.lines("turns")) >= at_least, f"turn {at_least}")
        return [json.loads(line) for line in self.lines("turns")]

    def refuse(self, *refusals):
        (self.notes / "refusals").write_text("\n".join(refusals))


def program(city, body, settings="", **options):
    """An agent whose `start_command` is this shell script."""
    return Crew(city, f'start_command = "{city.root / city.script(body)}"\n{settings}', **options)


def step(name, *lines, more=""):
    description = json.dumps("\n".join(lines))
    return f'[[steps]]\nid = "{name}"\ntitle = "{name}"\ndescription = {description}\n{more}\n'
