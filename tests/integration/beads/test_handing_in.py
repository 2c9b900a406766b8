"""What `gt done`, the merge queue and the clearing of wisps must never lose or publish."""

import json

import pytest

from gascity.store.keys import SOURCE_MOLECULE
from gascity.store.runs import RUNS, STEPS, Run
from gascity.store.sessions import SESSIONS
from gascity.store.worktrees import WORKTREES, Worktree
from gascity.work import claim
from tests.repos import commit, git, repository, write


def give(town, bead, name, pool):
    """Returns the environment of a session that holds the bead."""
    env = town.session(name, pool)
    with town.store.write() as db:
        claim.hold(db, STEPS.get(db, bead), SESSIONS.get(db, env["GC_SESSION_ID"]))
    return env


def queue(town):
    return json.loads(town.ok("gt", "mq", "list", "--rig", "web", "--json"))


@pytest.fixture
def web(town):
    """The rig, with a remote that it names by a relative path."""
    (town.root / "web").rmdir()
    project = repository(town.root / "web")
    git(town.root, "clone", "-q", "--bare", "web", "origin.git")
    git(project, "remote", "add", "origin", "../origin.git")
    return project


@pytest.fixture
def submit(town, web, tmp_path, monkeypatch):
    def submit(name, untracked={}):  # noqa: B006
        git(web, "worktree", "add", "-qb", name, tmp_path / name)
        commit(tmp_path / name, {name: "work"})
        write(tmp_path / name, untracked)
        town.make(f"web-{name}", "--rig", "web")
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path / name)
            return town.call("gt", "done", "--issue", f"web-{name}", "--city", town.root)

    return submit


def test_done_after_closing_a_bead_leaves_the_next_on_the_hook_alone(town):
    town.publish_pools()
    town.make("mc-a", "--assignee", "mayor"), town.make("mc-b")
    env = give(town, "mc-a", "mayor", "mayor")
    town.ok("gt", "hook", "mc-b", "mayor")
    town.ok("bd", "close", "mc-a", **env)
    assert "mc-a is completed" in town.ok("gt", "done", **env)
    assert town.show("mc-b")["status"] == "hooked"


def test_done_refuses_untracked_files_and_pushes_nothing(town, submit):
    assert "untracked files" in submit("a", {".env": "KEY=madeup"}).err
    assert git(town.root / "origin.git", "branch", "--list", "a") == ""
    assert town.show("web-a")["status"] == "open"


def test_the_users_unpushed_commits_are_published_by_neither_done_nor_the_queue(town, web, submit):
    origin, merge = town.root / "origin.git", ("mq", "merge", "--rig", "web", "--check", "true")
    commit(web, {"secret": "mine"}, "Private")
    assert "Did not push a: it contains 1 commit(s) of main that origin lacks" in submit("a").out
    assert "push main first" in town.call("gt", *merge).err
    assert git(origin, "log", "--all", "--format=%s") == "First"
    git(web, "push", "-q", "origin", "main")
    town.ok("gt", *merge)
    assert git(origin, "show", "main:a") == "work"


def test_done_on_the_target_says_what_it_did_not_push(town, web):
    git(web, "fetch", "-q")
    commit(web, {"b": "work"})
    town.make("web-a", "--rig", "web")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(web)
        said = town.ok("gt", "done", "--issue", "web-a")
    assert "Did not push main: it is the target, and has 1 commit(s) that origin lacks" in said


def test_a_check_that_fails_on_the_target_too_sends_nothing_back(town, submit):
    assert "Pushed a to origin" in submit("a").out
    submit("fix")
    merge = ("gt", "mq", "merge", "--rig", "web", "--check")
    for _ in range(2):
        assert "the check exited 127 on main itself" in town.call(*merge, "mkae test").err
    assert (len(queue(town)), len(town.events("city.attention"))) == (2, 2)
    assert town.ok(*merge, "test -e fix").count("Merged") == 2, "the fix was behind the other"


def test_wisps_that_may_hold_work_or_are_still_wanted_are_not_cleared_away(town):
    for name in "spent", "kept", "branched", "submitted":
        town.make(f"mc-{name}", "--ephemeral", "--wisp-type", "patrol", "--labels", name[:2] + "ep")
        town.ok("bd", "close", f"mc-{name}")
    town.make("mc-mr", "-t", "merge-request", "--set-metadata", f"{SOURCE_MOLECULE}=mc-submitted")
    with town.store.write() as db:
        RUNS.insert(db, Run(id="mc-branched", rig="", outcome="pass", tidy=True))
        tree = dict.fromkeys(["repository", "entry", "branch", "origin", "base"], "x")
        WORKTREES.insert(db, Worktree(run="mc-branched", **tree))
    assert town.bd("mol", "wisp", "gc", "--closed", "--force")["cleaned_ids"] == ["mc-spent"]
    assert town.bd("mol", "burn", "mc-branched", "--force")["expiring_ids"] == ["mc-branched"]
    assert town.show("mc-kept")["wisp_type"] == "patrol"


def test_a_patrol_that_an_order_started_ends_with_its_report(town):
    write(
        town.root,
        {
            "formulas/round.toml": 'formula = "round"\nphase = "vapor"\n'
            '[[steps]]\nid = "look"\ntitle = "Look"\n',
            "orders/pat.toml": '[order]\ntrigger = "manual"\nformula = "round"\npool = "mayor"\n',
            "agents/mayor/agent.toml": 'scope = "city"\nstart_command = "true"\n',
        },
    )
    town.ok("gc", "order", "run", "pat")
    with town.store.read() as db:
        (root,) = db.column("SELECT id FROM runs")
    env = give(town, root, "mayor", "mayor")
    said = town.ok("gt", "patrol", "report", "--summary", "ok", "--json", **env)
    assert json.loads(said) == {"closed_id": root, "patrol_id": None}


def test_upstreams_flags_are_taken_and_a_subcommand_that_we_lack_is_named(town):
    write(town.root, {"agents/mayor/agent.toml": 'scope = "city"\nstart_command = "true"\n'})
    town.make("mc-a", "--assignee", "alice"), town.make("mc-b")
    town.ok("bd", "dep", "mc-a", "--blocks", "mc-b")
    town.ok("gc", "sling", "mayor", "mc-a", "--reassign", "--no-formula")
    assert (town.ids("blocked"), town.show("mc-a").get("assignee")) == (["mc-b"], None)
    assert "`gc rig status` is a command of the Go Gas City" in town.refused("gc", "rig", "status")
