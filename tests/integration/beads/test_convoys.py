from gascity.store import beads, convoys, inputs, keys
from gascity.store.beads import Bead
from gascity.work import edit


def convoy_of(town, *members, flags=()):
    for member in members:
        town.make(member)
    return town.gc("convoy", "create", "Batch", *members, *flags)["convoy_id"]


def test_members_keep_the_order_in_which_they_joined(town):
    town.make("m", "-a", "ann")
    convoy = convoy_of(town, "z", "a", flags=["--target", "next"])
    town.gc("convoy", "add", convoy, "m", "z")
    town.bd("close", "a")
    status = town.gc("convoy", "status", convoy)
    assert status["convoy"] == {
        **{"id": convoy, "title": "Batch", "status": "open", "owned": False},
        "fields": {"target": "next"},
    }
    assert status["progress"] == {"closed": 1, "total": 3}
    assert [(c["id"], c.get("assignee")) for c in status["children"]] == [
        *(("z", None), ("a", None), ("m", "ann"))
    ]
    assert town.gc("convoy", "list")["convoys"][0]["child_ids"] == ["z", "a", "m"]
    assert "1/3 closed" in town.ok("gc", "convoy", "status", convoy)


def test_a_convoy_closes_with_its_last_member_even_one_that_was_reopened(town):
    convoy = convoy_of(town, "a", "b", "c")
    town.bd("close", "a", "b")
    town.bd("reopen", "a")
    town.bd("close", "c")
    assert town.show(convoy)["status"] == "open"
    town.bd("close", "a")
    assert town.show(convoy)["status"] == "closed"
    assert [e["type"] for e in town.events("convoy.")] == ["convoy.created", "convoy.closed"]


def test_a_convoy_closes_when_its_last_open_member_is_taken_out(town):
    convoy = convoy_of(town, "a", "b")
    town.bd("close", "a")
    town.bd("dep", "remove", convoy, "b")
    assert town.show(convoy)["status"] == "closed"
    assert "is closed" in town.refused("gc", "convoy", "add", convoy, "b")


def test_an_owned_convoy_waits_to_be_landed(town):
    convoy = convoy_of(town, "a", flags=["--owned"])
    assert "1 open member(s): a" in town.refused("gc", "convoy", "land", convoy)
    town.bd("close", "a")
    town.gc("convoy", "land", convoy, "--dry-run")
    assert (town.gc("convoy", "check")["closed"], town.show(convoy)["status"]) == (0, "open")
    assert town.gc("convoy", "land", convoy)["open_children"] == 0
    assert town.ok("gc", "convoy", "list") == "No open convoys\n"


def test_a_convoy_with_an_unknown_member_is_not_created(town):
    town.make("web-alpha", "--rig", "web")
    assert 'did you mean "web-alpha"' in town.refused(
        "gc", "convoy", "create", "X", "web-alpha", "web-alphx"
    )
    assert town.gc("convoy", "create", "X", "web-alpha")["convoy_id"].startswith("web-")


def test_closing_a_convoy_member_by_member_takes_linear_work(town):
    def instructions(size):
        ids = [f"m{size}-{number:04}" for number in range(size)]
        ticks = []
        with town.store.write() as db:
            beads.insert(db, *(Bead(id=name, rig="", title=name) for name in ids))
            convoys.insert(db, Bead(id=f"c{size}", rig="", title="c", type="convoy"), ids)
            db._connection.set_progress_handler(lambda: ticks.append(1), 100)
            for name in ids:
                edit.close(db, beads.get(db, name))
            db._connection.set_progress_handler(None, 0)
            assert beads.get(db, f"c{size}").status == "closed"
        return len(ticks)

    assert instructions(100) * 6 > instructions(500)


def test_finding_the_runs_over_each_of_many_convoys_takes_linear_work(town):
    def instructions(size):
        ids = [f"c{size}-{number:04}" for number in range(size)]
        ticks = []
        with town.store.write() as db:
            for name in ids:
                on = {keys.INPUT_CONVOY: name}
                beads.insert(db, Bead(id=f"{name}-root", rig="", title=name, metadata=on))
            db._connection.set_progress_handler(lambda: ticks.append(1), 10)
            assert not any(inputs.runs_over(db, name) for name in ids)
            db._connection.set_progress_handler(None, 0)
        return len(ticks)

    assert instructions(100) * 6 > instructions(500)
