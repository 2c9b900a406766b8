"""Writers wake readers through the file system, since agents' sandboxes block sockets.

Each reader keeps a FIFO open in one directory, and a writer drops a byte into all of them.
"""

import errno
import os
import select
from contextlib import suppress
from pathlib import Path
from typing import Self

SAFETY_POLL = 2.0
"""How long a reader sleeps at most, in case a writer died between its commit and its ring."""


def ring(directory: Path) -> None:
    with suppress(FileNotFoundError):
        for listener in os.scandir(f"{directory}/bell"):
            if listener.name.startswith("."):
                continue
            try:
                fifo = os.open(listener, os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                if error.errno == errno.ENXIO:  # Its reader is gone.
                    Path(listener).unlink(missing_ok=True)
                continue
            with suppress(OSError):  # Full: the reader has been told already.
                os.write(fifo, b".")
            os.close(fifo)


class Listener:
    """Open it before the first read of the store, so that no write falls in between."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / "bell" / os.urandom(6).hex()
        self._path.parent.mkdir(exist_ok=True)
        unopened = self._path.with_name("." + self._path.name)
        os.mkfifo(unopened)
        self.fd = os.open(unopened, os.O_RDWR | os.O_NONBLOCK)
        unopened.rename(self._path)

    def wait(self, timeout: float = SAFETY_POLL) -> None:
        select.select([self.fd], [], [], max(0, min(timeout, SAFETY_POLL)))
        self.clear()

    def clear(self) -> None:
        with suppress(BlockingIOError):
            os.read(self.fd, 65536)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._path.unlink(missing_ok=True)
        os.close(self.fd)
