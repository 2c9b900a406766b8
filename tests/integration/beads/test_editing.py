import subprocess
import sys

import pytest

from gascity.engine.node import Outcome
from gascity.store.runs import RUNS


def test_create_prints_one_object_with_the_fields_given(town):
    bead = town.bd(
        *("create", "--title", "Fix it", "-t", "feat", "-p", "P1", "-l", "b,a", "--label", "c"),
        *("-d", "Soon", "--external-ref", "gh-7", "--metadata", '{"n": [1]}', "--design", "Thus"),
    )
    assert bead.pop("id").startswith("mc-")
    assert bead.pop("created_at") == bead.pop("updated_at")
    assert bead == {
        "title": "Fix it",
        "status": "open",
        "priority": 1,
        "issue_type": "feature",
        "description": "Soon",
        "design": "Thus",
        "labels": ["a", "b", "c"],
        "metadata": {"n": [1]},
        "external_ref": "gh-7",
        "created_by": "human",
    }


def test_a_child_is_numbered_under_its_parent_and_joins_its_rig(town):
    town.make("web-epic", "--rig", "web", "-l", "q3")
    children = [town.bd("new", "Part", "--parent", "web-epic") for _ in range(2)]
    assert [(c["id"], c["labels"]) for c in children] == [
        ("web-epic.1", ["q3"]),
        ("web-epic.2", ["q3"]),
    ]
    town.bd("update", "web-epic.1", "--parent", "")
    assert town.ids("list", "--rig", "web", "--parent", "web-epic") == ["web-epic.2"]


def test_set_metadata_types_only_what_would_print_the_same(town):
    town.make("a", "--metadata", '{"kept": 1, "dropped": 2}')
    pairs = ["n=3", "ok=true", "no=null", "sha=12e45", "v=1.10", "zip=007", 'j={"a":1}', "eq=a=b"]
    flags = [f"--set-metadata={pair}" for pair in pairs]
    assert town.bd("update", "a", *flags, "--unset-metadata", "dropped")[0]["metadata"] == {
        **{"kept": 1, "n": 3, "ok": True, "no": None, "sha": "12e45", "v": "1.10"},
        **{"zip": "007", "j": '{"a":1}', "eq": "a=b"},
    }


def test_update_changes_notes_labels_and_assignee(town):
    town.make("a", "--notes", "one", "-l", "old,kept", "-a", "sam", "--ephemeral")
    (bead,) = town.bd(
        *("update", "a", "--append-notes", "two", "--add-label", "new", "--remove-label", "old"),
        *("--assignee=", "--persistent"),
    )
    assert (bead["notes"], bead["labels"]) == ("one\ntwo", ["kept", "new"])
    assert not {"assignee", "ephemeral"} & set(town.show("a"))


def test_only_one_actor_can_claim_a_bead(town):
    town.make("a")
    (bead,) = town.bd("update", "a", "--claim", BEADS_ACTOR="ann")
    assert (bead["assignee"], bead["status"]) == ("ann", "in_progress")
    assert "claimed by ann" in town.refused("bd", "update", "a", "--claim", BEADS_ACTOR="bob")


def test_a_blocked_bead_closes_with_its_blocker_and_not_alone(town):
    town.make("a")
    town.make("b", "--deps", "a")
    assert "blocked by open a" in town.refused("bd", "close", "b")
    closed = town.bd("close", "b", "a", "--reason", "done")
    assert [(x["id"], x["close_reason"]) for x in closed] == [("b", "done"), ("a", "done")]


def test_reopening_forgets_the_close_and_keeps_the_reason_as_a_comment(town):
    town.make("a")
    town.bd("update", "a", "--status=closed", "--set-metadata", "gc.outcome=fail")
    town.bd("reopen", "a", "-r", "It came back")
    town.bd("comments", "add", "a", "Seen", "twice", BEADS_ACTOR="ann")
    bead = town.show("a")
    assert bead["status"] == "open"
    assert not {"closed_at", "metadata"} & set(bead)
    assert town.bd("comments", "a") == bead["comments"]
    assert [(c["author"], c["text"]) for c in bead["comments"]] == [
        ("human", "It came back"),
        ("ann", "Seen twice"),
    ]


def test_labels_states_and_heartbeats_are_recorded(town):
    town.make("a", "-l", "hold:ann")
    town.make("b")
    town.bd("label", "add", "a", "b", "urgent")
    town.bd("label", "remove", "b", "urgent")
    town.bd("set-state", "a", "hold=bob")
    assert town.bd("label", "list", "a") == ["hold:bob", "urgent"]
    assert town.bd("label", "list-all")[1] == {"label": "urgent", "count": 1}
    (bead,) = town.bd("heartbeat", "a")
    assert bead["metadata"] == {"gc.last_heartbeat_at": bead["updated_at"]}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["show", "mc-abd"], 'no bead "mc-abd"; did you mean "mc-abc"?'),
        (["update", "mc-abc", "mc-x", "--notes", "n"], 'no bead "mc-x"'),
        (["update", "mc-abc", "-s", "clsoed"], 'did you mean "closed"?'),
        (["update", "mc-abc", "--set-metadata", "k"], "takes KEY=VALUE"),
        (["create", "x", "--metadata", '{"a": NaN}'], "not valid JSON"),
        (["create", "x", "-p", "high"], "not a priority"),
        (["create", "x", "--deps", "mc-abd"], 'did you mean "mc-abc"?'),
        (["create", "x", "--id", "mc-abc"], "already a bead"),
        (["create", "x", "--id", "../x"], "cannot be an id"),
        (["create", "x", "--body-file", "absent.md"], "absent.md: No such file"),
        (["create", "\udcff"], "not valid UTF-8"),
        (["create", " "], "needs a title"),
        (["list", "--created-after", "soon"], "not a time"),
        (["list", "--sort", "priorty"], 'did you mean "priority"?'),
        (["dep", "add", "mc-abc", "mc-abc", "-t", "block"], 'did you mean "blocks"?'),
        (["delete", "mc-abc"], "add --force"),
    ],
)
def test_bad_input_is_one_message_and_writes_nothing(town, args, message):
    town.make("mc-abc")
    assert message in town.refused("bd", *args)


def test_text_is_stored_as_given_and_cannot_drive_a_terminal(town):
    title, body = "--help \x1b[2J", "é\r\n" * 350_000
    bead = town.ok("bd", "create", "--silent", "--stdin", "--", title, stdin=body.encode()).strip()
    assert (town.show(bead)["title"], town.show(bead)["description"]) == (title, body)
    assert "--help \\x1b[2J" in town.ok("bd", "list")
    assert "\x1b" not in town.ok("bd", "show", bead)


def test_deleting_a_blocker_frees_what_it_held(town):
    town.publish_pools()
    town.make("a")
    town.make("b", "--deps", "a", "-a", "mayor")
    assert town.demand() == {}
    town.bd("delete", "a", "--force")
    assert town.demand() == {"b": "mayor"}
    assert [e["subject"] for e in town.events("bead.deleted")] == ["a"]


def test_a_cascade_takes_children_and_dependents_but_not_relations(town):
    town.make("a")
    town.make("child", "--parent", "a")
    town.make("next", "--deps", "child")
    town.make("cousin", "--deps", "related:a")
    assert town.bd("delete", "a", "--cascade", "--dry-run")["deleted"] == ["a", "child", "next"]
    assert len(town.ids("list")) == 4
    town.bd("delete", "a", "--cascade", "--force")
    assert town.ids("list") == ["cousin"]


def test_a_run_is_deleted_only_whole_and_only_once_it_has_ended(town):
    town.formula_run()
    town.session("w", "mayor")
    assert "live session" in town.refused("bd", "delete", "s-w", "--force")
    assert "gc run cancel root" in town.refused("bd", "delete", "first", "--force")
    with town.store.write() as db:
        RUNS.update(db, RUNS.get(db, "root"), outcome=Outcome.PASS, tidy=True)
    assert "delete root" in town.refused("bd", "delete", "first", "--force")
    assert town.bd("delete", "root", "--force")["deleted_count"] == 5


def test_show_watch_prints_each_change(town):
    town.make("a")
    with town.spawn("bd", "show", "a", "--watch", "--short") as watcher:
        try:
            assert watcher.stdout.readline() == "a [open] a\n"
            town.bd("close", "a")
            assert [watcher.stdout.readline() for _ in range(2)] == ["\n", "a [closed] a\n"]
        finally:
            watcher.terminate()


def test_the_everyday_commands_import_nothing_heavy(town):
    town.make("a")
    script = """
import contextlib, sys
from gascity.cli import main
for line in "bd show a", "bd update a -p 1", "bd list", "bd ready", "bd close a", "gc mail check":
    sys.argv = line.split()
    with contextlib.suppress(SystemExit):
        getattr(main, sys.argv[0])()
print(sorted({"pydantic", "rich", "psutil", "temporalio"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("Closed a: a\n[]\n"), done.stderr
