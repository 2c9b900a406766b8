"""One round of the duties that no step's activity does. It only reads unless something is due."""

import time
from collections.abc import Callable
from functools import partial

from gascity.city.layout import Layout
from gascity.city.model import City
from gascity.store import events, nudges, sessions, waits
from gascity.store.database import Db, Store
from gascity.store.sessions import Origin, Session
from gascity.work import courier, nudging, scaling, standing, switchboard, waiting
from gascity.work.courier import Courier

Chores = dict[str, Callable[[], object]]
"""What may take a while, by a key under which only one should run at a time."""


class Steward:
    def __init__(self, layout: Layout, store: Store) -> None:
        self._layout, self._store = layout, store
        self._couriers: dict[str, Courier] = {}
        self._scaler = scaling.Scaler(store)
        self._scaled_at: dict[str, float] = {}
        self._cursor: int | None = None
        self.expectant = False
        """Whether the last round left something that time alone may change."""

    def round(self, city: City) -> Chores:
        self._take_up_requests()
        with self._store.read() as db:
            terminals = sessions.live_terminals(db)
            pending, waiters = nudges.pending(db), waits.pending(db)
            over = any(waits.is_over(db, wait) for wait in waiters)
            outstaying = [s.id for s in terminals if s.step and courier.has_outstayed(db, s)]
            chores = self._visits(db, city, terminals, {nudge.target for nudge in pending})
            chores |= self._floors(db, city)
        if over or outstaying:
            with self._store.write() as db:
                waiting.fulfil(db)
                for session_id in outstaying:
                    courier.move_on(db, session_id)
        for nudge in pending:
            connect = partial(switchboard.connect, city, self._store, nudge.seq)
            chores[f"nudge {nudge.seq}"] = connect
        self.expectant = bool(terminals or pending or chores)
        return chores | self._scale_checks(city)

    def _take_up_requests(self) -> None:
        with self._store.read() as db:
            cursor = nudging.taken_up_to(db) if self._cursor is None else self._cursor
            requested, head = nudging.requests_after(db, cursor, 1), events.head(db)
        if requested:
            with self._store.write() as db:
                nudging.take_up(db, cursor)
        self._cursor = head

    def _visits(self, db: Db, city: City, terminals: list[Session], nudged: set[str]) -> Chores:
        self._couriers = {
            s.id: self._couriers.get(s.id) or Courier(self._layout, self._store, s)
            for s in terminals
        }
        if not terminals:
            return {}
        in_demand, holders = sessions.pools_in_demand(db), sessions.holders(db)
        return {
            f"visit {s.id}": partial(self._couriers[s.id].visit, city)
            for s in terminals
            if self._couriers[s.id].has_errands(
                s, called=s.name in nudged or s.pool in in_demand or s.id in holders
            )
        }

    def _floors(self, db: Db, city: City) -> Chores:
        chores: Chores = {}
        for agent in city.agents.values():
            least = (agent.named or agent.min_active_sessions) and standing.floor(agent)
            if least and sessions.count_in(db, agent.name) < least:
                refusal = standing.hindrance(db, agent, Origin.FLOOR)
                if refusal is None or refusal.until:
                    chores[f"floor {agent.name}"] = partial(
                        standing.keep_floor, city, self._store, agent
                    )
        return chores

    def _scale_checks(self, city: City) -> Chores:
        chores: Chores = {}
        for agent in city.agents.values():
            if not agent.scale_check or agent.suspended or not standing.can_stand(agent):
                continue
            if time.monotonic() >= self._scaled_at.get(agent.name, 0):
                self._scaled_at[agent.name] = time.monotonic() + scaling.INTERVAL
                chores[f"scale {agent.name}"] = partial(self._scaler.scale, city, agent)
        return chores
