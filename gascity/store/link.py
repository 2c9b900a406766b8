"""A way to a shared store's server: straight there, or through the host's hatch."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any

from gascity.store.database import StoreError

STALL = 15.0
"""For how long a writer may say nothing before it loses its turn, and its transaction."""


class UnreachableError(StoreError):
    """No connection could be made."""


class Access(StrEnum):
    READ = "read"
    WRITE = "write"
    LAX = "lax"  # A write that does not wait for the disk.
    ASIDE = "aside"  # A write that takes no turn and wakes nobody.


class Rows:
    """As much of a cursor as `Db` uses."""

    def __init__(self, rows: list[Any], rowcount: int) -> None:
        self.rows, self.rowcount = rows, rowcount

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def fetchall(self) -> list[Any]:
        return self.rows

    def fetchone(self) -> Any:
        return self.rows[0] if self.rows else None


class Link(ABC):
    in_transaction = False

    @abstractmethod
    def begin(self, access: Access) -> None: ...

    @abstractmethod
    def execute(self, sql: str, values: Sequence[object], /) -> Rows: ...

    @abstractmethod
    def executemany(self, sql: str, rows: Iterable[Sequence[object]], /) -> None: ...

    @abstractmethod
    def commit(self) -> bool:
        """Whether there is news for readers."""

    @abstractmethod
    def close(self) -> None:
        """Whatever has not been committed is undone."""
