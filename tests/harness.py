"""Real cities for tests: the installed commands, a Temporal server, and shell scripts as agents."""

import json
import os
import re
import subprocess
import sys
import textwrap
import time
import uuid
from pathlib import Path

from gascity.city.layout import Layout
from gascity.orchestrator.control import server_of
from gascity.store import beads, events, runs, sessions
from gascity.work.access import open_store

PATIENCE = 90
POSTGRES = os.environ.get("GC_TEST_POSTGRES", "")
PASSWORD = {name: os.environ[name] for name in ["GC_STORE_PASSWORD"] if name in os.environ}
V2 = 'requires = { formula_compiler = ">=2.0.0" }\n'

# Notes each launch and its prompt, then runs the lines of its step that start with "$ ".
AGENT = """\
notes="$GC_CITY/notes/$GC_ROOT_BEAD_ID"
mkdir -p "$notes"
cat > "$notes/$GC_STEP_ID.$GC_ATTEMPT.prompt"
echo "$GC_STEP_ID" >> "$notes/launches"
await() { until [ -e "$notes/$1" ]; do sleep 0.05; done; }
eval "$(sed -n '/^# Your step/,/^## /s/^\\$ //p' "$notes/$GC_STEP_ID.$GC_ATTEMPT.prompt")"
"""

CONFIG = """\
[workspace]
name = "my-city"
provider = "script"

[providers.script]
base = "builtin:exec"
command = "sh"
args = [{agent}]
"""


def until(condition, what="the condition"):
    """Wait for `condition()` to be true, and return it."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return found


def unique(stem):
    return f"{stem}-{uuid.uuid4().hex[:6]}"


def store_table():
    """For city.toml: a store of the city's own in PostgreSQL, if the tests are to use that."""
    return f'\n[store]\nurl = "{POSTGRES}"\nschema = "t{uuid.uuid4().hex}"\n' if POSTGRES else ""


def environment(directory, temporal):
    """A home of its own, and a PATH on which no real agent CLI can be reached."""
    tools, home = directory / "tools", directory / "home"
    tools.mkdir()
    home.mkdir()
    (tools / "temporal").symlink_to(temporal)
    for command in Path(sys.executable).parent.iterdir():
        if command.name in ("gc", "bd", "gt"):
            (tools / command.name).symlink_to(command)
    for cli in ("claude", "codex", "gemini", "opencode", "gh"):
        (tools / cli).write_text(f"#!/bin/sh\necho 'a test reached for {cli}' >&2\nexit 97\n")
        (tools / cli).chmod(0o755)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    return {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "LANG": "C.UTF-8",
        **PASSWORD,
    }


class City:
    def __init__(self, directory, temporal):
        self.root = directory / "my-city"
        self.env = environment(directory, temporal)
        self.layout = Layout(self.root)
        self.write("agent.sh", AGENT)
        self.store_table = store_table()
        self.write("city.toml", CONFIG.format(agent=json.dumps(str(self.root / "agent.sh"))))
        self.write("agents/worker/agent.toml", 'scope = "city"\n')
        self.layout.prepare()
        self.store = open_store(self.layout)
        if POSTGRES:
            self.events()  # Only a city that has used its store finds it while city.toml is broken.

    def write(self, name, text, *, executable=False):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(".draft")
        text = textwrap.dedent(text).lstrip("\n")
        if name == "city.toml" and "[store]" not in text:
            text += self.store_table
        draft.write_text(text)
        draft.chmod(0o755 if executable else 0o644)
        return draft.rename(path)

    def configure(self, text):
        """Add to city.toml."""
        self.write(
            "city.toml", (self.root / "city.toml").read_text() + "\n" + textwrap.dedent(text)
        )

    def script(self, body):
        """An executable in the city; returns its path from there."""
        name = f"scripts/{unique('script')}.sh"
        self.write(name, "#!/bin/sh\n" + textwrap.dedent(body) + "\n", executable=True)
        return name

    def formula(self, body, *, head=V2):
        name = unique("f")
        self.write(f"formulas/{name}.toml", f'formula = "{name}"\n{head}\n{textwrap.dedent(body)}')
        return name

    def agent(self, settings="", *, scope="city"):
        name = unique("agent")
        self.write(f"agents/{name}/agent.toml", f'scope = "{scope}"\n{textwrap.dedent(settings)}')
        return name

    def command(self, *argv, code=0, cwd=None, env=None, stdin=None):
        """Run a command; `code` is the exit status that it must have, or None for any."""
        done = subprocess.run(
            [str(part) for part in argv],
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            input=stdin or "",
            capture_output=True,
            text=True,
            timeout=PATIENCE + 30,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), f"{argv}: {done.stdout}{done.stderr}{self.log()}"
        return done

    def gc(self, *argv, **options):
        return self.command("gc", *argv, **options)

    def bd(self, *argv, **options):
        return self.command("bd", *argv, **options)

    def json(self, *argv, **options):
        return json.loads(self.gc(*argv, "--json", **options).stdout)

    def temporal(self, *argv):
        """Ask the city's Temporal server, through its CLI."""
        server = server_of(self.layout).endpoint()
        where = ["--address", server.address, "--namespace", server.namespace]
        return json.loads(self.command("temporal", *argv, *where, "-o", "json").stdout or "null")

    def sling(self, formula, *options, agent="worker"):
        """Start a run; returns its root."""
        said = self.gc("sling", agent, formula, "--formula", *options).stdout
        return re.match(r"Started workflow (\S+)", said)[1]

    def run(self, body, *options, agent="worker"):
        """Run a formula to its end; returns its root."""
        root = self.sling(self.formula(body), *options, agent=agent)
        self.outcome(root)
        return root

    def outcome(self, root):
        """Wait for a run to end."""

        def ended():
            with self.store.read() as db:
                return runs.named(db, root).outcome

        try:
            return until(ended, f"run {root} to end")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.steps(root)}{self.log()}") from None

    def steps(self, root):
        """A run's steps, by their id in the recipe without the formula's name."""
        with self.store.read() as db:
            return {step.label: step for step in runs.steps_of(db, root)}

    def outcomes(self, root):
        return {
            k: s.outcome
            for k, s in self.steps(root).items()
            if s.kind not in ("record", "finalize")
        }

    def bead(self, root, step=None):
        bead_id = self.steps(root)[step].id if step else root
        with self.store.read() as db:
            return beads.get(db, bead_id)

    def events(self, event_type=""):
        with self.store.read() as db:
            return [e for e in events.after(db, 0, 1 << 30) if e.type.startswith(event_type)]

    def sessions(self, root):
        with self.store.read() as db:
            return sessions.of_run(db, root)

    def notes(self, root):
        """Where the scripted agent leaves things for a run: `$notes` in a step."""
        return self.root / "notes" / root

    def launches(self, root):
        log = self.notes(root) / "launches"
        return log.read_text().split() if log.exists() else []

    def prompt(self, root, step, attempt=1):
        return (self.notes(root) / f"{step}.{attempt}.prompt").read_text()

    def allow(self, root, name):
        """Let the steps that `await NAME` go on."""
        self.notes(root).mkdir(parents=True, exist_ok=True)
        (self.notes(root) / name).touch()

    def log(self):
        log = self.layout.runtime / "orchestrator.log"
        return "\n" + log.read_text()[-3000:] if log.exists() else ""

    def close(self):
        if (self.layout.runtime / "orchestrator.lock").exists():
            self.gc("stop")
            assert "Traceback" not in self.log(), self.log()
