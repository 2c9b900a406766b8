import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from gascity.orchestrator.takeover import SETTING
from gascity.store import settings
from gascity.store.database import Store
from tests.formulas import step, steps
from tests.harness import until
from tests.upgrades import record, scenario
from workflows.order import OrderWorkflow
from workflows.payloads import CONVERTER
from workflows.run import RunWorkflow

STORES = sorted(record.STORE.parent.glob("*.sql"))


def test_this_store_version_and_this_engine_revision_have_been_recorded():
    assert record.STORE.exists() and record.HISTORIES.exists(), record.__doc__


@pytest.mark.parametrize("stored", STORES, ids=lambda path: path.stem)
def test_a_stored_city_opens_whole_and_finishes_its_runs(city, stored):
    with closing(sqlite3.connect(city.layout.store / "city.db")) as connection:
        connection.executescript(stored.read_text())
        roots = dict(connection.execute("SELECT formula, id FROM runs WHERE parent = ''"))
        titles = dict(connection.execute("SELECT id, title FROM beads"))
    city.gc("start")
    assert scenario.finish(city, roots) == scenario.OUTCOMES
    assert city.launches(roots["everything"])[0] == "flaky"
    assert {bead["id"]: bead["title"] for bead in city.json("bd", "show", *titles)} == titles
    assert [message["subject"] for message in city.json("mail", "inbox")["messages"]] == ["Kept"]


def test_recorded_histories_replay_or_else_the_engine_revision_must_rise():
    replayer = Replayer(
        workflows=[RunWorkflow, OrderWorkflow],
        data_converter=CONVERTER,
        workflow_runner=UnsandboxedWorkflowRunner(),
    )
    recorded = [json.loads(path.read_text()) for path in record.HISTORIES.glob("*.json")]
    assert len(recorded) >= 4
    for history in recorded:
        asyncio.run(
            replayer.replay_workflow(WorkflowHistory.from_json(history.pop("workflowId"), history))
        )


def test_workflows_of_another_revision_are_restarted_and_a_backup_takes_the_citys_place(
    city, tmp_path
):
    formula = city.formula(steps(step("a"), step("b", "await go", "a"), step("c", "await on", "b")))
    city.gc("start")
    root = city.sling(formula)
    until(lambda: city.launches(root) == ["a", "b"])
    with city.store.write() as db:
        settings.put(db, SETTING, 0)
    city.gc("restart")
    city.allow(root, "go")
    until(lambda: city.launches(root) == ["a", "b", "c"])
    query = ["workflow", "list", "--query", f"WorkflowId STARTS_WITH '{root}@'"]
    until(
        lambda: (
            sorted(w["status"].rpartition("_")[2] for w in city.temporal(*query))
            == ["RUNNING", "TERMINATED"]
        )
    )

    city.gc("backup", tmp_path / "copy")
    assert "exists" in city.gc("backup", tmp_path / "copy", code=1).stderr
    city.gc("stop")
    shutil.rmtree(city.root)
    (tmp_path / "copy").rename(city.root)
    city.store = Store(city.layout.store)
    city.allow(root, "on")
    city.gc("start")
    assert city.outcome(root) == "pass"
    assert city.launches(root) == ["a", "b", "c", "c"]
