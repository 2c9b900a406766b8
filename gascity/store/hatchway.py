"""The host's side of the hatch. What comes through it was written inside a sandbox."""

import logging
import os
import re
import select
import stat
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from gascity.errors import GasCityError
from gascity.store import hatch, link
from gascity.store.database import StoreError, invalid_text
from gascity.store.hatch import DOOR, Channel
from gascity.store.link import Access, Link

MOST_CLIENTS = 32
"""Each has a connection to the server, which has only so many. Others wait their turn."""
LINGER = 2.0
"""A client that stays between transactions, such as a watch, has to knock again after this."""

_NAME = re.compile("[0-9a-f]{16}")
_STATEMENT = re.compile(r"(SELECT|WITH|INSERT|UPDATE|DELETE|SAVEPOINT|RELEASE|ROLLBACK TO)\s[^;]*")

log = logging.getLogger(__name__)


class Hatchway:
    def __init__(self, directory: Path, connect: Callable[[], Link]) -> None:
        self._directory, self._connect = directory, connect
        self._room = threading.Semaphore(MOST_CLIENTS)
        self._door = self._hang_door()

    def serve(self) -> None:
        while True:
            try:
                hatch.wait_for(self._door, select.POLLIN, 1)
            except TimeoutError:
                self._mend_door()
                continue
            # The size is a multiple of a name's, so that none is cut in two.
            for name in os.read(self._door, 17 * 256).decode(errors="replace").split():
                if _NAME.fullmatch(name):
                    self._room.acquire()
                    threading.Thread(target=self._attend, args=[name], daemon=True).start()

    def _hang_door(self) -> int:
        draft = self._directory / f".{DOOR}-{os.urandom(4).hex()}"
        os.mkfifo(draft, 0o600)
        door = self._open(draft.name, os.O_RDWR)
        draft.rename(self._directory / DOOR)
        return door

    def _mend_door(self) -> None:
        with suppress(FileNotFoundError):
            if os.path.samestat((self._directory / DOOR).lstat(), os.fstat(self._door)):
                return
        old, self._door = self._door, self._hang_door()
        os.close(old)

    def _open(self, name: str, mode: int) -> int:
        """Never a file, nor what a link leads to."""
        fd = os.open(self._directory / name, mode | os.O_NONBLOCK | os.O_NOFOLLOW)
        if not stat.S_ISFIFO(os.fstat(fd).st_mode):
            os.close(fd)
            raise OSError(f"{name} is not a FIFO")
        return fd

    def _attend(self, name: str) -> None:
        ask, answer = hatch.fifos(name)
        with suppress(OSError, ValueError), ExitStack() as held:
            held.callback(self._room.release)
            held.callback(os.close, incoming := self._open(ask, os.O_RDONLY))
            held.callback(os.close, outgoing := self._open(answer, os.O_WRONLY))
            os.write(outgoing, b"\n")
            with closing(_Conversation(self._connect)) as conversation:
                conversation.hold(Channel(incoming, outgoing))


class _Conversation:
    """It ends, and its transaction with it, when the client dies or stalls."""

    def __init__(self, connect: Callable[[], Link]) -> None:
        self._connect = connect
        self._link: Link | None = None
        self._patience: float | None = link.STALL

    def hold(self, channel: Channel) -> None:
        while True:
            question = channel.receive(self._patience)
            answer: dict[str, object]
            try:
                answer = {"result": self._do(question)}
            except UnicodeEncodeError as error:
                answer = {"error": str(invalid_text(error)), "passing": False}
            except GasCityError as error:
                answer = {"error": str(error), "passing": isinstance(error, StoreError)}
            except Exception as error:
                log.warning("a relayed statement failed: %s", type(error).__name__)
                answer = {"error": f"the store refused a statement: {error}", "passing": False}
            answer["open"] = bool(self._link and self._link.in_transaction)
            channel.send(answer, self._patience or link.STALL)

    def _do(self, question: Any) -> object:
        self._link = server = self._link or self._connect()
        match question:
            case ["begin", Access.READ | Access.WRITE | Access.LAX as access]:
                if not server.in_transaction:
                    server.begin(Access(access))
                    # A reader holds nobody up, and may be printing to a pager.
                    self._patience = None if access == Access.READ else link.STALL
                    return None
            case ["execute", str(sql), list(values)] if self._allows(sql):
                found = server.execute(sql, values)
                return found.rows, found.rowcount
            case ["executemany", str(sql), list(rows)] if self._allows(sql):
                server.executemany(sql, rows)
                return None
            case ["commit"]:
                self._patience = LINGER
                return server.commit()
        raise GasCityError("the hatch takes only single queries, inside a transaction")

    def _allows(self, sql: str) -> bool:
        inside = bool(self._link and self._link.in_transaction) or sql.startswith("ROLLBACK TO")
        return inside and bool(_STATEMENT.fullmatch(sql.strip()))

    def close(self) -> None:
        if self._link:
            self._link.close()
