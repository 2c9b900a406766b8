"""A connection to a store in PostgreSQL. Only this module imports the driver."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gascity.errors import GasCityError
from gascity.store import credentials, dialect, location
from gascity.store.database import StoreError, pending_migrations
from gascity.store.link import STALL, Access, Link, Rows, UnreachableError
from gascity.store.location import Location

try:
    import psycopg
    from psycopg.adapt import Buffer, Loader
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise GasCityError(
        "[store] url needs the PostgreSQL driver; install gascity with its `postgres` extra, "
        "or run `pip install 'psycopg[binary]'` in its environment"
    ) from None

# So that a server that has gone silent is noticed. The url may say otherwise.
TIMEOUTS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 10,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}
_POWERS = """
SELECT rolname FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER') AND (
    rolsuper OR rolcreaterole OR rolreplication
    OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
"""
_CHANGES = ("INSERT", "UPDATE", "DELETE")
_TOO_LARGE = "54"


class _Sum(Loader):
    """The sum of whole numbers is a `numeric`, which would be read as a Decimal."""

    def load(self, data: Buffer) -> float:
        number: float = json.loads(bytes(data))
        return number


class Direct(Link):
    def __init__(self, directory: Path, place: Location) -> None:
        self._place = place
        self._sender = location.fingerprint(directory)
        self._turn = f"SELECT pg_advisory_xact_lock(hashtextextended('gascity {place.schema}', 0))"
        self._access, self._changed = Access.READ, False
        try:
            given: dict[str, Any] = TIMEOUTS | conninfo_to_dict(place.url)
            self._connection = psycopg.connect(
                **given,
                password=credentials.store_password(),
                autocommit=True,
                client_encoding="utf8",
                cursor_factory=psycopg.RawCursor,
            )
        except psycopg.Error as error:
            raise UnreachableError(self._told(error)) from None
        self._connection.adapters.register_loader("numeric", _Sum)
        try:
            with self._explained():
                self._settle_in(directory)
        except BaseException:
            self.close()
            raise

    def begin(self, access: Access) -> None:
        opening = ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"]
        if access is not Access.READ:
            # Each statement then sees all that earlier writers committed.
            opening = [
                "BEGIN ISOLATION LEVEL READ COMMITTED",
                f"SET LOCAL idle_in_transaction_session_timeout = {int(STALL * 1000)}",
            ]
            opening += ["SET LOCAL synchronous_commit = off"] if access is Access.LAX else []
            opening += [self._turn] if access is not Access.ASIDE else []
        with self._explained():
            self._script(*opening)
        self._access, self._changed = access, False

    def execute(self, sql: str, values: Sequence[object], /) -> Rows:
        query = dialect.query(sql)
        with self._explained():
            cursor = self._connection.execute(query.sql, query.bind(values))
            rows = cursor.fetchall() if cursor.description else []
        self._changed |= cursor.rowcount > 0 and (cursor.statusmessage or "").startswith(_CHANGES)
        return Rows(rows, cursor.rowcount)

    def executemany(self, sql: str, rows: Iterable[Sequence[object]], /) -> None:
        query, every = dialect.query(sql), list(rows)
        if len(every) == 1:
            self.execute(sql, every[0])
        elif every:
            with self._explained(), self._connection.cursor() as cursor:
                cursor.executemany(query.sql, map(query.bind, every))
                self._changed |= cursor.rowcount > 0

    def commit(self) -> bool:
        if not self.in_transaction:  # COMMIT would roll back, and report success.
            raise StoreError(f"the store at {self._place}: the transaction failed")
        news = self._changed and self._access is not Access.ASIDE
        notice = [f"NOTIFY \"{self._place.schema}\", '{self._sender}'"] if news else []
        with self._explained():
            self._script(*notice, "COMMIT")
        return news

    def close(self) -> None:
        self._connection.close()

    def commits_elsewhere(self) -> Iterator[None]:
        """Yields at once, and then whenever another host has written."""
        with self._explained():
            self._script(f'LISTEN "{self._place.schema}"')
            yield
            for notice in self._connection.notifies():
                if notice.payload != self._sender:
                    yield

    def _settle_in(self, directory: Path) -> None:
        if power := self._value(_POWERS):
            raise GasCityError(
                f"the store at {self._place}: agents' queries run as its role, which has the "
                f"powers of {power}; use a role with nothing but LOGIN that owns the database"
            )
        self._script(
            f'SET search_path = "{self._place.schema}"',
            "SET statement_timeout = '60s'",
            "SET jit = off",  # Compiling a query takes longer than any of ours does.
            f"SET TIME ZONE {time.localtime().tm_gmtoff / 3600}",
        )
        version, store = self._found()
        location.require_same(directory, self._place, store)
        if pending_migrations(version, f"the store at {self._place}"):
            self.begin(Access.WRITE)
            store = self._migrate()
            self.commit()
        assert store is not None
        location.bind(directory, self._place, store)

    def _found(self) -> tuple[int, str | None]:
        """The store's version and id."""
        tables = "SELECT 1 FROM pg_tables WHERE schemaname = $1 AND tablename = 'format'"
        if not self._value(tables, self._place.schema):
            return 0, None
        store = self._value("SELECT value FROM settings WHERE name = 'store'")
        return self._value("SELECT version FROM format"), store and json.loads(store)

    def _migrate(self) -> str | None:
        version, _ = self._found()  # Another process may have had its turn first.
        scripts = pending_migrations(version, f"the store at {self._place}")
        if not version:
            if not self._value("SELECT 1 FROM pg_namespace WHERE nspname = $1", self._place.schema):
                self._script(f'CREATE SCHEMA "{self._place.schema}"')
            self._script(dialect.PRELUDE)
        self._script("SET LOCAL statement_timeout = 0")
        for script in scripts:
            self._script(dialect.migration(script.read_text()))
        for name in () if version else ("identity", "store"):
            drawn = json.dumps(os.urandom(4).hex())
            self.execute("INSERT INTO settings VALUES (?, ?)", (name, drawn))
        self.execute("UPDATE format SET version = ?", [version + len(scripts)])
        return self._found()[1]

    def _script(self, *statements: str) -> None:
        """In one round trip."""
        self._connection.execute("; ".join(statements), prepare=False)

    def _value(self, sql: str, *values: object) -> Any:
        row = self._connection.execute(sql, values).fetchone()
        return row[0] if row else None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (psycopg.IntegrityError, psycopg.errors.SyntaxError):
            raise
        except psycopg.Error as error:
            state = error.sqlstate or ""
            lasting = isinstance(error, psycopg.DataError) or state.startswith(_TOO_LARGE)
            raise (GasCityError if lasting else StoreError)(self._told(error)) from error
        finally:
            status = self._connection.pgconn.transaction_status
            self.in_transaction = status == psycopg.pq.TransactionStatus.INTRANS

    def _told(self, error: psycopg.Error) -> str:
        said = str(error).strip().partition("\n")[0]
        advice = f"; set {credentials.STORE_PASSWORD}" if "password" in said else ""
        return f"the store at {self._place}: {said}{advice}"
