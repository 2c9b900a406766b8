"""Emits `city.attention` once for each thing that comes to need the user."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence

from gascity.city.orders.model import Fault
from gascity.store import events, settings
from gascity.store.database import Store
from gascity.work import attention
from gascity.work.attention import Concern

TOLD = "attention_told"
PAUSE = 1.0
SELF_ANNOUNCED = ("order", "order_loop", "merge_queue")


class Herald:
    def __init__(self, store: Store, broken_orders: Callable[[], Sequence[Fault]]) -> None:
        self._store, self._broken_orders = store, broken_orders
        with store.read() as db:
            self._seen = events.head(db)
        self._faults: Sequence[Fault] | None = None

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(PAUSE)
            with self._store.read() as db:
                stirred = events.head(db) != self._seen
            if stirred or self._faults != self._broken_orders():
                await asyncio.to_thread(self._announce)

    def _announce(self) -> None:
        faults = self._broken_orders()
        with self._store.read() as db:
            head, told = events.head(db), set(settings.get(db, TOLD, ()))
            current = [c for c in attention.concerns(db, most=1000) if c.kind not in SELF_ANNOUNCED]
            broken = attention.broken_since(db, self._seen)
        current += attention.of_files(faults)
        keyed = {hashlib.sha256(repr(c).encode()).hexdigest()[:16]: c for c in current}
        if broken or keyed.keys() != told:
            with self._store.write() as db:
                news: list[Concern] = [*broken, *(c for key, c in keyed.items() if key not in told)]
                for concern in news:
                    events.emit(
                        db,
                        attention.EVENT,
                        concern.subject,
                        message=concern.message,
                        payload={"kind": concern.kind},
                    )
                settings.put(db, TOLD, list(keyed))
        self._seen, self._faults = head, faults
