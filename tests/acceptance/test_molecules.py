"""Molecules that a running city works."""

import json

from gascity.store.beads import deferred_until
from tests.formulas import step, steps
from tests.harness import until


def program(town, body):
    return town.agent(f"start_command = {json.dumps(str(town.root / town.script(body)))}")


def test_after_a_session_dies_the_next_resumes_a_poured_wisp_at_its_first_open_step(town):
    dies = "[ -e $notes/died ] || { touch $notes/died; kill -9 $$; }; gc gt prime > $notes/primed"
    gated = step("c", "", "b", gate={"type": "conditional", "condition": "if_needed"})
    formula = town.formula(steps(step("a"), step("b", dies, "a"), gated, pour=True), head="")
    root = town.json("bd", "mol", "wisp", formula)["new_epic_id"]
    town.command("gt", "hook", root, "worker")
    assert town.outcome(root) == "pass"
    assert town.launches(root) == ["a", "b", "b", "c"]
    primed = (town.notes(root) / "primed").read_text()
    assert f"### Step 1: a\nBead {town.bead(root, 'a').id}: done.\n\n### Step 2: b\n" in primed


def test_a_patrol_is_one_session_and_each_cycle_a_workflow_with_one_activity(town):
    formula = town.formula(steps(step("look"), step("tell", "", "look")), head="")
    agent = program(
        town,
        f"""set -e
        bd close "$(gc hook --claim)"
        gc gt patrol new {formula}
        gc gt patrol report --summary One
        gc gt patrol report --summary Two
        gc gt done""",
    )
    town.gc("sling", agent, "Start patrolling")

    def cycles():
        made = (json.loads(event.payload) for event in town.events("bead.created"))
        return [bead["id"] for bead in made if bead["title"] == formula]

    until(lambda: len(cycles()) == 3, "three cycles")
    assert [town.outcome(cycle) for cycle in cycles()] == ["pass"] * 3
    assert len([e for e in town.events("session.woke") if agent in e.subject]) == 1


def test_an_agent_follows_a_slung_molecule_by_hand_in_one_session(town):
    formula = town.formula(steps(step("a"), step("b", "", "a"), step("c", "", "b")), head="")
    agent = program(
        town,
        """set -e
        while id=$(bd mol current | sed -n 's/^Next: .bd show \\([^`]*\\).*/\\1/p'); [ "$id" ]; do
            bd update "$id" --claim
            bd close "$id"
        done""",
    )
    root = town.json("bd", "mol", "pour", formula, "--assignee", agent)["new_epic_id"]
    assert town.outcome(root) == "pass"
    assert town.outcomes(root) == {"a": "pass", "b": "pass", "c": "pass"}
    assert len(town.sessions(root)) == 1


def test_burning_a_wisp_stops_the_session_that_holds_it(town):
    formula = town.formula(steps(step("wait", "await never")), head="")
    wisp = town.json("gt", "sling", formula, "worker")["bead_id"]
    until(lambda: town.launches(wisp), "the launch")
    assert town.json("bd", "mol", "burn", wisp, "--force")["expiring_ids"] == [wisp]
    assert town.outcome(wisp) == "canceled"
    until(lambda: town.sessions(wisp)[0].ending == "canceled", "the session to end")


def test_a_deferred_bead_starts_when_its_time_comes(town):
    made = town.json("bd", "create", "Later", "--assignee", "worker", "--defer", "1s")
    assert town.outcome(made["id"]) == "pass"
    assert town.sessions(made["id"])[0].started_at >= deferred_until(town.bead(made["id"]))
