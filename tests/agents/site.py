"""A city's directories and a rig's worktree, in which to run a CLI with no orchestrator."""

import contextlib
import os
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from gascity.sessions.providers.adapter import Turn
from gascity.sessions.providers.table import adapter_for
from gascity.sessions.tmux import Tmux

# Writes the way that `bd` does: to a database in WAL mode, and then to a FIFO.
NOTE = """\
#!/usr/bin/env python
import os, sqlite3, sys
store = os.environ["STORE"]
with sqlite3.connect(f"{store}/store.db") as database:
    database.execute("INSERT INTO notes VALUES (?)", [sys.stdin.read().strip()])
os.write(os.open(f"{store}/wake/reader", os.O_WRONLY | os.O_NONBLOCK), b"!")
print("noted")
"""


def until(condition, explain=lambda: ""):
    deadline = time.monotonic() + 75
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting:\n{explain()}"
        time.sleep(0.05)
    return result


def end_tree(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


class Site:
    def __init__(self, cli, root):
        self.cli, self.adapter = cli, adapter_for(cli.provider)
        self.city, self.rig = root / "my city", root / "rig"
        self.store = self.city / ".gc/store"
        self.work_dir = self.city / ".gc/worktrees/run-1"
        for directory in (self.store / "wake", self.city / ".gc/sessions", self.rig, root / "bin"):
            directory.mkdir(parents=True)
        (root / "bin/note").write_text(NOTE)
        (root / "bin/note").chmod(0o755)
        path = f"{root / 'bin'}:{os.environ['PATH']}"
        self.env = {"PATH": path, "LANG": "C.UTF-8", "STORE": str(self.store)} | cli.env
        self.git("init", "--initial-branch=main")
        self.git("commit", "--allow-empty", "--message=Begin")
        self.git("worktree", "add", "--quiet", "-b", "run-1", str(self.work_dir))
        self.writable = (self.store, self.rig / ".git", self.rig / ".git/worktrees/run-1")
        self.database = sqlite3.connect(self.store / "store.db")
        self.database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE notes (text)")
        os.mkfifo(self.store / "wake/reader")
        self.fifo = os.open(self.store / "wake/reader", os.O_RDWR | os.O_NONBLOCK)
        self.tmux = Tmux(self.city / ".gc/tmux.sock")
        self.started = []

    def git(self, *arguments):
        command = ["git", "-C", self.rig, *arguments]
        return subprocess.check_output(command, env=self.env, text=True).strip()

    @property
    def notes(self):
        return [text for (text,) in self.database.execute("SELECT text FROM notes")]

    def turn(self, resume="", budget=None, **options):
        scratch = Path(tempfile.mkdtemp(dir=self.city / ".gc/sessions"))
        options = self.cli.option_defaults | options
        where = (self.work_dir, self.writable, scratch)
        return Turn(self.cli.provider, options, self.env, *where, resume, budget)

    def start(self, prompt, **how):
        self.started.append(Headless(self.adapter, self.turn(**how), prompt))
        return self.started[-1]

    def run(self, prompt, **how):
        return self.start(prompt, **how).wait()

    def open_terminal(self, name, **how):
        turn = self.turn(**how)
        invocation = self.adapter.interactive(turn)
        env = self.env | invocation.env
        self.tmux.start(name, invocation.argv, env, self.work_dir, turn.scratch / "log")
        return turn.scratch

    def close(self):
        for session in self.started:
            session.kill()
        if pid := self.tmux.pid("mayor"):
            end_tree(pid)
        self.database.close()
        os.close(self.fifo)


class Headless:
    def __init__(self, adapter, turn, prompt):
        self.adapter, self.scratch = adapter, turn.scratch
        self.reader, self.fed = adapter.reader(turn.scratch), 0
        invocation = adapter.headless(turn)
        (self.scratch / "prompt").write_text(prompt)
        with (
            (self.scratch / "prompt").open() as stdin,
            (self.scratch / "stdout").open("w") as stdout,
            (self.scratch / "stderr").open("w") as stderr,
        ):
            self.process = subprocess.Popen(
                invocation.argv,
                env={**turn.env, **invocation.env},
                cwd=turn.work_dir,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

    @property
    def lines(self):
        return (self.scratch / "stdout").read_text(errors="replace").split("\n")[:-1]

    def report(self):
        exit_code = self.process.poll()
        for line in self.lines[self.fed :]:
            self.reader.feed(line)
            self.fed += 1
        return self.reader.report(exit_code, (self.scratch / "stderr").read_text()[-4000:])

    def wait(self):
        """The report when the CLI exits, or when it says that waiting longer is no use."""
        until(lambda: self.report().ending != "running", self.report)
        return self.report()

    def kill(self):
        if self.process.poll() is None:
            end_tree(self.process.pid)
        self.process.wait()
        return self.report()
