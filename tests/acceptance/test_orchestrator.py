import base64
import json
import os
import signal
import subprocess
import urllib.request

import psutil
import pytest

from tests.formulas import check, step, steps
from tests.harness import until

CHAIN = steps(step("a"), step("b", "await go", "a"), step("c", "", "b"))
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    until(lambda: gone(pid))


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def workflow_of(city, root):
    found = until(
        lambda: [
            w for w in city.temporal("workflow", "list") if root in w["execution"]["workflowId"]
        ]
    )
    return found[0]["execution"]["workflowId"]


def test_killing_the_orchestrator_in_mid_step_launches_nothing_twice(city):
    slow_check = city.script(
        "cd notes/$GC_ROOT_BEAD_ID; echo check >> launches; until [ -e go ]; do sleep 0.05; done"
    )
    formula = city.formula(
        steps(
            step("a"),
            step("outlives", "await go", "a"),
            step("ends-unseen", "await dead", "a"),
            step("checked", "", "a", check=check(slow_check)),
            step("z", "", "outlives", "ends-unseen", "checked"),
        )
    )
    queued = city.gc("sling", "worker", formula, "--formula")
    assert "The city is stopped, so this is queued" in queued.stderr
    root = queued.stdout.split()[2]
    city.gc("start")
    until(lambda: len(city.launches(root)) == 5)
    before = city.json("status")
    kill(before["orchestrator"]["pid"])
    city.allow(root, "dead")

    assert city.gc("start").stdout.startswith("City started.")
    assert city.json("status")["temporal"] == before["temporal"]
    city.allow(root, "go")
    assert city.outcome(root) == "pass"
    assert sorted(city.launches(root)) == ["a", "check", "checked", "ends-unseen", "outlives", "z"]


def test_stop_ends_everything_and_start_resumes_the_work_with_or_without_temporals_database(city):
    city.gc("start")
    root = city.sling(
        city.formula(steps(step("a"), step("b", "echo $$ > $notes/pid; await go", "a")))
    )
    agent = int(until(lambda: (pid := city.notes(root) / "pid").exists() and pid.read_text()))
    status = city.json("status")
    assert city.gc("start").stdout.startswith("The city is running already.")
    assert city.json("status") == status

    assert city.gc("stop").stdout == "City stopped.\n"
    assert all(map(gone, (agent, status["orchestrator"]["pid"], status["temporal"]["pid"])))
    assert (city.bead(root, "b").status, city.json("status")["running"]) == ("open", False)
    assert city.gc("stop").stdout == "The city is not running.\n"

    for file in (city.layout.runtime / "temporal").glob("temporal.db*"):
        file.unlink()
    city.allow(root, "go")
    city.gc("sling", "worker", root, "--wait")
    assert city.launches(root) == ["a", "b", "b"]


def test_a_foreground_city_outlives_its_server_and_stops_on_an_interrupt(city):
    with subprocess.Popen(
        ["gc", "start", "--foreground"], cwd=city.root, env=city.env, stderr=subprocess.DEVNULL
    ) as foreground:
        try:
            root = city.sling(city.formula(CHAIN))
            until(lambda: city.launches(root) == ["a", "b"])
            kill(city.json("status")["temporal"]["pid"])
            city.allow(root, "go")
            assert city.outcome(root) == "pass"
            assert city.launches(root) == ["a", "b", "c"]
            status = city.json("status")
            assert status["orchestrator"]["pid"] == foreground.pid
        finally:
            foreground.send_signal(signal.SIGINT)
    assert (foreground.returncode, gone(status["temporal"]["pid"])) == (0, True)


def test_two_cities_run_side_by_side_and_broken_config_leaves_the_last_good_in_force(city, town):
    mine, theirs = (one.sling(one.formula(CHAIN)) for one in (city, town))
    city.gc("start")
    assert city.json("status")["temporal"]["address"] != town.json("status")["temporal"]["address"]
    until(lambda: city.launches(mine) == town.launches(theirs) == ["a", "b"])
    city.configure("[workspace")
    assert "city.toml" in city.json("status")["attention"][0]["message"]
    for one, root in ((city, mine), (town, theirs)):
        one.allow(root, "go")
        assert one.outcome(root) == "pass"


def test_a_run_is_one_workflow_with_an_activity_for_each_attempt_on_its_pools_queue(town):
    root = town.run(
        steps(
            step("a"), step("b", "[ $GC_ATTEMPT = 2 ] || exit 75", "a", retry={"max_attempts": 2})
        )
    )
    history = town.temporal("workflow", "show", "-w", workflow_of(town, root))["events"]
    scheduled = [e[key] for e in history if (key := "activityTaskScheduledEventAttributes") in e]
    assert [a["taskQueue"]["name"].rpartition(":")[2] for a in scheduled] == ["worker"] * 3
    inputs = [json.loads(base64.b64decode(a["input"]["payloads"][0]["data"])) for a in scheduled]
    assert inputs == [town.bead(root, name).id for name in ("a", "b.attempt.1", "b.attempt.2")]


def test_cancelling_the_workflow_cancels_the_run(town):
    root = town.sling(town.formula(CHAIN))
    until(lambda: town.launches(root) == ["a", "b"])
    town.temporal("workflow", "cancel", "-w", workflow_of(town, root))
    assert town.outcome(root) == "canceled"
    assert town.outcomes(root) == {"a": "pass", "b": "canceled", "c": "skipped"}


def test_the_server_listens_on_loopback_serves_its_ui_and_refuses_its_http_api(town):
    server = town.json("status")["temporal"]
    assert DIRECT.open(server["ui_url"] + "/api/v1/namespaces").status == 200
    listening = [
        c.laddr for c in psutil.Process(server["pid"]).net_connections() if c.status == "LISTEN"
    ]
    assert {address.ip for address in listening} == {"127.0.0.1"}
    answers = set()
    for address in listening:
        request = urllib.request.Request(
            f"http://127.0.0.1:{address.port}/api/v1/namespaces/default/workflows/forged",
            data=b'{"workflowType":{"name":"Run"},"taskQueue":{"name":"q"}}',
            headers={"Content-Type": "text/plain", "Origin": "http://elsewhere.invalid"},
        )
        with pytest.raises(Exception) as refusal:
            DIRECT.open(request, timeout=30)
        answers.add(getattr(refusal.value, "code", None))
    assert 403 in answers
    assert not [
        w for w in town.temporal("workflow", "list") if w["execution"]["workflowId"] == "forged"
    ]


def test_a_workflow_whose_task_died_with_the_orchestrator_is_started_again(city):
    city.gc("start")
    root = city.sling(city.formula(CHAIN))
    until(lambda: city.launches(root) == ["a", "b"])
    workflow, pid = workflow_of(city, root), city.json("status")["orchestrator"]["pid"]
    os.kill(pid, signal.SIGSTOP)
    city.temporal("workflow", "signal", "-w", workflow, "--name", "look")
    task = until(
        lambda: city.temporal("workflow", "describe", "-w", workflow).get("pendingWorkflowTask")
    )
    kill(pid)
    city.gc("start")
    city.allow(root, "go")
    assert (city.outcome(root), city.launches(root)) == ("pass", ["a", "b", "c"]), task
