"""The local activity through which a workflow reads and writes its run."""

import asyncio
from collections.abc import Callable

from temporalio import activity

from activities import names
from gascity.city.layout import Layout
from gascity.engine.node import Outcome
from gascity.store.database import Store
from gascity.work.mirror import Look, Page, exchange, probe_due


class Mirror:
    def __init__(self, store: Store, identity: str, serve: Callable[[set[str]], None]) -> None:
        """`serve` is told of each pool that a workflow may now send an activity to."""
        self._serve = serve
        self._layout = Layout(store.directory.parents[1])
        self._store = store
        self._identity = identity

    @activity.defn(name="mirror")
    async def look(self, look: Look) -> Page:
        if activity.info().workflow_id != names.workflow_id(self._identity, look.run):
            return Page(outcome=Outcome.CANCELED, reason="this is not that run's workflow")
        page = exchange(self._store, look)
        if page.wait is not None and page.wait <= 0:
            await asyncio.to_thread(probe_due, self._layout, self._store, look.run)
            page = exchange(self._store, Look(look.run, page.epoch, look.revision))
        self._serve({node.pool for node in page.nodes})
        return page
