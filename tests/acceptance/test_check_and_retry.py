import json

from tests.formulas import check, output, step, steps


def attempt_log(town, root, name):
    return json.loads(town.bead(root, name).metadata["gc.attempt_log"])


def test_the_next_iteration_is_told_what_the_failed_check_printed(town):
    script = town.script(
        '[ "$GC_ITERATION" = 2 ] && exit; echo 3 tests failed; echo see line 9 >&2; exit 1'
    )
    root = town.run(steps(step("fix", check=check(script, 3)), step("ship", "", "fix")))
    assert town.launches(root) == ["fix", "fix", "ship"]
    assert "3 tests failed" not in town.prompt(root, "fix", 1)
    assert "3 tests failed\nsee line 9" in town.prompt(root, "fix", 2)
    assert attempt_log(town, root, "fix") == [
        {"attempt": "1", "outcome": "fail", "action": "fail", "reason": "see line 9\n"},
        {"attempt": "2", "outcome": "pass", "action": "close"},
    ]
    assert town.bead(root, "fix.iteration.2").metadata["gc.attempt"] == "2"


def test_a_check_that_never_passes_uses_its_budget_and_fails_the_step(town):
    root = town.run(steps(step("fix", check=check(town.script("exit 1"))), step("ship", "", "fix")))
    assert town.launches(root) == ["fix", "fix"]
    assert (town.outcomes(root)["fix"], town.outcomes(root)["ship"]) == ("fail", "skipped")
    control = town.bead(root, "fix").metadata
    assert (control["gc.failed_attempt"], control["gc.final_disposition"]) == ("2", "hard_fail")


def test_a_failed_iteration_and_a_timeout_each_use_an_attempt(town):
    script = town.script(
        'echo $GC_ITERATION >> "$GC_CITY/notes/$GC_ROOT_BEAD_ID/checked"; exec sleep 600'
    )
    root = town.run(steps(step("fix", "[ $GC_ATTEMPT = 2 ]", check=check(script, 2, "1s"))))
    assert (town.notes(root) / "checked").read_text() == "2\n"
    assert [entry["outcome"] for entry in attempt_log(town, root, "fix")] == ["fail", "timeout"]


def test_a_check_has_a_clean_environment_and_reads_its_iteration(town):
    script = town.script(
        'cd notes/$GC_ROOT_BEAD_ID; env > env; bd show "$GC_BEAD_ID" --json > bead'
    )
    root = town.run(steps(step("fix", check=check(script))))
    env = dict(
        line.partition("=")[::2] for line in (town.notes(root) / "env").read_text().splitlines()
    )
    assert (env["HOME"], env["GC_ITERATION"], env.get("LANG")) == (str(town.root), "1", None)
    (bead,) = json.loads((town.notes(root) / "bead").read_text())
    assert (bead["id"], bead["status"]) == (town.bead(root, "fix.iteration.1").id, "closed")


def test_a_missing_or_escaping_script_fails_the_step_at_once_with_its_cause(town):
    root = town.run(
        steps(step("a", check=check("nowhere.sh")), step("b", check=check("/bin/true")))
    )
    assert sorted(town.launches(root)) == ["a", "b"]
    assert "nowhere.sh not found" in town.steps(root)["a"].reason
    assert "leads outside" in town.steps(root)["b"].reason


def test_a_script_that_an_agent_altered_does_not_pass_until_it_is_put_back(town):
    script = town.script("[ -e notes/$GC_ROOT_BEAD_ID/fixed ]")
    cheat = f"cp {script} $notes/kept; printf '#!/bin/sh\\n' > {script}"
    mend = f"cp $notes/kept {script}; touch $notes/fixed"
    root = town.run(
        steps(
            step(
                "fix", f"if [ $GC_ATTEMPT = 1 ]; then {cheat}; else {mend}; fi", check=check(script)
            )
        )
    )
    assert town.outcome(root) == "pass"
    assert "was altered during the run" in town.prompt(root, "fix", 2)


def test_an_agent_cannot_pass_a_check_by_closing_or_rewriting_its_bead(town):
    control = '$(bd list --json --metadata-field gc.root_bead_id=$GC_ROOT_BEAD_ID --metadata-field gc.kind=ralph | sed -n \'s/^    "id": "\\(.*\\)",/\\1/p\')'
    cheat = f"bd update {control} --set-metadata gc.check_path={town.script('true')}; bd close --force {control} 2> $notes/refused; true"
    root = town.run(steps(step("fix", cheat, check=check(town.script("false"), 1))))
    assert "closes itself" in (town.notes(root) / "refused").read_text()
    assert town.outcome(root) == "fail"


def test_a_transient_failure_is_retried_and_the_result_is_carried_up(town):
    script = "[ $GC_ATTEMPT = 3 ] || exit 75; " + output('{"rows":5}') + " --set-metadata mirror=eu"
    root = town.run(steps(step("fetch", script, retry={"max_attempts": 3})))
    assert town.launches(root) == ["fetch"] * 3
    control = town.bead(root, "fetch")
    assert (json.loads(control.text("gc.output_json")), control.metadata["mirror"]) == (
        {"rows": 5},
        "eu",
    )
    assert [entry["action"] for entry in attempt_log(town, root, "fetch")] == [
        "retry",
        "retry",
        "close",
    ]


def test_a_hard_failure_is_not_retried_even_under_soft_fail(town):
    root = town.run(
        steps(step("fetch", "exit 1", retry={"max_attempts": 3, "on_exhausted": "soft_fail"}))
    )
    assert (town.launches(root), town.outcome(root)) == (["fetch"], "fail")


def test_exhaustion_fails_the_step_unless_it_is_soft(town):
    root = town.run(
        steps(
            step("soft", "exit 75", retry={"max_attempts": 2, "on_exhausted": "soft_fail"}),
            step("after", "", "soft"),
        )
    )
    assert (town.launches(root), town.outcome(root)) == (["soft", "soft", "after"], "pass")
    assert town.bead(root, "soft").metadata["gc.final_disposition"] == "soft_fail"
    root = town.run(steps(step("hard", "exit 75", retry={"max_attempts": 2})))
    assert (town.launches(root), town.outcome(root)) == (["hard", "hard"], "fail")


def test_an_attempt_that_leaves_out_its_artifact_is_tried_again(town):
    script = "[ $GC_ATTEMPT = 1 ] || echo done > $notes/report.md"
    required = {"gc.required_artifact": "notes/{root}/report.md"}
    root = town.run(steps(step("write", script, retry={"max_attempts": 2}, metadata=required)))
    assert attempt_log(town, root, "write")[0]["reason"] == "missing_required_artifact"
    assert town.outcome(root) == "pass"


def test_a_check_with_children_repeats_them_all_and_a_retry_inside_has_its_own_budget(town):
    children = [
        step("make", "[ $GC_ATTEMPT = 2 ] || exit 75", retry={"max_attempts": 2}),
        step("test", "", "make"),
    ]
    script = town.script('[ "$GC_ITERATION" = 2 ] || { echo again please; exit 1; }')
    root = town.run(
        steps(step("round", check=check(script), children=children), step("ship", "", "round"))
    )
    assert town.launches(root) == ["make", "make", "test"] * 2 + ["ship"]
    assert "again please" in town.prompt(root, "test", 2)
    assert town.outcome(root) == "pass"
