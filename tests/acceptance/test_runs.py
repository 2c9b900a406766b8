import json
import re
from itertools import pairwise

import pytest

from tests.formulas import output, step, steps
from tests.harness import until


def test_ready_steps_run_at_the_same_time_and_their_dependent_after(town):
    root = town.run(
        steps(
            step("left", "touch $notes/left; await right"),
            step("right", "touch $notes/right; await left"),
            step("join", "", "left", "right"),
        )
    )
    assert sorted(town.launches(root)[:2]) == ["left", "right"]
    assert town.launches(root)[2:] == ["join"]
    assert town.bead(root).metadata["gc.outcome"] == "pass"
    assert town.bead(root, "workflow-finalize").status == "closed"


@pytest.mark.parametrize(("setting", "cap"), [("", 8), ("max_active_sessions = 2", 2)])
def test_a_pool_fills_to_its_cap_and_no_further(town, setting, cap):
    wide = steps(*(step(f"s{n}", "await go") for n in range(cap + 3)))
    root = town.sling(town.formula(wide), agent=town.agent(setting))
    until(lambda: len(town.launches(root)) >= cap)
    town.allow(root, "go")
    assert town.outcome(root) == "pass"
    spans = [(s.started_at, s.ended_at or float("inf")) for s in town.sessions(root)]
    assert max(sum(a <= start < b for a, b in spans) for start, _ in spans) == cap


def test_a_failed_step_skips_its_dependents_and_fails_the_run(town):
    formula = town.formula(
        steps(
            step("bad", "echo it broke >&2; exit 3"),
            step("next", "", "bad"),
            step("last", "", "next"),
            step("apart"),
        )
    )
    said = town.gc("sling", "worker", formula, "--formula", "--wait", code=1).stdout
    root = said.split()[2]
    assert re.search(rf"Run {root} failed after \S+: bad: exit status 3\n", said)
    assert town.outcomes(root) == {
        "bad": "fail",
        "next": "skipped",
        "last": "skipped",
        "apart": "pass",
    }
    assert sorted(town.launches(root)) == ["apart", "bad"]
    assert town.bead(root, "last").metadata["gc.outcome"] == "skipped"
    assert town.bead(root).metadata["gc.outcome"] == "fail"
    assert "it broke" in town.gc("run", "show", root).stdout
    assert town.gc("run", "wait", root, code=1).stdout.startswith(f"Run {root} failed")


def test_dependents_of_a_tolerated_failure_run_and_the_run_still_fails(town):
    root = town.run(
        steps(step("bad", "exit 1", metadata={"gc.on_fail": "continue"}), step("report", "", "bad"))
    )
    assert town.outcomes(root) == {"bad": "fail", "report": "pass"}
    assert town.outcome(root) == "fail"


def test_what_an_agent_closes_its_bead_with_counts_over_its_exit_status(town):
    root = town.run(
        steps(
            step("closes", "bd close $GC_BEAD_ID; exit 9"),
            step("confesses", "gc bd update $GC_BEAD_ID --set-metadata gc.outcome=fail"),
        )
    )
    assert town.outcomes(root) == {"closes": "pass", "confesses": "fail"}


def test_an_agent_is_told_its_step_and_the_results_that_it_needs(town):
    agent = town.agent()
    town.write(f"agents/{agent}/prompt.template.md", "You work in {{.CityRoot}}.\n")
    root = town.run(
        steps(step("first", output('{"n":7}')), step("second", "env > $notes/env", "first")),
        agent=agent,
    )
    prompt = town.prompt(root, "second")
    assert prompt.startswith(f"You work in {town.root}.\n\n# Your step: second\n")
    assert 'Output: {"n": 7}' in prompt.replace('"n":7', '"n": 7')
    env = dict(
        line.partition("=")[::2] for line in (town.notes(root) / "env").read_text().splitlines()
    )
    assert (env["GC_BEAD_ID"], env["GC_ROOT_BEAD_ID"]) == (town.bead(root, "second").id, root)
    assert (env["GC_STEP_ID"], env["GC_ATTEMPT"], env["GC_TEMPLATE"]) == ("second", "1", agent)


def test_a_cooked_run_waits_until_its_root_is_slung(town):
    formula = town.formula(steps(step("a"), step("b", "", "a")))
    root = town.json("formula", "cook", formula)["root_id"]
    until(lambda: town.steps(root)["a"].state == "released")
    ready = [bead["id"] for bead in town.json("bd", "ready", "--limit", "0")]
    assert town.bead(root, "a").id in ready
    assert town.bead(root, "b").id not in ready
    town.gc("run", "wait", root, "--timeout", "10ms", code=124)
    assert town.launches(root) == []
    convoy = town.json("sling", "worker", root, "--wait")["convoy_id"]
    assert town.launches(root) == ["a", "b"]
    assert town.bead(convoy).status == "closed"


def test_a_cooked_run_ends_when_its_steps_are_closed_by_hand(town):
    formula = town.formula(steps(step("a"), step("b", "", "a")))
    root = town.json("formula", "cook", formula)["root_id"]
    a, b = (town.bead(root, name).id for name in "ab")
    assert f"blocked by open {a}" in town.bd("close", b, code=1).stderr
    assert "gc run cancel" in town.bd("close", root, code=1).stderr
    town.bd("close", a)
    town.bd("close", b)
    assert town.outcome(root) == "pass"
    assert town.launches(root) == []


def test_slung_text_becomes_a_bead_with_a_convoy_that_closes_with_it(town):
    text = "say '$(hi)'; --var\n$ touch $notes/done"
    said = town.gc("sling", "worker", text, "--wait").stdout
    bead, convoy = re.match(
        r"Created (\S+) — .*\nAuto-convoy (\S+)\nSlung \1 → worker\n", said
    ).groups()
    assert (town.notes(bead) / "done").exists()
    assert (town.bead(bead).title, town.bead(bead).description) == ("say '$(hi)'; --var", text)
    assert (town.bead(bead).metadata["gc.outcome"], town.bead(convoy).status) == ("pass", "closed")


def test_a_slung_bead_waits_for_its_blocker(town):
    first, second = (town.json("bd", "create", title)["id"] for title in ("first", "second"))
    town.bd("dep", "add", second, first)
    town.gc("sling", "worker", second)
    assert f"blocked by {first}" in town.gc("why", second).stdout
    assert town.launches(second) == []
    town.bd("close", first)
    assert town.outcome(second) == "pass"


def test_a_session_that_dies_is_replaced_three_times_at_most(town):
    root = town.run(
        steps(
            step("once", "[ -e $notes/died ] || { touch $notes/died; kill -9 $$; }"),
            step("always", "kill -9 $$"),
        )
    )
    assert town.outcomes(root) == {"once": "pass", "always": "fail"}
    assert (town.launches(root).count("once"), town.launches(root).count("always")) == (2, 4)
    tries = sorted(
        (s.started_at, s.ended_at)
        for s in town.sessions(root)
        if s.step == town.steps(root)["always"].id
    )
    pauses = [later[0] - earlier[1] for earlier, later in pairwise(tries)]
    assert all(pause >= least for pause, least in zip(pauses, (0.5, 1, 2), strict=True))


def test_a_provider_whose_command_is_missing_fails_the_step_at_once(town):
    agent = town.agent()
    town.configure(f'[providers.{agent}]\nbase = "builtin:exec"\ncommand = "no-such-program"')
    town.write(f"agents/{agent}/agent.toml", f'scope = "city"\nprovider = "{agent}"')
    root = town.run(steps(step("a")), agent=agent)
    assert "no-such-program" in town.steps(root)["a"].reason
    assert len(town.sessions(root)) == 1


def test_runs_are_listed_and_shown_as_json(town):
    root = town.run(steps(step("a"), step("b", "", "a")))
    listed = next(run for run in town.json("run", "list")["runs"] if run["id"] == root)
    assert (listed["state"], listed["progress"]) == ("pass", {"done": 2, "total": 2})
    shown = town.json("run", "show", root)["steps"]
    assert [(s["step"], s["state"], s["agent"]) for s in shown] == [
        ("a", "pass", "worker"),
        ("b", "pass", "worker"),
    ]
    closed = [
        json.loads(line) for line in town.gc("events", "--type", "bead.closed").stdout.splitlines()
    ]
    assert [e["payload"]["metadata"]["gc.outcome"] for e in closed if e["subject"] == root] == [
        "pass"
    ]


def test_raising_a_cap_takes_effect_while_the_pool_is_busy(town):
    agent = town.agent("max_active_sessions = 1")
    root = town.sling(town.formula(steps(*(step(name, "await go") for name in "abc"))), agent=agent)
    until(lambda: town.launches(root))
    town.write(f"agents/{agent}/agent.toml", 'scope = "city"\nmax_active_sessions = 3')
    until(lambda: len(town.launches(root)) == 3)
    town.allow(root, "go")
    assert (town.outcome(root), sorted(town.launches(root))) == ("pass", ["a", "b", "c"])
