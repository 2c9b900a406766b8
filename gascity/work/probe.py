"""Looking for the result of a step that no session works: a gate, a loop's condition, a tally.

A probe runs when its step is released and whenever it is due, outside any transaction.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.scopes import read_scopes
from gascity.engine.node import Result
from gascity.store import beads
from gascity.store.database import Store
from gascity.store.runs import Run, StepRow
from gascity.work.closing import stated_work_dir


@dataclass(frozen=True)
class Finding:
    result: Result = Result.NONE
    reason: str = ""
    """With no result, what it is waiting for."""
    due: float | None = None
    metadata: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Scene:
    layout: Layout
    store: Store
    run: Run
    step: StepRow
    now: float

    @property
    def waited(self) -> float:
        return self.now - (self.step.released_at or self.now)

    def next_poll(self) -> float:
        """Soon at first, and then less and less often."""
        return self.now + min(max(self.waited / 10, 1), 60)

    def work_dir(self) -> Path:
        homes = {scope.rig: scope.path for scope in read_scopes(self.layout)}
        home = homes.get(self.run.rig, self.layout.root)
        with self.store.read() as db:
            stated = home / stated_work_dir(beads.get(db, self.run.id))
        return stated if stated.is_dir() else home


Probe = Callable[[Scene], Finding]
