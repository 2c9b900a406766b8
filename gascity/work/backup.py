"""A copy of a city that can be started in its place."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from gascity.city import services
from gascity.city.layout import Layout
from gascity.errors import GasCityError


def back_up(layout: Layout, destination: Path) -> None:
    """Its files and one moment of its store. What is rebuilt at `gc start` is left out."""
    destination = destination.resolve()
    database = layout.store / "city.db"
    if services.table(layout, "store"):
        raise GasCityError("this city's store is in PostgreSQL; back that up with pg_dump")
    if destination.exists():
        raise GasCityError(f"{destination} exists; name a directory that does not")
    if destination.is_relative_to(layout.root):
        raise GasCityError(f"{destination} is inside the city; name a directory outside it")
    kept = {layout.site.name, layout.pack_cache.name}

    def left_out(directory: str, names: list[str]) -> list[str]:
        if Path(directory) == layout.runtime:
            return [name for name in names if name not in kept]
        paths = (Path(directory, name) for name in names)
        return [p.name for p in paths if not (p.is_symlink() or p.is_file() or p.is_dir())]

    # Built aside, so that a copy that was cut short is never taken for a backup.
    draft = destination.with_name(f".{destination.name}.{os.urandom(4).hex()}")
    copy = Layout(draft)
    try:
        shutil.copytree(layout.root, draft, symlinks=True, ignore=left_out)
        copy.prepare()
        if database.exists():
            with (
                closing(sqlite3.connect(database, timeout=60)) as source,
                closing(sqlite3.connect(copy.store / database.name)) as target,
            ):
                source.backup(target)
        draft.rename(destination)
    except sqlite3.Error as error:
        raise GasCityError(f"could not copy the store: {error}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
