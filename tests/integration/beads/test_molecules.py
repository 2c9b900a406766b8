"""Protos, wisps, hooks and patrols in a city that is stopped."""

import json

import pytest

from gascity.city.layout import Layout
from gascity.city.load import load_city
from gascity.store import runs, sessions
from gascity.store.runs import RUNS, STEPS
from gascity.work.molecules import hooks, patrols
from tests.formulas import step, steps
from tests.harness import V2
from tests.repos import commit, git, repository


def formula(town, name, *defined, head="", **top):
    path = town.root / "formulas" / f"{name}.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'formula = "{name}"\n{head}' + steps(*defined, **top))
    return path


def chain(town, name, count=3, **top):
    defined = [
        step(f"s{n}", "", *[f"s{n - 1}"][: n - 1], description=f"Do {n} for {{{{who}}}}.")
        for n in range(1, count + 1)
    ]
    return formula(town, name, *defined, vars={"who": "us"}, **top)


def current(town, root):
    (state,) = town.bd("mol", "current", root)
    return state


def gt(town, *args, **env):
    return town.ok("gt", *args, **env).strip()


def stored(town, table, key):
    with town.store.read() as db:
        return table.find(db, key)


def test_the_seeds_formula_and_molecule_commands_lead_from_a_file_to_a_bonded_wisp(town):
    path = chain(town, "job")
    assert {"job", "mol-polecat-work"} <= {row["name"] for row in town.bd("formula", "list")}
    assert "job.s2: s2 [needs: job.s1]" in town.ok("bd", "formula", "show", "job")
    cooked = json.loads(town.ok("bd", "cook", "job"))
    assert cooked["steps"][0]["description"] == "Do 1 for {{who}}."
    filled = json.loads(town.ok("bd", "cook", path, "--var", "who=you"))
    assert filled["steps"][0]["description"] == "Do 1 for you."
    assert "job.s3" in town.ok("bd", "mol", "show", "job")

    assert town.bd("cook", "job", "--persist")["created"] == 4
    assert "--force" in town.refused("bd", "cook", "job", "--persist")
    path.unlink()
    frozen = [(row["id"], row["steps"]) for row in town.bd("mol", "list") if row["frozen"]]
    assert frozen == [("job", 3)]
    assert [b["title"] for b in town.bd("mol", "show", "job")["issues"]] == [
        "job",
        "s1",
        "s2",
        "s3",
    ]
    assert town.ids("list") == town.ids("ready") == []

    wisp = town.bd("mol", "wisp", "job", "--var", "who=them")
    root = town.show(wisp["new_epic_id"])
    assert (wisp["created"], root["ephemeral"], root["issue_type"]) == (1, True, "molecule")
    assert root["description"].startswith(
        "**Formula Checklist** (3 steps from job):\n\n### Step 1: s1\nDo 1 for them.\n\n### Step 2: s2\n"
    )
    bonded = town.bd("mol", "bond", "job", root["id"], "--ref", "arm-{{who}}", "--var", "who=ace")
    assert bonded["id_mapping"] == {"job": f"{root['id']}.arm-ace"}
    assert town.ids("blocked") == [f"{root['id']}.arm-ace"]
    assert root["id"] not in town.ok("bd", "export")


@pytest.mark.parametrize(
    ("top", "command", "count", "ephemeral"),
    [
        ({}, ["wisp"], 1, True),
        ({"pour": True}, ["wisp"], 4, True),
        ({"pour": True}, ["wisp", "--root-only"], 1, True),
        ({"phase": "vapor"}, ["pour"], 4, False),
    ],
)
def test_steps_are_beads_only_when_poured(town, top, command, count, ephemeral):
    chain(town, "job", **top)
    town.ok("bd", "mol", *command, "job", "--dry-run")
    assert town.ids("list") == []
    made = town.bd("mol", *command, "job")
    assert made["created"] == count
    assert [bead.get("ephemeral", False) for bead in town.bd("list")] == [ephemeral] * count


def test_a_checklist_keeps_gates_and_commands_and_leaves_out_the_orchestrators_steps(town):
    retried = step("try", retry={"max_attempts": 2})
    formula(
        town, "job", retried, step("ship", "", "try", run="make", gate={"type": "human"}), head=V2
    )
    assert town.show(town.bd("mol", "wisp", "job")["new_epic_id"])["description"] == (
        "**Formula Checklist** (2 steps from job):\n\n### Step 1: try\n\n### Step 2: ship\n"
        "Do not start this before its gate opens: human.\n\nRun:\n\n```sh\nmake\n```"
    )


@pytest.mark.parametrize("head", ["", V2])
def test_a_molecule_is_followed_by_hand_to_its_end_with_no_orchestrator(town, head):
    retry = {"retry": {"max_attempts": 2}} if head else {}
    formula(town, "job", step("a", **retry), step("b", "", "a"), step("c", "", "b"), head=head)
    root = town.bd("mol", "pour", "job")["new_epic_id"]
    assert "still open" in town.call("bd", "close", root).err
    first, second, third = (each["issue"]["id"] for each in current(town, root)["steps"])
    assert "blocked by" in town.call("bd", "close", second).err
    town.ok("bd", "update", first, "--set-metadata", "gc.outcome=pass", "--status", "closed")
    town.ok("bd", "update", second, "--claim")
    assert current(town, root)["current_step"]["id"] == second
    town.ok("bd", "close", second)
    assert current(town, second)["next_step"]["id"] == third
    town.ok("bd", "close", third)
    town.ok("bd", "close", root)
    assert town.bd("mol", "progress", root)["completed"] == 3
    assert not stored(town, RUNS, root).halt


def test_a_conditional_bond_lets_its_steps_start_only_after_a_failure(town):
    chain(town, "mend")
    for name, reason in ("good", "fine"), ("bad", "failed badly"):
        town.make(name)
        root = town.bd("mol", "bond", name, "mend", "--type", "conditional")["id_mapping"]["mend"]
        assert "next_step" not in current(town, root)
        town.ok("bd", "close", name, "--reason", reason)
        assert ("next_step" in current(town, root)) == (name == "bad")


def test_two_protos_bond_into_one_that_pours_both_in_order(town):
    chain(town, "build", 1)
    chain(town, "deploy", 1)
    assert town.bd("mol", "bond", "build", "deploy", "--as", "ship")["result_id"] == "ship"
    ids = town.bd("mol", "pour", "ship", "--assignee", "mayor")["id_mapping"]
    assert town.demand() == {ids["build.s1"]: "mayor"}
    town.ok("bd", "close", ids["build.s1"])
    town.ok("bd", "close", ids["build"])
    assert town.demand()[ids["deploy.s1"]] == "mayor"


def test_burning_deletes_a_molecule_and_squashing_leaves_a_digest(town):
    chain(town, "job", 2, pour=True)
    town.make("task")
    assert "not a molecule" in town.refused("bd", "mol", "burn", "task", "--force")
    burned, squashed = (town.bd("mol", "wisp", "job")["id_mapping"] for _ in range(2))
    assert "3 bead(s)" in town.refused("bd", "mol", "burn", burned["job"])
    assert town.bd("mol", "burn", burned["job"], "--force")["deleted_count"] == 3
    assert "open steps" in town.refused("bd", "mol", "squash", squashed["job"])
    town.ok("bd", "close", squashed["job.s1"], squashed["job.s2"], "--reason", "went well")
    digest = town.bd("mol", "squash", squashed["job"])["digest_id"]
    assert town.ids("list", "--all") == ["task", digest]
    assert "- s2\n  went well" in town.show(digest)["description"]


def test_wisp_gc_takes_only_what_nobody_has(town):
    chain(town, "job")
    lost, given, attached = (town.bd("mol", "wisp", "job")["new_epic_id"] for _ in range(3))
    town.make("task")
    town.ok("bd", "update", given, "--assignee", "mayor")
    gt(town, "mol", "attach", "task", attached)
    assert town.bd("mol", "wisp", "gc", "--force")["cleaned_ids"] == []
    assert town.bd("mol", "wisp", "gc", "--age", "0s", "--force")["cleaned_ids"] == [lost]
    assert town.demand() == {given: "mayor"}


def test_the_seeds_hook_commands_show_an_attached_checklist_until_it_is_detached(town):
    chain(town, "job")
    town.make("task")
    me = town.session("mayor-1", "mayor")
    assert gt(town, "hook", **me) == "Nothing is on your hook."
    assert gt(town, "hook", "task", **me) == "task [hooked] task"
    assert stored(town, STEPS, "task").holder == "s-mayor-1"
    assert "--force" in town.refused("gt", "hook", "task", **town.session("mayor-2", "mayor"))
    wisp = town.bd("mol", "wisp", "job")["new_epic_id"]
    gt(town, "mol", "attach", "task", wisp)
    assert gt(town, "hook", **me) == f"task [hooked] task (molecule {wisp})"
    assert "(3 steps from job):\n\n### Step 1: s1\nDo 1 for us." in town.ok(
        "gc", "gt", "prime", **me
    )
    assert gt(town, "mol", "detach", "task") == f"Detached {wisp} from task"
    assert "Checklist" not in gt(town, "prime", **me)
    gt(town, "mol", "attach", "job", **me)
    gt(town, "done", **me)
    assert town.ids("list") == [wisp]


@pytest.mark.parametrize("pour", [False, True])
def test_the_seeds_patrol_commands_leave_each_cycle_with_the_session_that_made_it(town, pour):
    path = chain(town, "mol-mayor-patrol", pour=pour)
    me = town.session("mayor-1", "mayor")
    assert "no patrol" in town.refused("gt", "patrol", "report", "--summary", "x", **me)
    first = gt(town, "patrol", "new", "--var", "who=them", **me)
    assert "(3 steps from mol-mayor-patrol)" in gt(town, "prime", **me)
    said = json.loads(gt(town, "patrol", "report", "--summary", "Quiet", "--json", **me))
    assert (said["closed_id"], town.show(first)["status"]) == (first, "closed")
    assert town.show(first)["notes"] == "Patrol report: Quiet"
    assert "Do 1 for them." in gt(town, "prime", **me)
    with town.store.read() as db:
        assert [held.run for held in runs.held_by(db, "s-mayor-1")] == [said["patrol_id"]]
        assert not (RUNS.get(db, first).halt or sessions.live(db)[0].stop)

    path.write_text("broken")
    assert "toml" in town.refused("gt", "patrol", "report", "--summary", "Lost", **me)
    assert town.show(said["patrol_id"])["status"] != "closed"


def test_a_thousand_patrol_cycles_of_ten_steps_make_a_thousand_beads(town):
    chain(town, "round", 10)
    city, owner = load_city(Layout(town.root)), hooks.Owner("mayor")
    with town.store.write() as db:
        patrols.start(db, city, owner, "", "round", {})
        for _ in range(999):
            patrols.report(db, city, owner, "Quiet", "")
        assert db.value("SELECT count(*) FROM beads") == 1000
    assert len(town.ids("list")) == 1


def test_a_session_that_burns_its_own_wisp_goes_on(town):
    chain(town, "mol-mayor-patrol")
    me = town.session("mayor-1", "mayor")
    wisp = gt(town, "patrol", "new", **me)
    assert town.bd("mol", "burn", wisp, "--force", **me)["expiring_ids"] == [wisp]
    assert town.ids("list") == []
    assert not stored(town, sessions.SESSIONS, "s-mayor-1").stop


def test_gt_sling_takes_the_agent_last_and_makes_a_wisp(town):
    chain(town, "job")
    (town.root / "agents/mayor/agent.toml").write_text('scope = "city"\nstart_command = "true"\n')
    gt(town, "sling", "job", "mayor/")
    (wisp,) = town.bd("list")
    assert (wisp["ephemeral"], town.demand()) == (True, {wisp["id"]: "mayor"})
    gt(town, "mail", "send", "mayor/", "-s", "Hello")
    assert "Hello" in town.ok("gc", "mail", "inbox", "mayor")
    assert gt(town, "nudge", "--mode=queue", "mayor", "-m", "Wake up").startswith("Queued")
    assert "a command of Gas Town" in town.refused("gt", "handoff")


def test_an_escalated_polecat_leaves_its_bead_unfinished(town):
    town.make("task")
    me = town.session("mayor-1", "mayor")
    gt(town, "hook", "task", **me)
    gt(town, "mol", "attach", "mol-polecat-work", **me)
    gt(town, "done", "--status", "ESCALATED", **me)
    assert [(bead["id"], bead["status"]) for bead in town.bd("list")] == [("task", "escalated")]
    assert stored(town, sessions.SESSIONS, "s-mayor-1").draining == "acknowledged"


def test_work_that_keeps_failing_the_check_ends_with_a_person(town):
    (town.root / "web").rmdir()
    project = repository(town.root / "web")
    git(project, "switch", "-qc", "work")
    commit(project, {"b.txt": "two"})
    git(project, "switch", "-q", "main")
    town.make("web-1", "--rig", "web", "--set-metadata", "rejection_count=3")
    fields = json.dumps({"branch": "work", "target": "main", "source_issue": "web-1"})
    town.make("web-2", "--rig", "web", "--type", "mr", "--metadata", fields)
    check = "test ! -e b.txt || sleep 600"
    said = gt(town, "mq", "merge", "--rig", "web", "--check", check, "--timeout", "2s")
    assert "(web-2)" in town.gc("status")["attention"][0]["message"]
    assert said.startswith("Sent back web-2 (work): the check timed out")
    assert "sent back 3 times" in town.gc("mail", "inbox", "human")["messages"][0]["body"]
    assert (town.demand(), git(project, "ls-files")) == ({}, "a.txt")
    assert len(git(project, "worktree", "list").splitlines()) == 1
