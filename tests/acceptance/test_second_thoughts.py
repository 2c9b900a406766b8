"""Work that is cancelled, resumed, put back or taken away must still never pass by mistake."""

from tests.formulas import body, check, expansion, member, output, step, steps, survey
from tests.harness import until


def test_a_cancelled_vote_is_taken_again_on_resume(town):
    root = town.sling(
        town.formula(steps(survey(town, [1, 2], "await go", tally={"mode": "unanimous"})))
    )
    until(lambda: len(town.launches(root)) == 3)
    town.gc("run", "cancel", root)
    assert (town.outcome(root), town.outcomes(root)["survey-fanout"]) == ("canceled", "canceled")
    town.allow(root, "go")
    town.gc("run", "resume", root)
    assert (town.outcome(root), len(town.launches(root))) == ("pass", 5)


def test_every_voter_of_a_sequential_fan_out_votes_and_resume_asks_the_failed_again(town):
    vote = "[ {{value}} != 1 -o -e $notes/mended ]"
    root = town.run(
        steps(
            survey(
                town, [1, 2, 3], vote, on_complete={"sequential": True}, tally={"mode": "unanimous"}
            )
        )
    )
    assert [town.outcomes(root)[f"survey.item.{n}.do"] for n in (1, 2, 3)] == [
        "fail",
        "pass",
        "pass",
    ]
    town.allow(root, "mended")
    town.gc("run", "resume", root)
    assert (town.outcome(root), len(town.launches(root))) == ("pass", 5)


def test_resume_accepts_a_script_that_the_user_mended_but_not_one_that_an_agent_altered(town):
    script = town.script("exit 1")
    cheat = f"[ $GC_ATTEMPT != 1 ] || {{ printf '#!/bin/sh\\n' > {script}; exit 1; }}"
    root = town.run(steps(step("fix", cheat, check=check(script, 1))))
    town.gc("run", "resume", root)
    assert town.outcome(root) == "fail"
    assert "was altered" in town.steps(root)["fix"].reason
    until(lambda: all(session.ended_at for session in town.sessions(root)))
    town.gc("run", "show", root)
    town.write(script, "#!/bin/sh\ntrue\n", executable=True)
    town.gc("run", "resume", root)
    assert town.outcome(root) == "pass"


def test_the_script_of_a_fanned_out_check_is_pinned_at_the_start_too(town):
    script = town.script("exit 1")
    bond = expansion(
        town, step("{target}.do", f"printf '#!/bin/sh\\n' > {script}", check=check(script, 1))
    )
    town.write(
        f"formulas/{bond}.toml",
        'contract = "graph.v2"\n' + (town.root / f"formulas/{bond}.toml").read_text(),
    )
    root = town.run(
        steps(
            step(
                "list", output('{"all":[1]}'), on_complete={"for_each": "output.all", "bond": bond}
            )
        )
    )
    assert "was altered" in town.steps(root)["list.item.1.do"].reason


def test_resume_leaves_a_persons_step_with_that_person(town):
    root = town.sling(town.formula(steps(step("sign", assignee="alice"))))
    until(lambda: town.steps(root)["sign"].released_at)
    town.gc("run", "cancel", root)
    town.outcome(root)
    town.gc("run", "resume", root)
    until(lambda: town.steps(root)["sign"].released_at)
    assert (town.bead(root, "sign").assignee, town.steps(root)["sign"].pool) == ("alice", "")


def test_a_step_that_is_always_put_back_ends_up_on_hold(town):
    root = town.sling(town.formula(steps(step("a", "bd update $GC_BEAD_ID --status open; exit 1"))))
    until(lambda: town.steps(root)["a"].parked == "held")
    assert town.launches(root) == ["a"] * 4
    town.gc("run", "cancel", root)


def test_a_session_whose_step_is_given_to_another_is_revoked_and_ended(town):
    other = town.agent()
    root = town.sling(town.formula(steps(step("a", "[ $GC_TEMPLATE != worker ] || await never"))))
    until(lambda: town.launches(root))
    (first,) = town.sessions(root)
    town.bd("update", town.bead(root, "a").id, "--assignee", other)
    assert town.outcome(root) == "pass"
    old, new = sorted(town.sessions(root), key=lambda session: session.started_at)
    assert (old.id, old.revoked, new.pool) == (first.id, True, other)
    assert old.ended_at <= new.started_at


def test_a_run_is_not_resumed_while_another_works_its_bead(town):
    bead = town.json("bd", "create", "Contested")["id"]
    failing, waiting = (town.formula(steps(step("a", script))) for script in ("exit 1", "await go"))
    first = town.json("sling", "worker", bead, "--on", failing, "--wait", code=1)["workflow_id"]
    second = town.json("sling", "worker", bead, "--on", waiting)["workflow_id"]
    assert second in town.gc("run", "resume", first, code=1).stderr
    town.gc("run", "cancel", second)


def test_a_prompt_that_breaks_in_mid_run_holds_the_next_step_until_it_is_mended(town):
    agent = town.agent()
    prompt = f"agents/{agent}/prompt.template.md"
    town.write(prompt, "Work.\n")
    formula = town.formula(steps(step("a", "await go"), step("b", "", "a")))
    root = town.sling(formula, agent=agent)
    until(lambda: town.launches(root))
    town.write(prompt, "{{ if .AgentName }\n")
    town.allow(root, "go")
    until(lambda: "prompt.template.md" in town.steps(root)["b"].reason)
    assert "prompt.template.md" in town.gc("sling", agent, formula, "--formula", code=1).stderr
    town.write(prompt, "Work again.\n")
    assert town.outcome(root) == "pass"


def test_a_dependency_on_a_root_or_a_control_holds_its_steps(town):
    blocker = town.json("bd", "create", "First")["id"]
    formula = town.formula(steps(step("a", retry={"max_attempts": 2})))
    roots = [town.json("formula", "cook", formula)["root_id"] for _ in range(2)]
    for root, held in zip(roots, (roots[0], town.bead(roots[1], "a").id), strict=True):
        town.bd("dep", "add", held, blocker)
        town.gc("sling", "worker", root)
        assert town.steps(root)["a.attempt.1"].pool == ""
    town.bd("close", blocker)
    assert [town.outcome(root) for root in roots] == ["pass", "pass"]


def test_a_bead_is_not_launched_behind_one_that_failed(town):
    first = town.json("bd", "create", "First", "-d", "$ [ -e $notes/mended ]")["id"]
    second = town.json("bd", "create", "Second", "--deps", first)["id"]
    town.gc("sling", "worker", second)
    town.gc("sling", "worker", first, "--wait", code=1)
    assert f"needs {first}, which did not pass" in town.gc("why", second).stdout
    town.allow(first, "mended")
    town.gc("run", "resume", first)
    assert town.outcome(second) == "pass"


def test_teardown_runs_without_the_output_it_quotes_and_resume_sets_up_again(town):
    root = town.run(
        steps(
            step(
                "up",
                "mkdir $notes/env",
                metadata={"gc.scope_ref": "scope", "gc.scope_role": "setup"},
            ),
            step("ready", "", "up", metadata=member("scope")),
            step(
                "work",
                "[ -e $notes/mended -a -d $notes/env ] && " + output('{"vm":7}'),
                "ready",
                metadata=member("scope"),
                retry={"max_attempts": 2},
            ),
            body("scope", "work"),
            step(
                "down",
                "rmdir $notes/env",
                "scope",
                title="Down {{steps.work.output.vm}}",
                metadata=member("scope", "teardown"),
            ),
        )
    )
    assert town.launches(root) == ["up", "ready", "work", "down"]
    town.allow(root, "mended")
    town.gc("run", "resume", root)
    assert (town.outcome(root), town.launches(root)[4:]) == ("pass", ["up", "work", "down"])
    assert town.bead(root, "down").title == "Down 7"


def test_a_rejected_gate_holds_its_step_even_where_failures_are_tolerated(town):
    formula = town.formula(steps(step("deploy", gate={"type": "human"})))
    town.configure(f'[formulas.{formula}]\non_fail = "continue"')
    root = town.sling(formula)
    town.gc("gate", "reject", town.bead(root, "gate-deploy").id)
    assert (town.outcome(root), town.launches(root)) == ("fail", [])


def test_an_aborted_check_is_a_verdict_and_a_dead_sessions_verdict_is_forgotten(town):
    script = town.script('[ "$GC_ITERATION" = 2 ] || exit 134')
    stale = "[ -e $notes/died ] || { touch $notes/died; bd update $GC_BEAD_ID --set-metadata gc.outcome=fail; kill -9 $$; }"
    root = town.run(steps(step("checked", check=check(script)), step("stale", stale)))
    assert (town.outcome(root), town.launches(root).count("checked")) == ("pass", 2)


def test_a_step_can_be_handed_on_or_marked_blocked_by_its_agent(town):
    other = town.agent()
    hand_on = (
        f"[ $GC_TEMPLATE = {other} ] || bd update $GC_BEAD_ID --set-metadata gc.routed_to={other}"
    )
    root = town.sling(
        town.formula(
            steps(
                step("a", hand_on),
                step("b", "[ -e $notes/free ] || bd update $GC_BEAD_ID --status blocked", "a"),
            )
        )
    )
    until(lambda: town.steps(root)["b"].parked == "held")
    assert f"run {root} is on hold" in town.gc("status").stdout
    town.allow(root, "free")
    town.gc("run", "resume", root)
    assert (town.outcome(root), town.launches(root)) == ("pass", ["a", "a", "b", "b"])
