"""Keeps the city's configuration current. A broken edit leaves the last good one in force."""

import asyncio
import logging
import threading
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.load import load_city
from gascity.city.model import City
from gascity.errors import GasCityError
from gascity.store import events, settings
from gascity.store.database import Store
from gascity.work.labels import CITY_NAME
from gascity.work.publish import publish

log = logging.getLogger(__name__)


class Configuration:
    def __init__(self, layout: Layout, store: Store, *, publishes: bool = True) -> None:
        """A worker's copy of the files says how it launches, and changes nothing for the city."""
        self._layout, self._store, self._publishes = layout, store, publishes
        self._lock = threading.Lock()
        self._city = load_city(layout)
        self._seen: dict[Path, tuple[int, ...]] = {}
        self._broken = ""
        self.current()

    def last_good(self) -> City:
        return self._city

    def current(self) -> City:
        """Checked against the files, so that a launch never misses an edit made just before it."""
        with self._lock:
            # Stamped before they are read, so that an edit during the load is not missed.
            while (stamps := {path: _stamp(path) for path in self._city.sources}) != self._seen:
                self._reload()
                self._seen = stamps
            return self._city

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(1)
            if self._broken:  # Its cure may be in a file that the last good one never read.
                self._seen = {}
            await asyncio.to_thread(self.current)

    def _reload(self) -> None:
        try:
            city, problem = load_city(self._layout), ""
            if city.services != self._city.services:
                raise GasCityError(
                    f"{self._layout.config}: a change to [store] or [temporal] needs a restart"
                )
            self._city = city
        except GasCityError as error:
            problem = str(error)
        with self._store.write() as db:
            if not problem and self._publishes:
                publish(db, self._city)
                settings.put(db, CITY_NAME, self._city.name)
            elif problem not in ("", self._broken):
                log.warning("keeping the last good configuration: %s", problem)
                events.emit(db, "city.config_broken", message=problem)
        self._broken = problem


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
