"""A store in PostgreSQL, which several hosts share."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gascity.errors import GasCityError
from gascity.store import bell, hatch, location
from gascity.store.database import ORCHESTRATOR, Db, Store, StoreError, invalid_text
from gascity.store.link import Access, Link, UnreachableError
from gascity.store.location import Location

if TYPE_CHECKING:
    from gascity.store.postgres import Direct

MOST_IDLE = 4
RESTART = 30.0
"""How long a session's command waits for its host's orchestrator or worker to be back."""

log = logging.getLogger(__name__)


class SharedStore(Store):
    def __init__(self, directory: Path, place: Location, *, in_session: bool = False) -> None:
        """`in_session` says that the city started this process, and so gave it no password."""
        super().__init__(directory)
        self.location = place
        self._in_session = in_session
        self._serving = False
        self._host = ""
        self._idle: list[Link] = []
        self._idling = threading.Lock()

    def another(self) -> Store:
        return self

    def fingerprint(self) -> str:
        with self.read() as db:
            sql = (
                "SELECT system_identifier || ' ' || 'settings'::regclass::oid"
                " FROM pg_control_system()"
            )
            return str(db.value(sql))

    @contextmanager
    def read(self) -> Iterator[Db]:
        with self._during(Access.READ) as db:
            yield db

    @contextmanager
    def write(
        self, actor: str = ORCHESTRATOR, session: str = "", *, durable: bool = True
    ) -> Iterator[Db]:
        access = Access.WRITE if durable else Access.LAX
        with self._writing, self._during(access, actor, session) as db:
            yield db

    def promise(self) -> AbstractContextManager[Db]:
        return self.write()

    def flush(self) -> None:
        """Each promise was kept as it was made."""

    def aside(self) -> AbstractContextManager[Db]:
        """For rows that only this host writes, and that must not wait behind other writers."""
        return self._during(Access.ASIDE)

    def serve(self) -> None:
        """From now on, open the hatch for this host's sessions, and ring for other hosts."""
        from gascity.store.hatchway import Hatchway

        self._serving = True
        keep_doing(Hatchway(self.directory, self._direct).serve, 1)
        keep_doing(self._listen, 1)

    def _listen(self) -> None:
        with closing(self._direct()) as link:
            for _ in link.commits_elsewhere():
                bell.ring(self.directory)

    @contextmanager
    def _during(self, access: Access, actor: str = "", session: str = "") -> Iterator[Db]:
        link = self._begin(access)
        try:
            yield Db(link, actor, session, self._host)
            news = link.commit()
        except BaseException as error:
            link.close()
            if isinstance(error, UnicodeEncodeError):
                raise invalid_text(error) from None
            raise
        with self._idling:
            self._idle.append(link)
            if len(self._idle) > MOST_IDLE:
                self._idle.pop(0).close()
        if news:
            bell.ring(self.directory)

    def _begin(self, access: Access) -> Link:
        while True:
            with self._idling:
                used = self._idle.pop() if self._idle else None
            link = used or self._link()
            try:
                link.begin(access)
            except BaseException as error:
                link.close()
                # One that lay idle may have outlived the other end.
                if not (used and isinstance(error, StoreError)):
                    raise
                continue
            if not self._host and (binding := location.recall(self.directory)):
                self._host = binding.host
            return link

    def _link(self) -> Link:
        deadline = time.monotonic() + (RESTART if self._in_session else 0)
        while not (self._in_session and hatch.is_open(self.directory)):
            try:
                return self._direct()
            except UnreachableError:
                if not self._serving and hatch.is_open(self.directory):
                    break
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.5)
        return hatch.Relayed(self.directory)

    def _direct(self) -> "Direct":
        from gascity.store.postgres import Direct

        return Direct(self.directory, self.location)


def keep_doing(duty: Callable[[], None], pause: float) -> None:
    """In a thread of its own, since any call can hang for as long as the network is down."""

    def again_and_again() -> None:
        while True:
            try:
                duty()
            except (GasCityError, OSError) as error:
                log.warning("%s; trying again", error)
                time.sleep(1)
            except Exception:
                log.exception("%s failed; trying again", duty.__qualname__)
                time.sleep(1)
            time.sleep(pause)

    threading.Thread(target=again_and_again, daemon=True).start()
