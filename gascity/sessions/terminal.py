"""A session's process in the city's tmux server, where a person can attach to it."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from gascity.city.layout import Layout
from gascity.sessions.environment import process_of
from gascity.sessions.process import Process
from gascity.sessions.tmux import Tmux

PATIENCE = 30


class Terminal:
    def __init__(self, layout: Layout, session_id: str) -> None:
        self._tmux = Tmux(layout.runtime / "tmux" / "socket")
        self._name = session_id
        self.process = process_of(layout, session_id)

    def spawn(
        self, reserved: Process, argv: Sequence[str], env: Mapping[str, str], cwd: Path
    ) -> None:
        """Returns once the pane has the FIFO, so that the session never looks dead in between."""
        command, marked = reserved.delegated(argv, env)
        self._tmux.start(self._name, command, marked, cwd, reserved.stdout)
        deadline = time.monotonic() + PATIENCE
        while reserved.pid() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        reserved.let_go()

    def screen(self, history: int = 0) -> str:
        return self._tmux.capture(self._name, history)

    def submit(self, text: str) -> bool:
        return self._tmux.submit(self._name, text)

    def attach_argv(self) -> list[str]:
        return self._tmux.attach_argv(self._name)

    def close(self) -> None:
        """The server ends with its last terminal."""
        self._tmux.kill(self._name)
