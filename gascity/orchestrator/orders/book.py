"""Keeps the city's orders current with their files."""

import logging
import threading
from pathlib import Path

from gascity.city.model import City
from gascity.city.orders.catalog import load_catalog, stamps, watched_directories
from gascity.city.orders.model import Catalog
from gascity.orchestrator.configuration import Configuration
from gascity.store import bell
from gascity.store.database import Store
from gascity.work.orders.standing import register

log = logging.getLogger(__name__)


class Book:
    def __init__(self, store: Store, configuration: Configuration) -> None:
        self._store, self._configuration = store, configuration
        self._lock = threading.Lock()
        self._read: tuple[City, Catalog] | None = None
        self._directories: list[Path] = []
        self._stamps: dict[str, int] = {}

    def last_read(self) -> tuple[City, Catalog]:
        return self._read or self.refresh()

    def current(self) -> tuple[City, Catalog]:
        """Checked against every file, so that a firing never misses an edit made just before it."""
        self._configuration.current()
        return self.refresh()

    def refresh(self) -> tuple[City, Catalog]:
        with self._lock:
            city = self._configuration.last_good()
            same_city = self._read is not None and self._read[0] is city
            if not same_city:
                self._directories = watched_directories(city)
            found = stamps(self._directories)
            if self._read and same_city and found == self._stamps:
                return self._read
            catalog = load_catalog(city)
            for fault in catalog.faults:
                if not self._read or fault not in self._read[1].faults:
                    log.warning("%s: %s", *fault)
            with self._store.write(durable=False) as db:
                register(db, city, catalog)
            self._read, self._stamps = (city, catalog), found
            bell.ring(self._store.directory)  # Events may be waiting for an order that was mended.
            return self._read
