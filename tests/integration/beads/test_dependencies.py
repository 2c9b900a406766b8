import pytest


def test_show_and_dep_list_give_both_ends_of_an_edge(town):
    town.make("a")
    town.make("b")
    assert town.bd("dep", "a", "--blocks", "b") == {
        "status": "added",
        "issue_id": "b",
        "depends_on_id": "a",
        "type": "blocks",
    }
    (needed,) = town.show("b")["dependencies"]
    assert (needed["id"], needed["dependency_type"]) == ("a", "blocks")
    assert town.bd("dep", "list", "a", "--direction", "up") == town.show("a")["dependents"]
    assert [(x["id"], x["blocked_by"]) for x in town.bd("blocked")] == [("b", ["a"])]


def test_a_tree_names_each_bead_once(town):
    town.make("base")
    town.make("left", "--deps", "base")
    town.make("right", "--deps", "base")
    town.make("top", "--deps", "left,right")
    nodes = [(n["id"], n["depth"], n["parent_id"]) for n in town.bd("dep", "tree", "top")]
    assert nodes == [("top", 0, ""), ("left", 1, "top"), ("base", 2, "left"), ("right", 1, "top")]
    assert [n["truncated"] for n in town.bd("dep", "tree", "top", "-d", "1")] == [False, True, True]


def test_adding_and_removing_a_blocker_moves_demand(town):
    town.publish_pools()
    town.make("a")
    town.make("b", "--set-metadata", "gc.routed_to=mayor")
    town.bd("dep", "add", "b", "a")
    assert (town.ids("ready"), town.demand()) == (["a"], {})
    town.bd("dep", "remove", "b", "a")
    assert (town.ids("ready"), town.demand()) == (["a", "b"], {"b": "mayor"})


def test_what_blocks_a_parent_blocks_all_its_descendants(town):
    town.publish_pools()
    town.make("design")
    town.make("epic")
    town.make("story", "--parent", "epic")
    town.make("task", "--parent", "story", "-a", "mayor")
    town.bd("dep", "add", "epic", "design")
    assert (town.ids("ready"), town.demand()) == (["design"], {})
    town.bd("close", "design")
    assert (town.ids("ready"), town.demand()) == (["epic", "story", "task"], {"task": "mayor"})


@pytest.mark.parametrize(
    ("closing", "runs"),
    [
        (["--set-metadata", "gc.outcome=fail"], True),
        (["--reason", "Rejected in review"], True),
        (["--reason", "Fixed the failure"], False),
        (["--reason", "failover works", "--set-metadata", "gc.outcome=pass"], False),
    ],
)
def test_a_conditional_bead_runs_only_after_a_failure(town, closing, runs):
    town.publish_pools()
    town.make("try")
    town.make("rescue", "--deps", "conditional-blocks:try", "-a", "mayor")
    assert town.demand() == {}
    town.bd("update", "try", "--status", "closed", *closing)
    assert town.ids("ready") == list(town.demand()) == ["rescue"] * runs


def test_waits_for_follows_the_children_as_they_come_and_close(town):
    town.publish_pools()
    town.make("fan")
    town.make("all", "--waits-for", "fan", "-a", "mayor")
    town.make("any", "--waits-for", "fan", "--waits-for-gate", "any-children", "-a", "mayor")
    assert town.demand() == {}
    town.make("one", "--parent", "fan")
    town.make("two", "--parent", "fan")
    town.bd("close", "one")
    assert set(town.demand()) == {"any"}
    town.bd("close", "two")
    assert set(town.demand()) == {"any", "all"}
    town.make("late", "--parent", "fan")
    assert set(town.demand()) == {"any"}


@pytest.mark.parametrize(
    "edges",
    [
        ["a b blocks", "b c conditional-blocks", "c a blocks"],
        ["b a parent-child", "a b blocks"],
        ["a b waits-for", "c a blocks", "c b parent-child"],
        ["a b tracks", "b a tracks"],
        ["a a related"],
    ],
)
def test_an_edge_that_closes_a_cycle_is_refused(town, edges):
    for name in "abc":
        town.make(name)
    *allowed, last = [["dep", "add", *e.split()[:2], "-t", e.split()[2]] for e in edges]
    for args in allowed:
        town.bd(*args)
    assert "cycle" in town.refused("bd", *last)


def test_beads_may_be_related_both_ways_and_hold_nothing_up(town):
    town.make("a")
    town.make("b", "--deps", "related:a")
    town.bd("dep", "add", "a", "b", "--type", "related")
    assert town.ids("ready") == ["a", "b"]
    assert "already has a related dependency" in town.refused("bd", "dep", "add", "a", "b")


def test_a_runs_own_edge_cannot_be_removed(town):
    town.formula_run()
    assert "part of a run's formula" in town.refused("bd", "dep", "remove", "second", "first")
