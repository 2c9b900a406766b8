import json
import os
import subprocess
import sys
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

import pytest

from gascity.city.layout import Layout
from gascity.cli import main, place
from gascity.engine.node import Kind, State
from gascity.store import beads, dependencies, events, pools
from gascity.store.beads import Bead
from gascity.store.pools import Pool
from gascity.store.runs import RUNS, STEPS, Run, StepRow
from gascity.store.sessions import SESSIONS, Mode, Session
from gascity.work.access import open_store
from tests.harness import PASSWORD, store_table

CITY = """
[workspace]
name = "my-city"

[[rigs]]
name = "web"
prefix = "web"
path = "web"
"""


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Town:
    """A stopped city with the agents `mayor` and `web/coder`, whose commands run in process."""

    def __init__(self, root, monkeypatch, capsys):
        self.root, self._monkeypatch, self._capsys = root, monkeypatch, capsys
        self.store = open_store(Layout(root))

    def call(self, program, *args, stdin=b"", **env):
        place.layout.cache_clear()
        place._given.clear()
        with self._monkeypatch.context() as patch:
            patch.setattr(sys, "argv", [program, *map(str, args)])
            patch.setattr(sys, "stdin", TextIOWrapper(BytesIO(stdin)))
            for name, value in env.items():
                patch.setenv(name, value)
            with pytest.raises(SystemExit) as ending:
                getattr(main, program)()
        return Result(ending.value.code or 0, *self._capsys.readouterr())

    def ok(self, program, *args, **options):
        result = self.call(program, *args, **options)
        assert result.code == 0, result.err
        return result.out

    def bd(self, *args, **options):
        return json.loads(self.ok("bd", *args, "--json", **options))

    def gc(self, *args, **options):
        return json.loads(self.ok("gc", *args, "--json", **options))

    def refused(self, program, *args, **options):
        """The message of a command that must fail and write nothing."""
        before = self.events()
        result = self.call(program, *args, **options)
        assert (result.code, result.out, self.events()) == (1, "", before)
        return result.err

    def spawn(self, program, *args):
        return subprocess.Popen(
            [Path(sys.executable).with_name(program), *args], stdout=subprocess.PIPE, text=True
        )

    def make(self, name, *args):
        """A bead whose id and title are both `name`."""
        self.ok("bd", "create", name, "--id", name, *args)

    def ids(self, *args):
        return [bead["id"] for bead in self.bd(*args)]

    def show(self, bead):
        return self.bd("show", bead)[0]

    def events(self, prefix=""):
        with self.store.read() as db:
            return [e.as_json() for e in events.after(db, 0) if e.type.startswith(prefix)]

    def demand(self):
        with self.store.read() as db:
            return {step.id: step.pool for step in STEPS.select(db, "") if step.pool}

    def publish_pools(self):
        with self.store.write() as db:
            pools.replace(db, [Pool(name="mayor", cap=1), Pool(name="web/coder", rig="web", cap=1)])

    def session(self, name, pool, **fields):
        """Returns the environment that it would have."""
        session = Session(id=f"s-{name}", name=name, pool=pool, mode=Mode.HEADLESS, **fields)
        with self.store.write() as db:
            beads.insert(db, Bead(id=session.id, rig="", title=name, type="session"))
            SESSIONS.insert(db, session)
        return {"GC_SESSION_ID": session.id, "BEADS_ACTOR": name, "GC_TEMPLATE": pool}

    def formula_run(self):
        """The mirror of a run `root`, in which `second` needs `first`."""
        steps = {
            "first": {"state": State.RELEASED},
            "second": {"state": State.WAITING},
            "script": {"state": State.RELEASED, "command": True},
            "check": {"state": State.RELEASED, "kind": Kind.CHECK},
        }
        with self.store.write() as db:
            beads.insert(db, *(Bead(id=name, rig="", title=name) for name in ("root", *steps)))
            RUNS.insert(db, Run(id="root", rig="", formula="f"))
            STEPS.insert(db, *(StepRow(id=n, run="root", ref=n, **f) for n, f in steps.items()))
            dependencies.insert(db, [("second", "first", "blocks")], planned=True)


@pytest.fixture
def town(tmp_path, monkeypatch, capsys):
    root = tmp_path / "city"
    (root / "web").mkdir(parents=True)
    (root / "city.toml").write_text(CITY + store_table())
    (root / "pack.toml").write_text('[pack]\nname = "my-city"\nschema = 2\n')
    for agent, scope in ("mayor", "city"), ("coder", "rig"):
        (root / "agents" / agent).mkdir(parents=True)
        (root / "agents" / agent / "agent.toml").write_text(f'scope = "{scope}"\n')
    for name in [name for name in os.environ if name.startswith(("GC_", "BEADS_", "XDG_"))]:
        monkeypatch.delenv(name)
    for name, value in {"HOME": str(tmp_path), **PASSWORD}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(root)
    yield Town(root, monkeypatch, capsys)
    place.layout.cache_clear()
    place._given.clear()
