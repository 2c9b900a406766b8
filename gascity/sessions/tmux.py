"""Runs terminal programs in a tmux server of the city's own, and types to them."""

import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gascity.errors import GasCityError

# tmux expands formats in what it is given and shows it in `ps`, so it is given only the name of a
# private file. This program reads that file, removes it and becomes the command.
LAUNCHER = """\
import json, os, signal, sys
with open(sys.argv[1]) as file:
    argv, env, cwd = json.load(file)
os.unlink(sys.argv[1])
os.chdir(cwd)
for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execvpe(argv[0], argv, env | {"TERM": os.environ["TERM"], "PWD": cwd})
"""

# Agent CLIs take an Enter that closely follows a paste for a part of it.
PAUSE_BEFORE_ENTER = 0.5
ENTER_PRESSES = 3

# Control characters become their Unicode pictures, so that text cannot end a paste or press keys.
VISIBLE = (
    {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"}
    | {0x7F: 0x2421}
    | dict.fromkeys(range(0x80, 0xA0), 0xFFFD)
)


@dataclass(frozen=True)
class Cursor:
    """The text around the cursor. Unlike the rest of a screen, no spinner changes it."""

    left: str
    above: str

    def follows(self, text: str, before: "Cursor") -> bool:
        """Whether the pasted `text`, or a label that stands for it, is in the input."""
        wrapped = self.above != before.above and self.above.endswith(text.split()[-1][-8:])
        return wrapped or self.left not in ("", before.left)

    def is_back_at(self, before: "Cursor") -> bool:
        """Whether only the prompt is left. `before` may have had someone's draft after it."""
        return bool(self.left) and before.left.startswith(self.left)


@dataclass(frozen=True)
class Tmux:
    """The server starts with its first session and ends with its last."""

    socket: Path

    def start(
        self, name: str, argv: Sequence[str], env: Mapping[str, str], cwd: Path, log: Path
    ) -> int:
        """Run `argv` with only `env`, appending its output to `log`. Returns its pid."""
        if not cwd.is_dir():
            raise GasCityError(f'cannot start session "{name}": {cwd} is not a directory')
        program = str(cwd / argv[0]) if "/" in argv[0] else argv[0]
        if not shutil.which(program, path=env.get("PATH", os.defpath)):
            raise GasCityError(f'cannot start session "{name}": no command "{argv[0]}"')
        self.socket.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        log.touch(mode=0o600)
        own = {key: value for key, value in env.items() if key not in ("TMUX", "TMUX_PANE")}
        descriptor, launch = tempfile.mkstemp(prefix="launch-", dir=self.socket.parent)
        with os.fdopen(descriptor, "w") as file:
            json.dump([list(argv), own, str(cwd.absolute())], file)
        # In octal, nothing in the path means anything to tmux or to the shell.
        octal = "".join(f"\\{byte:03o}" for byte in bytes(log.absolute()))
        commands = (
            ["new-session", "-d", "-s", _session(name), "-x", "200", "-y", "50"],
            ["-P", "-F", "#{pane_pid}", sys.executable, "-ISc", LAUNCHER, Path(launch).name, ";"],
            ["pipe-pane", "-t", _pane(name), f"exec cat >> \"$(printf '{octal}')\""],
        )
        for _ in range(3):
            done = self._run(*(word for words in commands for word in words))
            if done.returncode == 0:
                return int(done.stdout)
            # A server whose last session has just ended may hang up on a new client.
            if "server exited" not in done.stderr:
                break
        Path(launch).unlink(missing_ok=True)
        raise GasCityError(f'tmux cannot start session "{name}": {done.stderr.strip()}')

    def exists(self, name: str) -> bool:
        return self.pid(name) is not None

    def pid(self, name: str) -> int | None:
        pids = self._ask("list-panes", "-t", _pane(name), "-F", "#{pane_pid}").split()
        return int(pids[0]) if pids else None

    def capture(self, name: str, history: int = 0) -> str:
        """The screen, after up to `history` lines that have scrolled off; empty if it is gone."""
        return self._ask("capture-pane", "-p", "-t", _pane(name), "-S", str(-history)).rstrip()

    def kill(self, name: str) -> None:
        """Hang up on the program. One that ignores SIGHUP lives on."""
        self._ask("kill-session", "-t", _pane(name))

    def attach_argv(self, name: str) -> list[str]:
        # Without TMUX it also works from inside the user's own tmux.
        script = 'unset TMUX; cd "$0" && exec "$@"'
        attach = [*self._client(), "attach-session", "-t", _pane(name)]
        return ["sh", "-c", script, str(self.socket.parent.absolute()), *attach]

    def submit(self, name: str, text: str, timeout: float = 10) -> bool:
        """Paste `text` at a prompt and press Enter. True once it was shown and then taken."""
        if not text.strip() or not self.exists(name):
            return False
        with self.socket.with_name(f"{_session(name)}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            before, text = self._cursor(name), _plain(text)
            if not self._paste(name, text):
                return False
            if not _within(timeout, lambda: self._cursor(name).follows(text, before)):
                return False
            time.sleep(PAUSE_BEFORE_ENTER)
            for _ in range(ENTER_PRESSES):
                # Otherwise a dialog has come up, which Enter would answer.
                if not self._cursor(name).follows(text, before):
                    return False
                self._ask("send-keys", "-t", _pane(name), "Enter")
                if _within(timeout / ENTER_PRESSES, lambda: self._cursor(name).is_back_at(before)):
                    return True
            return False

    def _paste(self, name: str, text: str) -> bool:
        # tmux would add the brackets only once asked, and a CLI can show its prompt before it asks.
        bracketed = f"\x1b[200~{text}\x1b[201~"
        buffer = ("-b", _session(name))
        paste = ("paste-buffer", "-r", "-d", *buffer, "-t", _pane(name))
        return self._run("load-buffer", *buffer, "-", ";", *paste, text=bracketed).returncode == 0

    def _cursor(self, name: str) -> Cursor:
        target = ("-t", _pane(name))
        where = ("display-message", "-p", *target, "#{cursor_x} #{cursor_y}")
        lines = self._ask("capture-pane", "-p", *target, ";", *where).split("\n")[:-1]
        if not lines:
            return Cursor("", "")
        column, row = map(int, lines[-1].split())
        return Cursor(lines[row][:column].strip(), lines[row - 1].strip() if row else "")

    def _client(self) -> list[str]:
        # Named from its own directory, as a socket's path may have only about 100 bytes.
        return ["tmux", "-u", "-f", os.devnull, "-S", f"./{self.socket.name}"]

    def _ask(self, *arguments: str) -> str:
        """What a command prints; empty if there is no such server or session."""
        return self._run(*arguments).stdout if self.socket.exists() else ""

    def _run(self, *arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [*self._client(), *arguments],
                cwd=self.socket.parent,
                env={"PATH": os.environ.get("PATH", os.defpath), "SHELL": "/bin/sh"},
                input=text,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=30,
                check=False,
            )
        except FileNotFoundError:
            raise GasCityError("named sessions need tmux, which is not on PATH") from None
        except subprocess.TimeoutExpired:
            raise GasCityError(f"the tmux server at {self.socket} does not answer") from None


def _session(name: str) -> str:
    """tmux rewrites some characters in a name and reads others as part of a target."""
    return re.sub(r"[^A-Za-z0-9-]", lambda match: f"_{ord(match[0]):x}_", name)


def _pane(name: str) -> str:
    return f"={_session(name)}:"


def _plain(text: str) -> str:
    text = text.replace("\r\n", "\n").translate(VISIBLE).strip()
    # An agent CLI takes a leading / for a command, and runs what follows a ! outside its sandbox.
    if text.startswith(("!", "/")):
        text = f"Message: {text}"
    # After a final \ or @name, Enter would add a line or accept a completion.
    return f"{text} "


def _within(seconds: float, condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
