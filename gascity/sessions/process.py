"""A detached process that outlives whoever started it, and that anyone can adopt.

Its directory holds all there is to know. It keeps a FIFO there open for writing, which the kernel
closes when it dies: a reused pid cannot fake that, and a watcher can wait for it without polling.
"""

import os
import subprocess
from collections.abc import Mapping, Sequence
from io import FileIO
from pathlib import Path

MARK = "GC_PROCESS"
"""In the environment of the process, and so of all that it starts: its directory."""

# $0 is the directory. The byte tells watchers at once, even if a background child has the FIFO.
_RECORDING = 'echo $$ 1<>"$0/pid" || exit; "$@"; echo $? 1<>"$0/exit"; echo 1<>"$0/alive"'
# Under a parent that cannot pass the FIFO on. A Ctrl-C is for the program, not for this shell.
_OPENING = 'exec 9<>"$0/alive"; trap : INT; '
_REPLACING = 'echo $$ 1<>"$0/pid" && exec "$@"'
_SIGNALS = range(129, 160)

_children: set[subprocess.Popen[bytes]] = set()


class Process:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._fifo = f"{directory}/alive"
        self._reserved: int | None = None

    @property
    def prompt(self) -> Path:
        return self.directory / "prompt"

    @property
    def stdout(self) -> Path:
        return self.directory / "stdout"

    @property
    def stderr(self) -> Path:
        return self.directory / "stderr"

    def reserve(self) -> None:
        """Count as alive from now on, until the spawned process ends or `let_go` comes first."""
        try:
            self.directory.mkdir(parents=True)
        except FileExistsError:
            for stale in ("alive", "pid", "exit"):
                (self.directory / stale).unlink(missing_ok=True)
        # They are written in place, so that a disk that fills meanwhile loses no result.
        for number in ("pid", "exit"):
            with self._open(number, "wb") as file:
                file.write(b" " * 16)
        os.mkfifo(self._fifo)
        self._reserved = os.open(self._fifo, os.O_RDWR)

    def let_go(self) -> None:
        if self._reserved is not None:
            os.close(self._reserved)
            self._reserved = None

    def spawn(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        cwd: Path,
        prompt: str = "",
        *,
        record_exit: bool = True,
    ) -> None:
        assert self._reserved is not None
        self.prompt.write_text(prompt, encoding="utf-8", errors="replace")
        script = _RECORDING if record_exit else _REPLACING
        with (
            self._open("prompt", "rb") as stdin,
            self._open("stdout", "wb") as stdout,
            self._open("stderr", "wb") as stderr,
        ):
            child = subprocess.Popen(
                ["/bin/sh", "-c", script, self.directory, *argv],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=cwd,
                env={**env, "PWD": str(cwd), MARK: str(self.directory)},
                pass_fds=[self._reserved],
                start_new_session=True,
            )
        _children.add(child)
        self.let_go()

    def delegated(
        self, argv: Sequence[str], env: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """The command and environment with which another parent, such as tmux, can spawn it."""
        command = ["/bin/sh", "-c", _OPENING + _RECORDING, str(self.directory), *argv]
        return command, {**env, MARK: str(self.directory)}

    def pid(self) -> int | None:
        """None if it never started. Good for showing, not for signalling."""
        return self._number("pid")

    def exit_code(self) -> int | None:
        return self._number("exit")

    def crashed(self) -> bool:
        """For one that has ended: whether a signal ended it, as a shell reports that."""
        code = self.exit_code()
        return code is None or code in _SIGNALS

    def watch(self) -> int | None:
        """A descriptor that turns readable when it ends, or None if it has."""
        try:
            fd = os.open(self._fifo, os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            return None
        try:
            if self.exit_code() is None:
                os.read(fd, 1)
        except BlockingIOError:
            return fd
        os.close(fd)
        return None

    def alive(self) -> bool:
        fd = self.watch()
        if fd is not None:
            os.close(fd)
        return fd is not None

    def last_output(self) -> float:
        return max((f.stat().st_mtime for f in (self.stdout, self.stderr) if f.exists()), default=0)

    def _number(self, name: str) -> int | None:
        try:
            with self._open(name, "rb") as file:
                text = file.read(32)
        except FileNotFoundError:
            return None
        return int(text) if b"\n" in text else None

    def _open(self, name: str, mode: str) -> FileIO:
        """With no buffer and no `Path`, which would cost several times the system calls."""
        return FileIO(f"{self.directory}/{name}", mode)


def reap() -> None:
    """Collect those of this process's own children that have ended."""
    _children.difference_update([child for child in tuple(_children) if child.poll() is not None])


def tail(path: Path, size: int) -> str:
    """The end of a log, however large it is."""
    try:
        with path.open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - size))
            return log.read(size).decode(errors="replace")
    except FileNotFoundError:
        return ""
