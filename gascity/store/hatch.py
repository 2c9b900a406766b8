"""The way to a shared store for a process that has no sockets or no password.

Its host's orchestrator or worker keeps a FIFO, the door, in the store's directory. A client makes
two FIFOs of its own and says their name at the door. It then sends statements down one, a line of
JSON each, and reads the answers from the other. Only SQL passes, so nothing that the client asks
for is done on the host outside its sandbox.
"""

import json
import os
import select
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gascity.errors import GasCityError
from gascity.store.database import StoreError
from gascity.store.link import Access, Link, Rows, UnreachableError

DOOR = "hatch"
PATIENCE = 120.0
LONGEST_MESSAGE = 256 << 20


def fifos(name: str) -> tuple[str, str]:
    """For a client's questions, and for the answers."""
    return f"{DOOR}-{name}.ask", f"{DOOR}-{name}.answer"


def is_open(directory: Path) -> bool:
    try:
        os.close(os.open(directory / DOOR, os.O_WRONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


class Channel:
    """Raises OSError if the other end has gone, or makes no move within the time given."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: object, timeout: float | None) -> None:
        unsent = memoryview(json.dumps(message).encode() + b"\n")
        while unsent:
            wait_for(self._outgoing, select.POLLOUT, timeout)
            with suppress(BlockingIOError):
                unsent = unsent[os.write(self._outgoing, unsent) :]

    def receive(self, timeout: float | None) -> Any:
        line = bytearray()
        while not line.endswith(b"\n"):
            wait_for(self._incoming, select.POLLIN, timeout)
            part = os.read(self._incoming, 1 << 16)
            if not part or len(line) > LONGEST_MESSAGE:
                raise ConnectionResetError("the other end has gone")
            line += part
        return json.loads(line)

    def close(self) -> None:
        os.close(self._incoming)
        os.close(self._outgoing)


def wait_for(fd: int, event: int, timeout: float | None) -> None:
    poll = select.poll()
    poll.register(fd, event)
    if not poll.poll(None if timeout is None else timeout * 1000):
        raise TimeoutError("no answer in time")


class Relayed(Link):
    def __init__(self, directory: Path) -> None:
        name = os.urandom(8).hex()
        ask, answer = (directory / fifo for fifo in fifos(name))
        opened = []
        try:
            os.mkfifo(ask, 0o600)
            os.mkfifo(answer, 0o600)
            opened.append(os.open(answer, os.O_RDONLY | os.O_NONBLOCK))
            opened.append(door := os.open(directory / DOOR, os.O_WRONLY | os.O_NONBLOCK))
            os.write(door, f"{name}\n".encode())
            poll = select.poll()
            poll.register(opened[0], select.POLLIN)
            poll.register(door, 0)  # It reports only that its reader has gone.
            if not poll.poll(PATIENCE * 1000) or not os.read(opened[0], 1):
                raise TimeoutError("no answer")
            outgoing = os.open(ask, os.O_WRONLY | os.O_NONBLOCK)
            self._channel = Channel(opened.pop(0), outgoing)
        except OSError as error:
            raise UnreachableError(f"the store's hatch in {directory}: {error}") from None
        finally:
            for fd in opened:
                os.close(fd)
            ask.unlink(missing_ok=True)
            answer.unlink(missing_ok=True)

    def begin(self, access: Access) -> None:
        self._ask("begin", access)

    def execute(self, sql: str, values: Sequence[object], /) -> Rows:
        rows, rowcount = self._ask("execute", sql, values)
        return Rows(list(map(tuple, rows)), rowcount)

    def executemany(self, sql: str, rows: Iterable[Sequence[object]], /) -> None:
        if every := list(rows):
            self._ask("executemany", sql, every)

    def commit(self) -> bool:
        return bool(self._ask("commit"))

    def close(self) -> None:
        self._channel.close()

    def _ask(self, *question: object) -> Any:
        self.in_transaction = False
        try:
            self._channel.send(question, PATIENCE)
            answer = self._channel.receive(PATIENCE)
        except OSError as error:
            raise StoreError(f"lost this host's orchestrator or worker: {error}") from None
        self.in_transaction = answer["open"]
        if "error" in answer:
            raise (StoreError if answer["passing"] else GasCityError)(answer["error"])
        return answer["result"]
