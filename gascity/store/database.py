"""Connections, transactions and migrations."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

from gascity.errors import GasCityError
from gascity.store import bell

MIGRATIONS = Path(__file__).with_name("migrations")
ORCHESTRATOR = "controller"
DATABASE = "city.db"
BINDING = "store.json"
"""Names the city's shared store. It lies beside the store's directory, out of agents' reach."""

sqlite3.register_converter("JSON", lambda stored: json.loads(stored.decode()))
sqlite3.register_converter("BOOLEAN", lambda stored: stored != b"0")
for container in (dict, list, tuple):
    sqlite3.register_adapter(container, json.dumps)


class StoreError(GasCityError):
    """The store could not be read or written. Nothing was changed, and trying again may work."""

    code = "store_unavailable"


def invalid_text(error: UnicodeEncodeError) -> GasCityError:
    return GasCityError(f"text is not valid UTF-8: {error.object[:60]!a}")


class Connection(Protocol):
    @property
    def in_transaction(self) -> bool: ...

    def execute(self, sql: str, values: Any, /) -> Any: ...

    def executemany(self, sql: str, rows: Iterable[Any], /) -> object: ...


class Db:
    """One transaction: who is acting, when, and the means to query."""

    def __init__(
        self, connection: Connection, actor: str = "", session: str = "", host: str = ""
    ) -> None:
        self._connection = connection
        self.actor = actor
        self.session = session
        self.host = host
        """The name of the host that this runs on; empty unless the store is shared."""
        self.now = time.time()

    def rows(self, sql: str, *values: object) -> list[Any]:
        rows: list[Any] = self._connection.execute(sql, values).fetchall()
        return rows

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self._connection.execute(sql, values)]

    def value(self, sql: str, *values: object) -> Any:
        row = self._connection.execute(sql, values).fetchone()
        return row[0] if row else None

    def run(self, sql: str, *values: object) -> int:
        """Returns the number of rows changed."""
        return int(self._connection.execute(sql, values).rowcount)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo what the block wrote if it raises."""
        self.run("SAVEPOINT part")
        try:
            yield
        except GasCityError:
            self.run("ROLLBACK TO part")
            raise
        finally:
            if self._connection.in_transaction:
                self.run("RELEASE part")


class _Closer:
    """A connection is part of a reference cycle, so it would stay open long after its thread."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __del__(self) -> None:
        self._connection.close()


class Store:
    """In SQLite. `shared.SharedStore` is the same in PostgreSQL."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._thread = threading.local()
        # Threads queue here, since SQLite's own queue is a sleep and a retry.
        self._writing = threading.Lock()
        # They share a connection too, since a commit empties the cache of every other.
        self._writer = SimpleNamespace()

    def another(self) -> "Store":
        """The same store, for reading while a transaction of this one is open."""
        return Store(self.directory)

    def fingerprint(self) -> str:
        """Differs in a copy of the store."""
        from gascity.store import location

        return location.fingerprint(self.directory)

    @contextmanager
    def read(self) -> Iterator[Db]:
        with self._transaction(self._thread, "BEGIN") as connection:
            yield Db(connection)

    @contextmanager
    def write(
        self, actor: str = ORCHESTRATOR, session: str = "", *, durable: bool = True
    ) -> Iterator[Db]:
        """A transaction that wakes the store's readers when it commits.

        One that is not `durable` skips the wait for the disk. That suits only what would be worked
        out again after a power cut; the next durable commit carries it along.
        """
        pragma = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
        with (
            self._writing,
            self._transaction(self._writer, pragma, "BEGIN IMMEDIATE") as connection,
        ):
            before = connection.total_changes
            yield Db(connection, actor, session)
        if connection.total_changes != before:
            bell.ring(self.directory)

    def promise(self) -> AbstractContextManager[Db]:
        """A write that is durable once `flush` returns, so that no one else waits for the disk."""
        return self.write(durable=False)

    def flush(self) -> None:
        log = os.open(self._log, os.O_RDONLY)
        try:
            os.fsync(log)
        finally:
            os.close(log)

    @cached_property
    def _log(self) -> str:
        return f"{(self.directory / DATABASE).resolve()}-wal"

    @contextmanager
    def _transaction(self, owner: Any, *opening: str) -> Iterator[sqlite3.Connection]:
        try:
            if not hasattr(owner, "connection"):
                owner.connection = self._connect()
                owner.closer = _Closer(owner.connection)
            connection: sqlite3.Connection = owner.connection
            for statement in opening:
                connection.execute(statement)
            with connection:
                yield connection
        except UnicodeEncodeError as error:
            raise invalid_text(error) from None
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
                raise
            raise StoreError(f"the store in {self.directory}: {error}") from error

    def _connect(self) -> sqlite3.Connection:
        path = self.directory / DATABASE
        if not path.exists():
            _create(path)
        connection = _open(path)
        _migrate(connection, path)
        return connection


def _open(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path,
        timeout=60,
        isolation_level=None,
        detect_types=sqlite3.PARSE_DECLTYPES,
        check_same_thread=False,
        cached_statements=512,
    )
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


def _create(path: Path) -> None:
    """Build it aside: a switch to WAL does not wait its turn, so racing creators would fail."""
    draft = path.with_name(f"new-{os.urandom(4).hex()}.db")
    connection = _open(draft)
    try:
        _migrate(connection, draft)
        identity = json.dumps(os.urandom(4).hex())
        connection.execute("INSERT INTO settings VALUES ('identity', ?)", (identity,))
        connection.execute("PRAGMA journal_mode = WAL")
        connection.close()
        path.hardlink_to(draft)
    except FileExistsError:
        pass
    finally:
        draft.unlink()


def pending_migrations(version: int, store: object) -> list[Path]:
    scripts = sorted(MIGRATIONS.iterdir())
    if version > len(scripts):
        raise GasCityError(
            f"{store} has format {version}, and this gascity reads up to {len(scripts)}; "
            "upgrade gascity"
        )
    return scripts[version:]


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    if not pending_migrations(version(), path):
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        scripts = pending_migrations(version(), path)
        for script in scripts:
            statement = ""
            # executescript would commit first, and let in another process that is migrating.
            for line in script.read_text().splitlines(keepends=True):
                statement += line
                if sqlite3.complete_statement(statement):
                    connection.execute(statement)
                    statement = ""
        connection.execute(f"PRAGMA user_version = {version() + len(scripts)}")
