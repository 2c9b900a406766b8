import json

import pytest

from gascity.store import events


def logged(town, *args):
    return [json.loads(line) for line in town.ok("gc", "events", *args).splitlines()]


def test_an_empty_log_prints_nothing_and_a_watch_that_times_out_succeeds(town):
    assert town.ok("gc", "events") == town.ok("gc", "events", "--watch", "--timeout", "1ms") == ""
    assert town.ok("gc", "events", "--seq") == "0\n"


def test_an_emitted_event_is_read_back(town):
    flags = ["--subject", "api", "--message", "Up", "--payload", '{"v": 7}', "--actor", "ci"]
    town.gc("event", "emit", "deploy.done", *flags)
    (event,) = logged(town)
    assert event.pop("ts").endswith("Z")
    assert event == {
        **{"seq": 1, "type": "deploy.done", "actor": "ci", "subject": "api", "message": "Up"},
        "payload": {"v": 7},
    }


def test_events_are_filtered_by_type_age_place_and_payload(town):
    with town.store.write() as db:
        db.now -= 7200
        for _ in range(1200):
            events.emit(db, "old")
    town.make("a")
    town.bd("update", "a", "--status", "closed", "--set-metadata", "gc.outcome=pass")
    expected = {
        "--type old": list(range(1, 1201)),
        "--since 1h": [1201, 1202],
        "--after 1199 --type old,bead.closed": [1200, 1202],
        "--payload-match bead.id=a --payload-match metadata.gc.outcome=pass": [1202],
        "--watch --after 0 --type bead.created": [1201],
    }
    assert {line: [e["seq"] for e in logged(town, *line.split())] for line in expected} == expected


def test_follow_prints_events_as_they_commit(town):
    town.make("a")
    with town.spawn("gc", "events", "--follow", "--after", "0") as follower:
        try:
            assert json.loads(follower.stdout.readline())["type"] == "bead.created"
            town.bd("close", "a")
            assert json.loads(follower.stdout.readline())["payload"]["status"] == "closed"
        finally:
            follower.terminate()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["event", "emit", "run.updated"], "orchestrator's own"),
        (["event", "emit", "x", "--payload", "{"], "not valid JSON"),
        (["events", "--since", "yesterday"], "not a time"),
        (["events", "--timeout", "1s"], "needs --watch or --follow"),
    ],
)
def test_bad_event_flags_are_refused(town, args, message):
    assert message in town.refused("gc", *args)
