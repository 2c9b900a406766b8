"""Which released steps should have an activity now.

Temporal allows a workflow 2,000 pending activities, and a step that waits for its lane would only
take a slot from another run, so the rest queue here, most urgent first.
"""

import heapq
from collections import Counter, defaultdict
from itertools import count
from typing import Protocol

from gascity.engine.node import Node, Result, State

PER_POOL = 200
IN_ALL = 1500
ITEMS = "(drain)"
"""The pool of a drain's items. They get child workflows, not activities."""


class Offerable(Protocol):
    state: State
    result: Result
    pool: str


def offered(node: Offerable) -> str:
    return node.pool if node.state is State.RELEASED and not node.result else ""


class Dispatch:
    def __init__(self) -> None:
        self._queues: defaultdict[str, list[tuple[int, int, Node]]] = defaultdict(list)
        self._behind: defaultdict[tuple[str, str], list[tuple[int, int, Node]]] = defaultdict(list)
        self._order = count()
        self._started: dict[str, str] = {}
        self._load: Counter[str] = Counter()
        self._busy: set[tuple[str, str]] = set()

    def update(self, node: Node) -> bool:
        """Note a step that may have changed. True if its activity is no longer wanted."""
        pool = offered(node)
        if pool == self._started.get(node.id, ""):
            return False
        unwanted = node.id in self._started
        self.returned(node)
        return unwanted

    def returned(self, node: Node) -> None:
        """Note that a step has no activity. It queues again if it is still on offer."""
        if pool := self._started.pop(node.id, ""):
            self._load[pool] -= 1
            self._busy.discard((pool, node.lane))
            self._advance(pool, node.lane)
        if pool := offered(node):
            heapq.heappush(self._queues[pool], (node.priority, next(self._order), node))

    def take(self) -> list[Node]:
        """The steps to start activities for."""
        taken = []
        for pool, queue in self._queues.items():
            while queue and self._load[pool] < PER_POOL and len(self._started) < IN_ALL:
                entry = heapq.heappop(queue)
                node = entry[2]
                if (pool, node.lane) in self._busy:
                    heapq.heappush(self._behind[pool, node.lane], entry)
                elif offered(node) != pool or node.id in self._started:
                    self._advance(pool, node.lane)
                else:
                    self._started[node.id] = pool
                    self._load[pool] += 1
                    if node.lane:
                        self._busy.add((pool, node.lane))
                    taken.append(node)
        return taken

    def _advance(self, pool: str, lane: str) -> None:
        if behind := self._behind.get((pool, lane)):
            heapq.heappush(self._queues[pool], heapq.heappop(behind))
