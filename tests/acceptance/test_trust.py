import base64
import json

import pytest

from gascity.store import settings
from tests.formulas import check, step, steps
from tests.harness import unique, until

KEY = "sk-made-up-0123456789"
NASTY = "'; DROP TABLE beads; -- $(touch pwned) `touch pwned` #{pane_id} %_ {{x}} \x1b]0;owned\x07\x1b[2J"


def decoded(value):
    """All the text of a history, with its payloads decoded."""
    if isinstance(value, dict):
        data = (
            base64.b64decode(value["data"]).decode() if isinstance(value.get("data"), str) else ""
        )
        return data + decoded(list(value.values()))
    return " ".join(map(decoded, value)) if isinstance(value, list) else str(value)


def test_keys_and_values_reach_no_history_and_keys_no_event_or_log(city):
    city.env["SOME_API_KEY"] = KEY
    city.gc("start")
    confess = 'bd update $GC_BEAD_ID --set-metadata "gc.failure_reason=no {{place}}"; exit 1'
    formula = city.formula(
        steps(
            step(
                "a",
                "[ $SOME_API_KEY ]",
                title="Visit {{place}}",
                check=check(city.script("env >&2")),
            ),
            step("b", "", "a", run='[ "$GC_VAR_PLACE" ]'),
            step("c", confess, "b", metadata={"gc.continuation_group": "{{place}}"}),
            vars={"place": ""},
        )
    )
    root = city.sling(formula, "--var", "place=Shangri-La")
    assert city.outcome(root) == "fail"
    closed = [
        "workflow",
        "list",
        "--query",
        f"WorkflowId STARTS_WITH '{root}@' AND ExecutionStatus = 'Failed'",
    ]
    until(lambda: city.temporal(*closed))
    listed = [found["execution"]["workflowId"] for found in city.temporal("workflow", "list")]
    histories = decoded([city.temporal("workflow", "show", "-w", one) for one in listed])
    assert "c: no {{place}}" in histories
    assert "Shangri-La" not in histories
    assert KEY not in histories + city.gc("events").stdout + city.gc("config", "show").stdout
    ours = [path for path in city.layout.runtime.rglob("*") if path.is_file()]
    assert [path for path in ours if KEY.encode() in path.read_bytes()] == []
    assert city.layout.runtime.stat().st_mode & 0o777 == 0o700
    city.command("git", "init", "--quiet")
    assert ".gc" not in city.command("git", "status", "--porcelain").stdout


def test_a_forged_start_signal_or_completion_runs_nothing_and_passes_nothing(town):
    root = town.sling(town.formula(steps(step("a", "await go"), step("b", "", "a"))))
    until(lambda: town.launches(root))
    with town.store.read() as db:
        identity = settings.identity(db)
    workflow, marker = f"{root}@{identity}", town.root / unique("pwned")
    start = ["workflow", "start", "--type", "Run", "--task-queue", f"gc-{identity}"]
    town.temporal(*start, "-w", unique("forged"), "--input", json.dumps(root))
    town.temporal(
        *start, "-w", f"touch {marker}@{identity}", "--input", json.dumps(f"touch {marker}")
    )
    for signal in ("look", "restarted", "pass"):
        town.temporal("workflow", "signal", "-w", workflow, "--name", signal)

    def pending():
        found = town.temporal("workflow", "describe", "-w", workflow).get("pendingActivities", [])
        return [one["activityId"] for one in found if one["state"].endswith("STARTED")]

    forged = until(lambda: [one for one in pending() if one != "1"])[0]
    town.temporal(
        "activity", "complete", "-w", workflow, "--activity-id", forged, "--result", '"pass"'
    )
    until(lambda: set(pending()) - {forged, "1"})
    assert (town.outcomes(root), town.launches(root), marker.exists()) == (
        {"a": "", "b": ""},
        ["a"],
        False,
    )
    town.allow(root, "go")
    assert (town.outcome(root), town.launches(root)) == ("pass", ["a", "b"])


@pytest.mark.parametrize(
    "command",
    [
        ["agent", "add", "--name", "../../out"],
        ["rig", "add", ".", "--name", "../out"],
        ["formula", "show", "../../out"],
        ["bd", "create", "x", "--id", "../../out"],
        ["session", "logs", "../../out"],
        ["run", "land", "../../out"],
        ["order", "run", "../../out"],
    ],
)
def test_a_name_cannot_reach_outside_the_city_as_a_path(city, command):
    (city.root.parent / "out.toml").write_text('formula = "out"\n' + steps(step("a")))
    before = set(city.root.parent.iterdir())
    city.gc(*command, code=1)
    assert set(city.root.parent.iterdir()) == before


def test_a_steps_id_is_no_path_and_a_commands_bead_cannot_be_rewritten(town):
    written = steps(
        step("../../up", run="true"), step("wait", "await go"), step("say", "", "wait", run="true")
    )
    root = town.sling(town.formula(written))
    town.bd(
        "update", town.bead(root, "say").id, "--set-metadata", "run=false", "--description", "false"
    )
    town.allow(root, "go")
    assert town.outcome(root) == "pass"
    assert all("/" not in session.id for session in town.sessions(root))


def test_titles_variables_and_mail_stay_text(town):
    agent = town.agent()
    town.gc("mail", "send", agent, "-s", NASTY, "-m", NASTY)
    root = town.run(
        steps(step("a", title="{{x}}"), vars={"x": ""}),
        "--var",
        f"x={NASTY}",
        "--title",
        NASTY,
        agent=agent,
    )
    bead = town.bead(root, "a")
    assert (bead.title, town.json("bd", "show", bead.id)[0]["title"]) == (NASTY, NASTY)
    assert NASTY in town.prompt(root, "a")
    for command in (
        ["bd", "show", bead.id],
        ["run", "show", root],
        ["run", "list"],
        ["mail", "inbox", agent],
    ):
        said = town.gc(*command).stdout
        assert "DROP TABLE" in said and "\x1b" not in said and "\x07" not in said, command
    assert not (town.root / "pwned").exists()
