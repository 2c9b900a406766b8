"""What a process owes to a shared store: it holds its host's lease, or else runs no sessions."""

import logging
import os
import time

from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.sessions import environment, trees
from gascity.sessions.process import Process
from gascity.store import hosts
from gascity.store.database import StoreError
from gascity.store.hosts import Presence
from gascity.store.shared import SharedStore, keep_doing
from gascity.work import excerpting, presence

MARGIN = 0.75
"""The part of a lease that its holder counts on, so that its sessions end before others' begin."""

log = logging.getLogger(__name__)


class Lease:
    def __init__(self, layout: Layout, store: SharedStore, pools: list[str], term: float) -> None:
        self._layout, self._store, self._pools, self._term = layout, store, pools, term
        self._good_until = 0.0

    def hold(self) -> None:
        """Join the city, and from then on do a host's duties."""
        self._join()
        self._store.serve()
        keep_doing(self._renew, self._term / 6)
        keep_doing(self._guard, min(1, self._term / 10))
        keep_doing(excerpting.Copyist(self._layout, self._store).copy, excerpting.INTERVAL)
        if not self._pools:
            keep_doing(lambda: presence.fence_lost(self._layout, self._store), 1)

    def _join(self) -> None:
        with self._store.read() as db:
            host = hosts.here(db)
        if host and host.state is Presence.LOST:
            self._end_sessions()
        asked = time.monotonic()
        with self._store.write() as db:
            presence.join(db, self._pools, self._term)
        self._good_until = asked + self._term * MARGIN

    def _renew(self) -> None:
        asked = time.monotonic()
        with self._store.aside() as db:
            renewed, host = hosts.renew(db, self._term), hosts.here(db)
        if renewed:
            self._good_until = asked + self._term * MARGIN
        elif host is None or host.state is Presence.LOST:
            try:
                self._join()
            except StoreError:
                raise
            except GasCityError as error:
                log.error("%s; this orchestrator has been replaced", error)
                os._exit(1)

    def _guard(self) -> None:
        if time.monotonic() > self._good_until:
            self._end_sessions()

    def _end_sessions(self) -> None:
        """Found by their directories, since the store may be out of reach."""
        every = map(Process, environment.process_of(self._layout, "").directory.glob("*"))
        if live := [process for process in every if process.alive()]:
            log.warning("this host has lost its lease, so it ends its %d sessions", len(live))
            trees.end(live)
