import json

from gascity.store.runs import STEPS


def test_a_users_own_statuses_move_in_and_out_and_done_stays_an_error(town):
    lines = [{"id": s, "title": s, "status": s} for s in ("in_review", "done", "locked")]
    town.ok("bd", "import", "-", stdin="\n".join(map(json.dumps, lines)).encode())
    town.make("new")
    assert town.ids("list") == ["in_review", "done", "locked", "new"]
    assert town.ids("ready") == ["new"]
    town.ok("bd", "update", "done", "--notes", "Its status stays")
    exported = [json.loads(line)["status"] for line in town.ok("bd", "export").splitlines()]
    assert exported == ["in_review", "done", "locked", "open"]
    assert 'did you mean "closed"' in town.refused("bd", "update", "new", "--status", "done")
    assert 'unknown status "odd"' in town.refused("bd", "list", "--status", "odd")
    town.ok("bd", "update", "new", "--status", "in_review")
    assert town.ids("list", "--status", "in_review") == ["in_review", "new"]
    assert town.bd("update", "new", "--status=escalated")[0]["status"] == "escalated"


def test_a_deferred_bead_is_neither_ready_nor_started_before_its_time(town):
    town.publish_pools()
    line = {"id": "later", "title": "x", "defer_until": "2999-01-01T00:00:00+02:00"}
    town.ok("bd", "import", "-", stdin=json.dumps(line).encode())
    town.make("past", "--defer", "2001-01-01")
    town.make("soon", "--defer", "2h", "--assignee", "mayor")
    assert (town.ids("ready"), town.demand()) == (["past"], {})
    with town.store.read() as db:
        assert round((STEPS.get(db, "soon").due - db.now) / 3600) == 2
    town.ok("bd", "update", "soon", "--defer", "")
    assert (town.ids("ready"), town.demand()) == (["past", "soon"], {"soon": "mayor"})


def test_a_prefix_chooses_the_rig_of_a_new_bead(town):
    made = town.bd("create", "Task", "--prefix", "web-")["id"]
    assert town.ids("list", "--rig", "web") == [made]
