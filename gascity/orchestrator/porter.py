"""Takes up, on a worker, the steps that Temporal may not bring there.

A step's activity goes to whichever host asks for it first, or for a check to the orchestrator. If
that host may not start the step, its activity only waits. And the activity of a step that has lost
its session may itself be on a lost host.
"""

import asyncio
from contextlib import aclosing

from activities.step import Steps
from gascity.orchestrator.wakeups import commits
from gascity.store import pools
from gascity.store.database import Store
from gascity.store.runs import RUNS, StepRow
from gascity.work import claim, placement

BETWEEN_ROUNDS = 0.05


class Porter:
    def __init__(self, store: Store, steps: Steps, served: list[str]) -> None:
        self._store, self._steps, self._served = store, steps, served

    async def carry(self) -> None:
        async with aclosing(commits(self._store)) as wakeups:
            async for _ in wakeups:
                for step in await asyncio.to_thread(self._due_here):
                    await self._steps.advance(step.id, step.pool)
                await asyncio.sleep(BETWEEN_ROUNDS)

    def _due_here(self) -> list[StepRow]:
        """The first of each pool. Starting it is a commit, which brings the next round."""
        with self._store.read() as db:
            firsts = []
            for pool in (*self._served, *pools.OWN):
                offered = claim.on_offer(db, pool)
                runs = (RUNS.get(db, run) for run in {step.run for step in offered})
                bound = {run.id for run in runs if placement.tree_host(db, run)}
                stray = (s for s in offered if pool in pools.OWN or s.crashes or s.run in bound)
                firsts.append(next((s for s in stray if claim.refusal(db, s) is None), None))
        return [step for step in firsts if step]
