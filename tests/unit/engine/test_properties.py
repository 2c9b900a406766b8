import random

import pytest

from gascity.engine.node import Action, Kind, Outcome
from tests.unit.engine.simulation import Simulation, random_steps

SEEDS = range(40)


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    return Simulation(tmp_path_factory.mktemp("simulation"))


@pytest.fixture(scope="module")
def played(simulation):
    """For each seed: the steps as written, what happened, and how it all stood at the end."""
    games = []
    for seed in SEEDS:
        written = random_steps(random.Random(seed))
        root = simulation.cook(written)
        history = simulation.play(root, seed, cancel_at=seed % 3 if seed % 4 == 0 else None)
        games.append((seed, written, history, *simulation.state(root)))
    return games


def turn_of(history, action):
    return {
        step: turn
        for turn, batch in enumerate(history)
        for what, step, _ in batch
        if what is action
    }


def test_the_seeds_reach_every_ending(played):
    assert {run.outcome for _, _, _, run, _, _ in played} == {"pass", "fail", "canceled"}


def test_no_step_starts_before_its_needs_pass(played):
    for seed, written, history, _, steps, _ in played:
        released, finished = turn_of(history, Action.RELEASE), turn_of(history, Action.FINISH)
        levels = [("", written)]
        for prefix, level in levels:
            for one in level:
                label = prefix + one["id"]
                rounds = range(1, steps[label].rounds + 1)
                levels += [(f"{label}.iteration.{n}.", one.get("children", ())) for n in rounds]
                starts = [t for s, t in released.items() if s == label or s.startswith(label + ".")]
                for need in (prefix + need for need in one["needs"] if starts):
                    assert finished[need] <= min(starts), (seed, label, need)
                    if not steps[label].teardown:
                        assert steps[need].outcome is Outcome.PASS, (seed, label, need)


def test_no_step_is_released_twice_and_budgets_hold(played):
    for seed, _, history, _, steps, _ in played:
        releases = [step for batch in history for what, step, _ in batch if what is Action.RELEASE]
        for label, step in steps.items():
            assert step.rounds <= step.budget, (seed, label)
            assert releases.count(label) <= (step.rounds if step.kind is Kind.CHECK else 1)


def test_teardown_runs_whatever_happens(played):
    seen = 0
    for seed, _, history, _, steps, _ in played:
        for label in (label for label, step in steps.items() if step.teardown):
            seen += 1
            assert label in turn_of(history, Action.RELEASE), (seed, label)
            assert steps[label].outcome in (Outcome.PASS, Outcome.FAIL), (seed, label)
    assert seen > 10


def test_a_run_ends_once_with_every_bead_closed_and_passes_only_if_every_step_did(played):
    for seed, written, history, run, steps, beads in played:
        endings = [outcome for batch in history for what, _, outcome in batch if what is Action.END]
        assert endings == [run.outcome], seed
        assert {bead.status for bead in beads.values()} == {"closed"}, seed
        if run.outcome is not Outcome.CANCELED:
            delivered = all(steps[one["id"]].outcome is Outcome.PASS for one in written)
            assert (run.outcome is Outcome.PASS) == delivered, seed


def test_reloading_from_the_mirror_at_any_point_changes_nothing(simulation, played):
    for seed, written, history, *_ in played:
        cancel_at = seed % 3 if seed % 4 == 0 else None
        again = simulation.play(
            simulation.cook(written), seed, reload_chance=0.2, cancel_at=cancel_at
        )
        assert again == history, seed


def test_a_resumed_run_passes_without_repeating_what_had_passed(simulation, played):
    for seed, _, _, run, before, _ in played:
        if run.outcome is not Outcome.PASS:
            simulation.resume(run.id)
            released = turn_of(simulation.play(run.id, seed, luck=1), Action.RELEASE)
            assert simulation.state(run.id)[0].outcome is Outcome.PASS, seed
            repeated = [s for s in released if s in before and before[s].outcome is Outcome.PASS]
            assert all(before[label].teardown for label in repeated), (seed, repeated)
