import pytest

from tests.formulas import step, steps
from tests.harness import until
from tests.repos import add_rig, git, repository

# Runs the script named after its member. `$shared` is a directory that all the items of a test can see.
WORK = "shared=$GC_CITY/notes/{{where}}; mkdir -p $shared; echo {{issue}} >> $shared/order; . $GC_CITY/scripts/{{issue}}"


def drained(town, scripts, *, needs=(), after="", rig="", **drain):
    """Sling a drain over one member for each script. Returns its root, the members and the convoy."""
    scope = ["--rig", rig] if rig else []
    members = [town.json("bd", "create", "member", *scope)["id"] for _ in scripts]
    for member, script in zip(members, scripts, strict=True):
        town.write(f"scripts/{member}", script or "true")
    for later, earlier in needs:
        town.bd("dep", "add", members[later], members[earlier])
    convoy = town.json("convoy", "create", "batch", *members, *scope)["convoy_id"]
    item = town.formula(steps(step("work", WORK)))
    if drain.get("context") == "shared":
        drain["item"] = {"single_lane": True}
    parent = town.formula(
        steps(
            step("each", drain={"formula": item} | drain),
            step("after", after, "each"),
            vars={"where": convoy},
        )
    )
    agent = f"{rig}/script" if rig else "worker"
    return town.json("sling", agent, convoy, "--on", parent)["workflow_id"], members, convoy


def order(town, convoy):
    log = town.notes(convoy) / "order"
    return log.read_text().split() if log.exists() else []


def items(town, root):
    return [outcome for label, outcome in town.outcomes(root).items() if ".item." in label]


def test_separate_items_run_side_by_side_as_child_workflows(town):
    meet = "touch $shared/{}; until [ -e $shared/a -a -e $shared/b ]; do sleep 0.05; done"
    root, members, _ = drained(town, [meet.format("a"), meet.format("b")])
    assert town.outcome(root) == "pass"
    children = [s["id"] for s in town.json("run", "show", root)["steps"] if s["kind"] == "item"]
    marks = [town.bead(child).metadata for child in children]
    assert [(m["gc.drain_member_id"], m["gc.drain_index"], m["gc.drain_count"]) for m in marks] == [
        (members[0], "0", "2"),
        (members[1], "1", "2"),
    ]
    query = f"WorkflowId STARTS_WITH '{children[0]}@'"
    (listed,) = until(lambda: town.temporal("workflow", "list", "--query", query))
    assert listed["parentExecution"]["workflowId"].startswith(f"{root}@")


def test_a_member_sees_the_commit_of_the_one_it_depends_on_and_the_next_step_sees_both(
    town, tmp_path
):
    rig = add_rig(town, repo := repository(tmp_path / "repo"))
    commit = "echo x > {0}; git add {0}; git commit -qm {0}"
    second = "[ -e first ] || exit 1; " + commit.format("second")
    root, members, convoy = drained(
        town,
        [second, commit.format("first")],
        needs=[(0, 1)],
        after="git log --format=%s > $notes/log",
        rig=rig,
    )
    assert town.outcome(root) == "pass"
    assert order(town, convoy) == members[::-1]
    assert {"first", "second"} <= set((town.notes(root) / "log").read_text().split())
    assert git(repo, "ls-files") == "a.txt"
    town.gc("run", "land", root)
    assert git(repo, "ls-files").split() == ["a.txt", "first", "second"]


def test_items_that_conflict_fail_the_drain_and_name_the_file(town, tmp_path):
    rig = add_rig(town, repository(tmp_path / "repo"))
    edit = "echo {0} > a.txt; git commit -qam {0}; touch $shared/{0}; until [ -e $shared/x -a -e $shared/y ]; do sleep 0.05; done"
    root, _, _ = drained(town, [edit.format("x"), edit.format("y")], rig=rig)
    assert (town.outcome(root), sorted(items(town, root))) == ("fail", ["fail", "pass"])
    assert "a.txt" in town.steps(root)["each"].reason


@pytest.mark.parametrize(
    ("policy", "outcomes"),
    [
        ({}, ["pass", "fail", "skipped"]),
        ({"on_item_failure": "continue"}, ["pass", "fail", "pass"]),
    ],
)
def test_shared_items_run_in_turn(town, policy, outcomes):
    root, members, convoy = drained(town, ["", "exit 1", ""], context="shared", **policy)
    assert (town.outcome(root), items(town, root)) == ("fail", outcomes)
    assert order(town, convoy) == members[: 3 - outcomes.count("skipped")]
    assert town.outcomes(root)["after"] == "skipped"


def test_resuming_a_drain_reruns_only_the_failed_item_and_those_that_wait_for_it(town):
    root, members, convoy = drained(town, ["", "[ -e $shared/mended ]", ""], needs=[(2, 1)])
    assert (town.outcome(root), items(town, root)) == ("fail", ["pass", "fail", "skipped"])
    town.allow(convoy, "mended")
    town.gc("run", "resume", root)
    assert town.outcome(root) == "pass"
    assert order(town, convoy)[2:] == members[1:]


def test_cancelling_a_drain_cancels_its_items(town):
    root, _, convoy = drained(town, ["sleep 600", ""], needs=[(1, 0)])
    until(lambda: order(town, convoy))
    town.gc("run", "cancel", root)
    assert (town.outcome(root), items(town, root)) == ("canceled", ["canceled", "skipped"])


def test_a_drain_past_its_limit_fails_and_stays_failed_when_resumed(town):
    root, _, convoy = drained(town, ["", ""], max_units=1)
    assert town.outcome(root) == "fail"
    assert town.steps(root)["each"].reason.startswith("limit_exceeded")
    town.gc("run", "resume", root)
    assert (town.outcome(root), order(town, convoy)) == ("fail", [])


def test_an_item_waits_for_what_blocks_its_member_outside_the_convoy(town):
    outside = town.json("bd", "create", "outside")["id"]
    member = town.json("bd", "create", "member", "--deps", outside)["id"]
    convoy = town.json("convoy", "create", "batch", member)["convoy_id"]
    parent = town.formula(steps(step("each", drain={"formula": town.formula(steps(step("work")))})))
    root = town.json("sling", "worker", convoy, "--on", parent)["workflow_id"]
    until(lambda: f"blocked by {outside}" in town.gc("why", root).stdout)
    town.bd("close", outside)
    assert town.outcome(root) == "pass"
