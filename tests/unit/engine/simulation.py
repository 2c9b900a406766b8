"""Runs a formula through the real compiler, engine and store, with no Temporal and no processes."""

import random

import tomli_w

from gascity.city.layout import Layout
from gascity.engine.node import Action, Kind, State
from gascity.engine.run import Run as Engine
from gascity.formula.binding import bind
from gascity.formula.compiler import compile_formula
from gascity.formula.library import Layers
from gascity.store import beads, runs
from gascity.store.database import Store
from gascity.store.runs import RUNS, Run
from gascity.work import checks, cook, edit, halt
from gascity.work.mirror import Look, exchange
from gascity.work.resume import resume
from tests.formulas import body, check, member, step

CLOSINGS = {
    "pass": {"gc.outcome": "pass"},
    "hard": {"gc.outcome": "fail"},
    "transient": {"gc.outcome": "fail", "gc.failure_class": "transient"},
}


def random_steps(rng, prefix="s", depth=0, scope=None):
    """A random graph of plain steps, retries, checks with and without children, and scopes."""
    made, names = [], []
    for index in range(rng.randint(1, 4 if depth else 7)):
        name = f"{prefix}{index}"
        needs = rng.sample(names, rng.randint(0, min(2, len(names))))
        metadata = member(scope) if scope else {}
        shape = rng.choice(["plain", "plain", "retry", "check", "children", "scope"])
        if shape == "scope" and depth == 0:
            inside = random_steps(rng, f"{name}m", depth + 1, name)
            for one in inside:
                one["needs"] = (*one["needs"], *needs)
            made += [*inside, body(name, *(one["id"] for one in inside))]
            made.append(step(f"{name}down", "", name, metadata=member(name, "teardown")))
            names.append(f"{name}down")
        elif shape == "retry":
            policy = {"max_attempts": rng.randint(1, 3)}
            policy["on_exhausted"] = rng.choice(["hard_fail", "soft_fail"])
            made.append(step(name, "", *needs, metadata=metadata, retry=policy))
        elif shape in ("check", "children"):
            made.append(
                step(name, "", *needs, metadata=metadata, check=check("c", rng.randint(1, 3)))
            )
            if shape == "children" and depth < 2:
                made[-1]["children"] = random_steps(rng, f"{name}c", depth + 1)
        else:
            made.append(step(name, "", *needs, metadata=metadata))
        names.append(name)
    return made


class Simulation:
    def __init__(self, directory):
        self.layout = Layout(directory)
        self.layout.prepare()
        self.store = Store(self.layout.store)

    def cook(self, steps):
        source = {"formula": "f", "contract": "graph.v2", "steps": steps}
        (self.layout.root / "f.toml").write_text(tomli_w.dumps(source))
        recipe = bind(compile_formula(Layers([self.layout.root]), "f", {}), {})
        with self.store.write(durable=False) as db:
            run = Run(id=beads.new_ids(db, "t")[0], rig="", target="worker")
            cook.cook(db, cook.Dish(recipe, {}), run)
        return run.id

    def play(self, root, seed, *, reload_chance=0.0, cancel_at=None, luck=0.75):
        """Drive a run to its end. Returns what happened, in batches: (what, step, outcome)."""
        rng, history = random.Random(seed), []
        engine = None
        for turn in range(10_000):
            happened = []
            if turn == cancel_at:
                with self.store.write(durable=False) as db:
                    halt.halt_run(db, RUNS.get(db, root))
            decisions = []
            while True:
                if engine is None:
                    engine, epoch, revision = Engine(), None, 0
                page = exchange(self.store, Look(root, epoch, revision, decisions))
                assert not page.stale
                if page.outcome:
                    return [*history, sorted(happened)]
                epoch, revision, decisions = page.epoch, page.revision, []
                if rng.random() < reload_chance:
                    engine = None
                    continue
                engine.halt(page.halt)
                for node in page.nodes:
                    engine.observe(node)
                if page.more:
                    continue
                decisions = engine.decide(limit=rng.choice([1, 500]) if reload_chance else 500)
                if not decisions:
                    break
                happened += [
                    (d.action, engine.nodes[d.node].label if d.node else "", d.outcome)
                    for d in decisions
                    if d.action is not Action.WITHDRAW
                ]
            history.append(sorted(happened))
            self._work(root, seed, turn, luck)
        raise AssertionError("the run never ended")

    def _work(self, root, seed, turn, luck):
        """Finish some released steps. Which, and how, depends only on the seed and their names."""
        with self.store.write(durable=False) as db:
            ready = [
                s for s in runs.steps_of(db, root) if s.state is State.RELEASED and not s.result
            ]
            assert ready, "the run is stuck"
            ready.sort(key=lambda s: random.Random(f"{seed} {s.label}").random())
            for one in ready[: random.Random(f"{seed} {turn}").randint(1, 2)]:
                fate = random.Random(f"{seed} {one.label} {one.rounds}")
                closing = "pass" if fate.random() < luck else fate.choice(["hard", "transient"])
                if one.kind is Kind.CHECK:
                    checks.record(db, one, "pass" if closing == "pass" else "fail", "no", "")
                else:
                    bead = beads.get(db, one.id)
                    bead.metadata |= CLOSINGS[closing]
                    edit.close(db, bead)

    def resume(self, root):
        with self.store.write(durable=False) as db:
            resume(db, RUNS.get(db, root))

    def state(self, root):
        with self.store.read() as db:
            steps = runs.steps_of(db, root)
            made = {s.label: beads.get(db, s.id) for s in steps}
            return RUNS.get(db, root), {s.label: s for s in steps}, made
