"""Health patrol, and workflows that are terminated or lost."""

import os
import signal

import pytest
from temporalio.client import WorkflowExecutionStatus

from gascity.city.load import load_city
from gascity.orchestrator import control
from gascity.store import events, runs
from gascity.work import cook
from gascity.work.sling import Terms, sling_formula
from tests.harness import unique, until
from tests.unit.orders.support import STEP, WAITING_STEP, Desk


@pytest.fixture
def desk(town):
    made = Desk(town)
    yield made
    made.clear()


def waiting_run(city):
    root = city.sling(city.formula(WAITING_STEP))
    until(lambda: city.launches(root))
    return root


def test_patrol_restarts_a_missing_workflow_and_leaves_healthy_work_alone(desk):
    town = desk.city
    healthy = waiting_run(town)
    before = desk.workflow(healthy)
    config = load_city(town.layout)
    dish = cook.prepare(config, "", town.formula(STEP), {})
    with town.store.write() as db:
        head = events.head(db)
        lost = sling_formula(db, config, config.agent("worker"), dish, Terms()).run
        db.run("DELETE FROM events WHERE seq > ? AND type = ?", head, runs.UPDATED)
    assert desk.workflow(lost) is None

    said = town.gc("order", "run", "health-patrol").stdout
    assert f"restarted the workflow of run {lost}" in said and healthy not in said
    after = desk.workflow(healthy)
    assert (after.run_id, after.history_length) == (before.run_id, before.history_length)
    town.allow(healthy, "go")
    for root in (lost, healthy):
        assert (town.outcome(root), town.launches(root)) == ("pass", ["work"])


def test_terminating_a_workflow_cancels_its_run_or_its_script_without_a_patrol(desk):
    town, pid = desk.city, unique("pid")
    name = desk.add(f'trigger = "cooldown"\ninterval = "1h"\nexec = "echo $$ > {pid}; sleep 600"')
    quiet, stirred = waiting_run(town), waiting_run(town)
    assert desk.alive(pid)
    for workflow in (quiet, stirred, f"{desk.schedule_id(name)}-{desk.firings(name)[0].id}"):
        desk.on_workflow(workflow, lambda handle: handle.terminate())
    with town.store.write() as db:
        runs.stir(db, stirred)
    assert [town.outcome(quiet), town.outcome(stirred)] == ["canceled"] * 2
    assert desk.ended(name)[0].reason == "terminated in Temporal"
    assert not desk.alive(pid)


def test_cancelling_a_firings_workflow_cancels_its_run(desk):
    town = desk.city
    name = desk.add(
        f'trigger = "manual"\nformula = "{town.formula(WAITING_STEP)}"\npool = "worker"'
    )
    fired = town.json("order", "run", name)
    workflow = f"{desk.schedule_id(name)}-{fired['firing']}"
    until(lambda: desk.workflow(workflow))
    desk.on_workflow(workflow, lambda handle: handle.cancel())
    assert town.outcome(fired["wisp_id"]) == "canceled"
    until(lambda: desk.workflow(workflow).status is WorkflowExecutionStatus.CANCELED)
    assert desk.ended(name)[0].reason == f"run {fired['wisp_id']} was cancelled"


def test_a_restart_does_not_bring_back_a_run_that_was_terminated_meanwhile(city):
    desk = Desk(city)
    city.gc("start")
    root = waiting_run(city)
    os.kill(control.Seat(city.layout).holder()[0], signal.SIGKILL)
    until(lambda: not control.running(city.layout))
    desk.on_workflow(root, lambda handle: handle.terminate())
    city.gc("start")
    assert city.outcome(root) == "canceled"


def test_pruning_removes_an_orders_old_runs_but_not_one_with_unmerged_work(desk, tmp_path):
    town, rig = desk.city, unique("rig")
    town.command("git", "init", "-q", tmp_path)
    town.command("git", "commit", "-qm", "Begin", "--allow-empty", cwd=tmp_path)
    town.gc("rig", "add", tmp_path, "--name", rig, "--prefix", rig[-6:])
    pool, roots = town.agent(scope="rig"), []
    for work in ("true", "touch new; git add new; git commit -qm New"):
        formula = town.formula(STEP + f'description = "$ {work}"')
        name = desk.add(f'trigger = "manual"\nformula = "{formula}"\npool = "{rig}/{pool}"')
        roots.append(town.json("order", "run", name)["wisp_id"])
    idle, fruitful = roots

    def stored():
        with town.store.read() as db:
            return {root: run.tidy for root in roots if (run := runs.RUNS.find(db, root))}

    until(lambda: all(stored().values()))
    desk.sql("UPDATE runs SET ended_at = 1 WHERE id IN (?, ?)", idle, fruitful)
    assert "runs of orders: 1" in town.gc("order", "run", "prune").stdout
    assert list(stored()) == [fruitful]
    town.gc("run", "land", fruitful)
    assert (tmp_path / "new").exists()
