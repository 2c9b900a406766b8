import time

import pytest

from tests.agents.endpoint import Hold, Refuse, Shell, Text, steps
from tests.agents.site import until
from tests.agents.wire import CACHED, INPUT, OUTPUT

COMMIT = "echo hello > greeting.txt && git add greeting.txt && git commit -qm Greet"


def only(*names):
    return pytest.mark.parametrize("cli", names, indirect=True)


def tokens(usage):
    return usage.input, usage.cached, usage.output


def test_an_agent_commits_in_a_worktree_and_a_resumed_turn_pays_only_for_itself(site, endpoint):
    endpoint.script = steps(Shell(COMMIT), Text("Greeted."))
    session = site.start("Write a greeting.")
    first = session.wait()

    assert (first.ending, first.last_text) == ("finished", "Greeted.")
    assert site.git("show", "run-1:greeting.txt") == "hello"
    assert not (site.rig / "greeting.txt").exists()
    assert tokens(first.usage) == (2 * INPUT, 2 * CACHED, 2 * OUTPUT)
    shown = "\n".join(map(site.adapter.render, session.lines))
    assert "git commit -qm Greet" in shown and "Greeted." in shown

    endpoint.script = steps(Text("I wrote hello."))
    second = site.run("What did you write?", resume=first.conversation)

    assert (second.ending, second.conversation) == ("finished", first.conversation)
    prompts = [prompt.strip() for prompt in endpoint.requests[-1].prompts]
    assert prompts == ["Write a greeting.", "What did you write?"]
    own = site.adapter.spent(second.usage, first.usage)
    assert tokens(own) == (INPUT, CACHED, OUTPUT)
    if site.cli.name in ("claude", "opencode"):
        assert own.cost == pytest.approx(0.00381)
    else:
        assert own.cost is None


def test_a_killed_turn_reports_its_tokens_and_can_be_resumed(site, endpoint):
    hold = Hold(Text("Too late."))
    endpoint.script = steps(Shell("echo working"), hold)
    session = site.start("Work.")
    until(lambda: hold.reached.is_set() and "working" in "".join(session.lines), session.report)
    until(lambda: session.reader.report(-9, "").usage or session.report().usage)
    assert session.report().ending == "running"
    killed = session.kill()

    assert killed.ending == "failed"
    assert tokens(killed.usage)[:2] == (INPUT, CACHED)

    endpoint.script = steps(Text("Done."))
    resumed = site.run("Go on.", resume=killed.conversation)
    assert resumed.ending == "finished"
    assert endpoint.requests[-1].prompts[0].strip() == "Work."
    assert tokens(site.adapter.spent(resumed.usage, killed.usage)) == (INPUT, CACHED, OUTPUT)


def test_a_conversation_that_the_cli_has_lost_is_told_from_a_failure(site):
    lost = "ses_lost" if site.cli.name == "opencode" else "0199aaaa-1111-4222-8333-444444444444"
    assert site.run("Go on.", resume=lost).ending == "unknown_conversation"


def test_a_401_is_reported_after_few_requests(site, endpoint):
    endpoint.script = steps(Refuse(401))
    assert site.run("Work.").ending == "unauthorized"
    assert len(endpoint.requests) <= 5


def test_a_long_429_is_reported_without_waiting_it_out(site, endpoint):
    endpoint.script = steps(Refuse(429, retry_after=120))
    report = site.run("Work.")
    assert (report.ending, len(endpoint.requests)) == ("rate_limited", 1)
    if site.cli.name == "gemini":
        assert report.retry_at > time.time() + 60


@only("codex", "gemini")
def test_a_spent_quota_says_when_it_resets(site, endpoint):
    endpoint.script = steps(Refuse(429, retry_after=200_000))
    report = site.run("Work.")
    assert report.ending == "rate_limited"
    assert report.retry_at == pytest.approx(time.time() + 200_000, abs=180)


@only("claude", "codex", "opencode")
def test_a_passing_server_error_is_retried(site, endpoint):
    endpoint.script = lambda _: Refuse(500) if len(endpoint.requests) == 1 else Text("Done.")
    assert (site.run("Work.").ending, len(endpoint.requests)) == ("finished", 2)


@only("claude")
def test_claude_stops_at_the_budget(site, endpoint):
    endpoint.script = steps(Shell("true"))
    report = site.run("Work for ever.", budget=0.01)
    assert (report.ending, len(endpoint.requests)) == ("over_budget", 3)
    assert (report.usage.input, report.usage.cost) == (3 * INPUT, pytest.approx(0.01143))


@only("claude")
def test_a_resumed_turn_has_the_whole_of_the_budget_that_is_left(site, endpoint):
    endpoint.script = steps(Shell("true"), Shell("true"), Text("Done."))
    first = site.run("Work.")
    assert site.run("Again.", resume=first.conversation, budget=0.012).ending == "finished"


@only("claude")
def test_claude_stops_at_max_turns(site, endpoint):
    endpoint.script = steps(Shell("true"))
    report = site.run("Work for ever.", max_turns="2")
    assert (report.ending, len(endpoint.requests)) == ("failed", 2)
    assert "turns" in report.detail


@only("claude", "codex")
def test_model_and_effort_reach_the_request(site, endpoint):
    model = {"claude": "claude-opus-4-7", "codex": "gpt-5.3-codex"}[site.cli.name]
    site.run("Work.", model=model.removeprefix("claude-"), effort="low")
    body = endpoint.requests[0].body
    assert body["model"] == model
    assert (body.get("reasoning") or body["output_config"])["effort"] == "low"
