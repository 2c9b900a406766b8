"""The local activity through which a workflow reads and writes its run."""

import asyncio
from collections.abc import Callable

from temporalio import activity

from activities import names
from gascity.city.layout import Layout
from gascity.engine.node import Outcome
from gascity.store.database import Store
from gascity.work.mirror import Look, Page, exchange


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
        page = await asyncio.to_thread(exchange, self._layout, self._store, look)
        self._serve({node.pool for node in page.nodes})
        return page
