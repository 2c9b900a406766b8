import pytest

from tests.harness import until
from tests.models import CLOSE, Model, step

GROUP = 'metadata = { "gc.continuation_group" = "main" }'


def parked(city, root, label):
    return until(lambda: city.steps(root)[label].parked and city.steps(root)[label])


def needs_user(city):
    return [concern["message"] for concern in city.json("status")["attention"]]


def test_a_continuation_group_is_one_conversation_and_each_step_pays_its_own_turn(town):
    model = Model(town, prompt="You are {{.TemplateName}}.")
    root = town.run(
        step("a", CLOSE, more=GROUP) + step("b", CLOSE, more=f'needs = ["a"]\n{GROUP}'),
        agent=model.name,
    )
    model.settled()
    first, second = model.turns()
    assert first["prompt"].startswith(f"You are {model.name}.")
    assert second["prompt"].startswith("# Your step: b")
    assert second["flags"]["--resume"] == first["conversation"]
    assert not [name for name, value in first["env"].items() if root in value or "BEAD_ID" in name]
    shown = town.json("run", "show", root)
    assert [(s["usage"]["input_tokens"], s["usage"]["cost_usd"]) for s in shown["steps"]] == [
        (1000, 0.25),
        (1000, 0.25),
    ]
    by_agent = {row["agent"]: row for row in town.json("costs", "--by", "agent")["costs"]}
    assert (by_agent[model.name]["cost_usd"], by_agent[model.name]["output_tokens"]) == (0.5, 100)
    assert "Done." in town.gc("session", "logs", model.name).stdout


@pytest.mark.parametrize("shared", [True, False])
def test_only_a_shared_drain_is_one_conversation(town, shared):
    model = Model(town)
    members = [town.json("bd", "create", "member")["id"] for _ in range(3)]
    convoy = town.json("convoy", "create", "batch", *members)["convoy_id"]
    item = town.formula(step("work", CLOSE, more=GROUP))
    context = ', context = "shared", item = { single_lane = true }' if shared else ""
    each = town.formula(step("each", "", more=f'drain = {{ formula = "{item}"{context} }}'))
    assert (
        town.outcome(town.json("sling", model.name, convoy, "--on", each)["workflow_id"]) == "pass"
    )
    model.settled()
    first, *later = model.turns()
    resumed = [turn["flags"].get("--resume") for turn in later]
    assert resumed == [first["conversation"] if shared else None] * 2
    by_agent = {row["agent"]: row for row in town.json("costs", "--by", "agent")["costs"]}
    assert by_agent[model.name]["cost_usd"] == 0.75


def test_a_spent_budget_stops_launches_until_it_is_raised(town):
    model = Model(town)
    formula = town.formula(step("a", CLOSE) + step("b", CLOSE, more='needs = ["a"]'))
    root = town.sling(formula, "--budget", "0.2", agent=model.name)
    assert "spent its budget of $0.2" in parked(town, root, "b").reason
    assert len(model.turns()) == 1

    town.gc("run", "resume", root, "--budget", "1")
    assert town.outcome(root) == "pass"
    assert [turn["flags"]["--max-budget-usd"] for turn in model.turns()] == ["0.2000", "0.7500"]


def test_the_daily_budget_holds_across_a_restart_until_it_is_raised(city):
    model = Model(city)
    city.configure("[budget]\ndaily = 0.2\n")
    city.gc("start")
    formula = city.formula(step("a", CLOSE) + step("b", CLOSE, more='needs = ["a"]'))
    root = city.sling(formula, agent=model.name)
    assert "daily budget of $0.2 is spent" in parked(city, root, "b").reason
    city.gc("restart")
    assert "Today: $0.2500 of a budget of $0.2" in city.gc("costs").stdout
    assert len(model.turns()) == 1

    city.write("city.toml", (city.root / "city.toml").read_text().replace("= 0.2", "= 5"))
    assert city.outcome(root) == "pass"


def test_a_rate_limit_pauses_its_provider_until_the_reset_and_uses_no_attempt(town):
    model = Model(town)
    model.refuse("429 1")
    root = town.run(step("a", CLOSE, more="retry = { max_attempts = 1 }"), agent=model.name)
    assert town.outcome(root) == "pass"
    refused, accepted = model.settled()
    assert accepted.started_at > refused.started_at + 1
    assert [s.crashes for s in town.steps(root).values() if s.crashes] == []
    paused = [e for e in town.events("provider.paused") if e.subject == model.provider]
    assert len(paused) == 1 and "rate limited" in paused[0].message


def test_an_expired_login_needs_the_user_and_the_work_goes_on_after_a_resume(town):
    model = Model(town)
    model.refuse("401")
    bead = model.sling(CLOSE)
    parked(town, bead, bead)
    assert any(f"gc provider resume {model.provider}" in said for said in needs_user(town))
    listed = {p["name"]: p["state"] for p in town.json("provider", "list")["providers"]}
    assert (listed[model.provider], listed["script"]) == ("paused", "ready")

    assert town.gc("provider", "resume", model.provider).stdout == f"Resumed {model.provider}\n"
    assert town.outcome(bead) == "pass"
    assert 'did you mean "claude"' in town.gc("provider", "resume", "claud", code=1).stderr


def test_a_model_that_leaves_its_bead_open_is_reminded_once_and_then_fails(town):
    model = Model(town)
    bead = model.sling("Do nothing.")
    assert town.outcome(bead) == "fail"
    first, second = model.turns()
    assert second["prompt"].startswith(f"Your turn ended while bead {bead} was still open")
    assert second["conversation"] == first["conversation"]
    assert town.bead(bead).metadata["gc.failure_class"] == "transient"
    assert town.bead(bead).metadata["gc.failure_reason"] == "exited_without_closing"


def test_a_drain_ack_with_the_step_open_holds_the_run_and_uses_no_attempt(town):
    model = Model(town)
    bead = model.sling("$ [ -e $NOTES/go ] && bd close $bead || gc runtime drain-ack")
    held = parked(town, bead, bead)
    assert (held.parked, held.crashes, held.reminded) == ("held", 0, False)
    assert any(f"run {bead} is on hold" in said for said in needs_user(town))

    model.allow("go")
    town.gc("run", "resume", bead)
    assert town.outcome(bead) == "pass"


def test_a_drain_ack_after_routing_the_step_elsewhere_holds_nothing(town):
    model = Model(town)
    handover = "bd update $bead --set-metadata gc.routed_to=worker; gc runtime drain-ack"
    bead = model.sling(f'$ [ -z "$GC_BEAD_ID" ] || exit 0; {handover}')
    assert town.outcome(bead) == "pass"
    assert (len(model.turns()), town.launches(bead)) == (1, [bead])


def test_a_silent_session_is_ended_and_another_resumes_its_conversation(town):
    model = Model(town, 'hang_timeout = "2s"')
    bead = model.sling("$ mkdir $NOTES/tried && await never", CLOSE)
    assert town.outcome(bead) == "pass"
    assert model.settled()[0].ending == "hung"
    first, *_, last = model.turns()
    assert last["prompt"].startswith("Work on this step was interrupted")
    assert last["conversation"] == first["conversation"]


def test_a_requested_restart_goes_on_with_the_step_in_a_fresh_conversation(town):
    model = Model(town)
    bead = model.sling("$ mkdir $NOTES/tried && gc runtime request-restart", CLOSE)
    assert town.outcome(bead) == "pass"
    first, second = model.turns()
    assert second["conversation"] != first["conversation"]
    assert model.sessions()[0].ending == "restart requested"


def test_a_step_waits_with_its_session_and_the_next_is_given_the_note(town):
    model = Model(town)
    other = town.json("bd", "create", "Something else")["id"]
    wait = f"gc session wait --on-beads {other} --note 'Merge it.' --sleep"
    bead = model.sling(f"$ mkdir $NOTES/tried && {wait} || bd close $bead")
    assert parked(town, bead, bead).reason == f"it waits for {other} to close"
    (listed,) = town.json("wait", "list", "--session", model.sessions()[0].id)["waits"]
    assert (listed["state"], listed["dep_ids"]) == ("pending", [other])

    town.bd("close", other)
    assert town.outcome(bead) == "pass"
    assert f"The wait for {other} to close is over. Merge it." in model.turns()[1]["prompt"]
