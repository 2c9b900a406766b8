import os

import pytest

from tests.formulas import body, expansion, member, output, step, steps, survey
from tests.harness import until


def test_a_v1_formula_runs_as_a_graph_one_step_at_a_time(town):
    alone = "mkdir $notes/busy && bd show $GC_BEAD_ID && rmdir $notes/busy"
    children = [step("x", alone), step("y", alone)]
    written = steps(
        step("a", alone),
        step("b", alone),
        step("epic", "", "a", children=children),
        step("z", "", "epic"),
    )
    root = town.sling(town.formula(written, head=""))
    assert town.outcome(root) == "pass"
    assert [name for name in town.launches(root) if name != "b"] == ["a", "x", "y", "epic", "z"]


def test_a_failed_member_aborts_its_scope_and_teardown_still_runs(town):
    root = town.sling(
        town.formula(
            steps(
                step("slow", "touch $notes/started; await go", metadata=member("scope")),
                step("bad", "await started; exit 1", metadata=member("scope")),
                step("later", "", "slow", metadata=member("scope")),
                body("scope", "bad", "later"),
                step("tidy", "", "scope", metadata=member("scope", "teardown")),
                step("ship", "", "tidy"),
            )
        )
    )
    until(lambda: town.steps(root)["bad"].outcome)
    town.allow(root, "go")
    assert town.outcome(root) == "fail"
    assert town.outcomes(root) == {
        "slow": "pass",
        "bad": "fail",
        "later": "skipped",
        "scope": "fail",
        "tidy": "pass",
        "ship": "skipped",
    }


def test_cancel_ends_the_runs_process_trees_runs_teardown_and_resume_finishes_it(town):
    daemon = (
        "(setsid sleep 600 & echo $! > $notes/daemon); (env -i sleep 600 & echo $! > $notes/bare)"
    )
    formula = town.formula(
        steps(
            step("done"),
            step(
                "work",
                f"[ -e $notes/go ] && exit; trap '' TERM; {daemon}; touch $notes/up; await go",
                "done",
                metadata=member("scope"),
            ),
            body("scope", "work"),
            step("tidy", "", "scope", metadata=member("scope", "teardown")),
            step("ship", "", "scope"),
        )
    )
    root, bystander = town.sling(formula), town.sling(formula)
    until(lambda: all((town.notes(run) / "up").exists() for run in (root, bystander)))

    def alive(run):
        pids = (int((town.notes(run) / name).read_text()) for name in ("daemon", "bare"))
        return [os.path.exists(f"/proc/{pid}/cwd") for pid in pids]  # noqa: PTH110

    town.gc("run", "cancel", root)
    assert (alive(root), alive(bystander)) == ([False, False], [True, True])
    assert town.outcome(root) == "canceled"
    assert town.launches(root) == ["done", "work", "tidy"]
    assert town.bead(root).metadata["gc.outcome"] == "canceled"
    town.gc("run", "cancel", bystander)

    town.allow(root, "go")
    town.gc("run", "resume", root)
    assert town.outcome(root) == "pass"
    assert sorted(town.launches(root)[3:]) == ["ship", "tidy", "work"]


def test_a_command_step_gets_variables_in_its_environment_and_no_agent(town):
    value = "'; touch pwned; $(touch pwned)"
    command = (
        'mkdir -p notes/$GC_ROOT_BEAD_ID; printf %s "$GC_VAR_MY_TEXT" > notes/$GC_ROOT_BEAD_ID/got'
    )
    written = steps(
        step("say", run=command), step("bad", "", "say", run="exit 4"), vars={"my-text": ""}
    )
    root = town.run(written, "--var", f"my-text={value}")
    assert (town.notes(root) / "got").read_text() == value
    assert (town.launches(root), town.outcomes(root)) == ([], {"say": "pass", "bad": "fail"})
    assert not (town.root / "pwned").exists()


def test_a_later_step_quotes_an_earlier_ones_output(town):
    root = town.run(
        steps(
            step("plan", output('{"db":{"name":"eu-1"}}')),
            step("use", "", "plan", title="Migrate {{steps.plan.output.db.name}}"),
            step("typo", "", "plan", title="{{steps.plan.output.bd}}"),
        )
    )
    assert "# Your step: Migrate eu-1\n" in town.prompt(root, "use")
    assert 'has no "bd"; did you mean "db"?' in town.steps(root)["typo"].reason
    assert town.launches(root) == ["plan", "use"]


def test_a_value_that_looks_like_a_quotation_stays_text_beside_a_real_one(town):
    said = "{{steps.plan.output.key}} {{steps.plan.output.absent}}"
    text = "{{steps.plan.output.name}} {{said}}"
    texts = {"title": text, "description": text, "notes": text, "metadata": {"about": text}}
    inner = expansion(town, step("{target}.x", **texts), said="")
    root = town.sling(
        town.formula(
            steps(
                step("plan", output('{"name":"eu-1","key":"secret"}')),
                step("plain", "", "plan", **texts),
                step("tried", "", "plan", retry={"max_attempts": 2}, **texts),
                step("expanded", "", "plan", expand=inner, expand_vars={"said": "{{said}}"}),
                step("gated", "", "plan", gate={"type": "timer", "id": text, "timeout": "1ms"}),
                vars={"said": ""},
            )
        ),
        *("--var", f"said={said}"),
    )
    assert town.outcome(root) == "pass"
    for label in ("plain", "tried.attempt.1", "expanded.x"):
        bead = town.bead(root, label)
        assert {bead.title, bead.description, bead.notes, bead.metadata["about"]} == {
            f"eu-1 {said}"
        }
    assert town.bead(root, "gate-gated").title == f"Gate: timer eu-1 {said}"


def test_an_item_that_looks_like_a_quotation_stays_text_beside_a_real_one(town):
    look = step("{target}.look", title="{{steps.survey.output.items.1}}: {value}")
    source = survey(town, [], "", on_complete={"bond": expansion(town, look, value="")})
    source["description"] = "$ " + output(r'{"items":["\u007b{steps.survey.output}}","b"]}')
    root = town.run(steps(source))
    assert town.bead(root, "survey.item.1.look").title == "b: {{steps.survey.output}}"


@pytest.mark.parametrize(("most", "outcome", "tries"), [(5, "pass", 3), (2, "fail", 2)])
def test_an_until_loop_repeats_until_its_condition_holds_and_fails_at_max(
    town, most, outcome, tries
):
    loop = {
        "until": "probe.status == 'complete'",
        "max": most,
        "body": [step("probe", "[ $GC_ATTEMPT = 3 ]")],
    }
    root = town.run(steps(step("poll", loop=loop), step("after", "", "poll")))
    assert town.outcome(root) == outcome
    assert town.launches(root) == ["probe"] * tries + ["after"] * (outcome == "pass")


def test_a_step_after_an_until_loop_reads_its_last_round(town):
    count = 'bd update $GC_BEAD_ID --set-metadata "gc.output_json={\\"n\\":$GC_ATTEMPT}"'
    loop = {"until": "count.output.n >= 2", "max": 4, "body": [step("count", count)]}
    root = town.run(
        steps(
            step("poll", loop=loop), step("after", "", "poll", title="got {{steps.count.output.n}}")
        )
    )
    assert town.bead(root, "after").title == "got 2"


@pytest.mark.parametrize("mode", ["parallel", "sequential"])
def test_a_fan_out_works_each_item_before_the_dependents_start(town, mode):
    meet = "touch $notes/{{value}}; await a; await b; " if mode == "parallel" else ""
    fan = survey(town, ["a", "b"], meet + "echo {{value}} >> $notes/seen", on_complete={mode: True})
    root = town.run(steps(fan, step("after", "cp $notes/seen $notes/final", "survey")))
    seen = (town.notes(root) / "final").read_text().split()
    assert (sorted(seen) if mode == "parallel" else seen) == ["a", "b"]
    assert town.bead(root, "survey.item.2.do").metadata["gc.root_bead_id"] == root


def test_a_fan_out_of_nothing_passes_and_one_of_no_list_fails(town):
    assert town.outcome(town.run(steps(survey(town, [], "")))) == "pass"
    root = town.run(steps(survey(town, "text", "")))
    assert (
        town.steps(root)["survey-fanout"].reason
        == "output.items is not a list in the output of survey"
    )


@pytest.mark.parametrize(
    ("tally", "votes", "outcome", "result"),
    [
        ({"vote_field": "say"}, ["no", "yes", "no"], "pass", "no"),
        ({"vote_field": "say"}, ["no", "yes"], "fail", "no-majority"),
        ({"mode": "unanimous", "vote_field": "say"}, ["yes", "yes"], "pass", "yes"),
        ({"mode": "unanimous"}, ["yes", "crash"], "fail", "not-unanimous"),
        ({"mode": "any-pass"}, ["crash", "yes"], "pass", "any-pass"),
        ({"mode": "any-pass"}, ["crash"], "fail", "no-pass"),
        ({}, [], "pass", "no-voters"),
    ],
)
def test_a_tally_counts_the_votes_of_a_fan_out(town, tally, votes, outcome, result):
    vote = "[ {{value}} != crash ] && " + output('{"say":"{{value}}"}')
    root = town.run(steps(survey(town, votes, vote, tally=tally), step("after", "", "survey")))
    assert (town.outcome(root), town.bead(root, "survey-tally").metadata["gc.tally_result"]) == (
        outcome,
        result,
    )
    assert ("after" in town.launches(root)) == (outcome == "pass")


def test_waits_for_holds_a_step_for_the_children_that_a_spawner_made(town):
    spawn = (
        "for n in 1 2; do bd create child --parent $GC_BEAD_ID --silent >> $notes/children; done"
    )
    root = town.sling(
        town.formula(
            steps(
                step("spawn", spawn),
                step("any", "", "spawn", waits_for="any-children"),
                step("all", "", "spawn", waits_for="all-children"),
            )
        )
    )
    until(lambda: sum("waiting for children" in s.reason for s in town.steps(root).values()) == 2)
    first, second = (town.notes(root) / "children").read_text().split()
    town.bd("close", first)
    until(lambda: town.steps(root)["any"].outcome)
    assert town.launches(root) == ["spawn", "any"]
    town.bd("close", second)
    assert town.outcome(root) == "pass"


@pytest.mark.parametrize(("approved", "outcome"), [("true", "pass"), ("false", "fail")])
def test_a_compose_gate_lets_a_step_run_only_if_its_condition_holds(town, approved, outcome):
    gate = {"before": "ship", "condition": "review.output.approved == true"}
    root = town.run(
        steps(
            step("review", output(f'{{"approved":{approved}}}')),
            step("ship"),
            compose={"gate": [gate]},
        )
    )
    assert (town.outcome(root), "ship" in town.launches(root)) == (outcome, outcome == "pass")
