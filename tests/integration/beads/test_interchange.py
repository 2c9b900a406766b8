import json

import pytest

from gascity.store import beads

TIME = "2025-03-01T10:00:00Z"
RICH = {
    "id": "old-1",
    "title": "Größe",
    "description": "two\nlines",
    "status": "closed",
    "priority": 0,
    "issue_type": "bug",
    "created_at": "2025-03-01T10:00:00.123456789-08:00",
    "updated_at": "2025-03-02T10:00:00Z",
    "closed_at": "2025-03-02T11:00:00.5+01:00",
    "close_reason": "done",
    "owner": "ann@example.com",
    "from_the_future": {"a": [1, None]},
    "labels": ["a", "b"],
    "metadata": {"n": 1},
    "dependencies": [
        {"issue_id": "old-1", "depends_on_id": "old-2", "type": "blocks", "created_by": "ann"},
        {"issue_id": "old-1", "depends_on_id": "external:x:y", "type": "custom", "metadata": "{}"},
    ],
    "comments": [{"id": 7, "issue_id": "old-1", "author": "bob", "text": "Hi", "mood": "glad"}],
    "dependency_count": 1,
    "dependent_count": 0,
    "comment_count": 1,
}


def bead(name, **fields):
    return {"id": name, "title": name, "created_at": TIME, "updated_at": TIME, **fields}


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def exported(town, *args):
    return [json.loads(line) for line in town.ok("bd", "export", *args).splitlines()]


def test_a_bead_leaves_as_it_came(town):
    report = town.bd("import", "-", stdin=jsonl(RICH, bead("old-2"), {"_type": "memory"}))
    assert (report["created"], report["skipped"], report["dangling"]) == (2, 1, 1)
    assert exported(town)[0] == RICH
    assert [event["type"] for event in town.events()] == ["import.completed"]


def test_importing_again_takes_only_what_is_newer(town):
    town.bd("import", "-", stdin=jsonl(RICH, bead("old-2")))
    town.bd("comment", "old-2", "Mine")
    newer = bead("old-2", title="Renamed", updated_at="2025-04-01T00:00:00Z")
    report = town.bd("import", "-", stdin=jsonl(RICH, newer))
    assert (report["created"], report["updated"], report["unchanged"]) == (0, 1, 1)
    first, second = exported(town)
    assert (first, second["title"], second["comment_count"]) == (RICH, "Renamed", 1)


def test_a_file_saved_on_windows_is_read(town, tmp_path):
    file = tmp_path / "beads.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + jsonl(bead("a"), bead("web-b")).replace(b"\n", b"\r\n\r\n"))
    town.bd("import", file)
    assert (town.ids("list"), town.ids("list", "--rig", "web")) == (["a"], ["web-b"])
    town.ok("bd", "export", "--all", "-o", file)
    assert [json.loads(line)["id"] for line in file.read_text().splitlines()] == ["a", "web-b"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"id": "b", "title"', "invalid JSON"),
        (b"\xff\n", "not UTF-8"),
        (b"[]", "not a JSON object"),
        (jsonl({"id": "b"}), "needs a title"),
        (jsonl(bead("b", title="\ud800")), "not valid Unicode"),
        (jsonl(bead("b", priority="high")), "priority must be a whole number"),
        (jsonl(bead("b", status="opne")), 'did you mean "open"?'),
        (jsonl(bead("b", created_at="01/02/2025")), "not a time"),
        (jsonl(bead("b", dependencies=[{"depends_on_id": "x", "type": "Blocks"}])), '"blocks"?'),
        (jsonl(bead("a")), "also on line 1"),
        (jsonl(bead("here")), "another bead in this city"),
        (jsonl(bead("b", dependencies=[{"depends_on_id": "a"}])), "cycle: a -> b -> a"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(town, line, message):
    town.make("here")
    good = jsonl(bead("a", dependencies=[{"depends_on_id": "b"}]))
    error = town.refused("bd", "import", "-", stdin=good + line)
    assert "standard input, line 2: " in error
    assert message in error
    assert town.ids("list") == ["here"]


def test_only_ready_work_becomes_demand_and_the_import_says_which(town):
    town.publish_pools()
    routed = {"metadata": {"gc.routed_to": "mayor"}}
    file = jsonl(
        bead("held", **routed, dependencies=[{"depends_on_id": "ready"}]),
        bead("ready", **routed),
        bead("done", **routed, status="closed"),
        bead("later", **routed, defer_until="2999-01-01T00:00:00Z"),
        bead("begun", assignee="mayor", status="in_progress"),
        bead("anns", assignee="ann"),
    )
    preview = town.ok("bd", "import", "-", "--dry-run", stdin=file)
    assert "1 ready for agents to start on: ready" in preview
    assert town.ids("list") == []
    report = town.bd("import", "-", stdin=file)
    assert (report["ready"], report["left_alone"]) == (["ready"], ["later", "begun"])
    assert town.demand() == {"ready": "mayor"}
    with town.store.read() as db:
        assert beads.is_dormant(db, beads.get(db, "begun"))
    town.bd("heartbeat", "begun")
    assert town.demand() == {"ready": "mayor", "begun": "mayor"}


def test_wisps_sessions_and_mail_are_never_exported(town):
    town.make("wisp", "--ephemeral")
    town.make("kept", "--deps", "discovered-from:wisp")
    town.session("w", "mayor")
    town.gc("mail", "send", "human", "Hello")
    assert [(x["id"], x.get("dependencies")) for x in exported(town, "--all")] == [("kept", None)]
