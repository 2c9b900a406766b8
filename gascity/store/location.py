"""Which shared store a city's directory belongs to, so that no edit swaps it for an empty one."""

import json
import os
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from gascity.errors import GasCityError
from gascity.files import replace_text
from gascity.store.database import BINDING, DATABASE


class Location(NamedTuple):
    url: str
    schema: str

    def __str__(self) -> str:
        return f"{self.url} (schema {self.schema})"


class Binding(NamedTuple):
    url: str
    schema: str
    store: str
    """The id that the store was made with, which stays the same if it moves to another server."""
    host: str
    """What this directory is called among the city's hosts."""
    inode: int

    @property
    def location(self) -> Location:
        return Location(self.url, self.schema)


def recall(directory: Path) -> Binding | None:
    file = directory.with_name(BINDING)
    try:
        return Binding(**json.loads(file.read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        raise GasCityError(f"{file} is damaged; delete it") from None


def require_same(directory: Path, location: Location | None, store: str | None) -> None:
    """`store` is the id of what is at `location`, if anything is."""
    known = recall(directory)
    if known and known.store != store:
        now = f"{location} holds {'another' if store else 'no'} store" if location else ""
        raise GasCityError(
            f"this city's data is in {known.location}, but {now or 'city.toml has no [store] url'}"
            f"; point [store] at the data, or delete {directory.with_name(BINDING)} to do without"
        )
    if not known and _has_beads(directory / DATABASE):
        raise GasCityError(
            f"this city's data is in {directory / DATABASE}, which [store] url would hide; remove "
            "the url, save the beads with `bd export`, stop the city and move that file away"
        )


def bind(directory: Path, location: Location, store: str) -> None:
    known, inode = recall(directory), directory.stat().st_ino
    # A copy of a host's directory is another host: it has none of the original's processes.
    host = known.host if known and known.inode == inode else _host_name(directory)
    if (binding := Binding(*location, store, host, inode)) != known:
        replace_text(directory.with_name(BINDING), json.dumps(binding._asdict()))


def fingerprint(directory: Path) -> str:
    """Differs in a copy of the directory, and stays the same if it is renamed."""
    machine = b""
    with suppress(OSError):
        machine = Path("/etc/machine-id").read_bytes()
    return f"{zlib.crc32(b'%d' % directory.stat().st_ino + machine):08x}"


def _host_name(directory: Path) -> str:
    return f"{os.uname().nodename.partition('.')[0]}-{fingerprint(directory)}"


def _has_beads(database: Path) -> bool:
    if not database.exists():
        return False
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        return connection.execute("SELECT 1 FROM beads LIMIT 1").fetchone() is not None
