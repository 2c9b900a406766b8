"""The streams are from the real CLIs and a scripted endpoint, with unread fields cut."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from gascity.sessions.providers.adapter import Usage
from gascity.sessions.providers.table import ADAPTERS

every_cli = pytest.mark.parametrize("cli", ADAPTERS)


def stream(cli, case):
    return (Path(__file__).parent / "streams" / f"{cli}-{case}.jsonl").read_text().splitlines()


def fed(cli, lines):
    reader = ADAPTERS[cli].reader()
    for line in lines:
        reader.feed(line if isinstance(line, str) else json.dumps(line))
    return reader


@every_cli
def test_a_finished_turn_gives_its_conversation_text_and_usage(cli):
    lines = stream(cli, "finished")
    report = fed(cli, lines).report(0, "a warning")
    cost = pytest.approx(0.00762) if cli in ("claude", "opencode") else None
    assert (report.ending, report.last_text) == ("finished", "Done.")
    assert report.usage == Usage(2000, 400, 100, cost)
    assert len(report.conversation) >= 30 and f'"{report.conversation}"' in lines[0]
    assert fed(cli, lines).report(None, "").ending == "running"


@every_cli
def test_exit_code_zero_without_an_end_of_turn_is_a_failure(cli):
    report = fed(cli, stream(cli, "finished")[:-1]).report(0, "\x1b[31mout of memory\n")
    assert report.ending == "failed"
    assert report.detail == "exited with code 0 before the turn ended: out of memory"


@every_cli
def test_junk_and_events_of_the_wrong_shape_are_ignored(cli):
    junk = ["", "Loading...", "[1]", "null", '{"type": 3}', '{"type": "resu', "[" * 100_000]
    lines = stream(cli, "finished")
    assert fed(cli, junk + lines + junk).report(0, "") == fed(cli, lines).report(0, "")
    assert {ADAPTERS[cli].render(line) for line in junk} == {""}
    for wrong in (None, 7, "text", [1], float("nan")):
        events = [dict.fromkeys(e, wrong) | {"type": e["type"]} for e in map(json.loads, lines)]
        assert fed(cli, events).report(None, "").ending == "running"


@every_cli
def test_a_stream_renders_as_commands_output_and_text(cli):
    shown = "\n".join(filter(None, map(ADAPTERS[cli].render, stream(cli, "finished"))))
    command = "/bin/bash -c 'echo hi'" if cli == "codex" else "echo hi"
    assert shown == f"$ {command}\n  hi\nDone."


def test_rendered_text_is_short_and_cannot_drive_a_terminal():
    event = {"type": "text", "part": {"text": "\x1b[2Ja\x07\n" + "b" * 999}}
    assert ADAPTERS["opencode"].render(json.dumps(event)) == "a " + "b" * 297 + "…"


@pytest.mark.parametrize(
    ("cli", "case", "exit_code", "ending"),
    [
        ("claude", "401", None, "unauthorized"),
        ("codex", "401", None, "unauthorized"),
        ("gemini", "401", 145, "unauthorized"),
        ("opencode", "401", 1, "unauthorized"),
        ("claude", "429", 1, "rate_limited"),
        ("codex", "429", None, "rate_limited"),
        ("gemini", "429", 173, "rate_limited"),
    ],
)
def test_a_refusal_is_named_and_keeps_its_name_after_a_kill(cli, case, exit_code, ending):
    reader = fed(cli, stream(cli, case))
    assert reader.report(exit_code, "").ending == ending
    assert reader.report(exit_code or -15, "").ending == ending


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_single_401_is_given_the_chance_of_a_refreshed_token(cli):
    assert fed(cli, stream(cli, "401")[:-1]).report(None, "").ending == "running"


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_trouble_that_the_cli_got_past_is_forgotten(cli):
    lines = stream(cli, "401") + stream(cli, "finished")[1:]
    assert fed(cli, lines[:-1]).report(None, "").ending == "running"
    assert fed(cli, lines).report(0, "").ending == "finished"


@pytest.mark.parametrize(("wait", "retry_at"), [(3, None), (45, 1045)])
def test_claude_waits_out_only_a_short_429(wait, retry_at):
    retry = {"type": "system", "subtype": "api_retry", "attempt": 1, "error_status": 429}
    retry |= {"retry_delay_ms": wait * 1000, "written_at": "1970-01-01T00:16:40Z"}
    report = fed("claude", [retry]).report(None, "")
    assert (report.ending, report.retry_at) == ("rate_limited" if retry_at else "running", retry_at)


def test_a_claude_subscription_limit_says_when_it_resets():
    limit = {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 99}}
    assert fed("claude", [limit, *stream("claude", "429")]).report(1, "").retry_at == 99


def test_a_codex_usage_limit_resets_after_the_minute_that_it_names():
    message = "You've hit your usage limit. Try again at Jan 4th, 2027 11:28 PM."
    report = fed("codex", [{"type": "turn.failed", "error": {"message": message}}]).report(1, "")
    assert report.retry_at == datetime(2027, 1, 4, 23, 29).timestamp()


def test_a_429_on_stderr_counts_only_until_the_model_answers():
    logs = {
        "gemini": "Attempt 2 failed with status 429. Retrying with backoff...",
        "opencode": 'timestamp=2020-01-01T00:00:00Z level=ERROR message="stream error" '
        'session.id=ses_1 small=false error.error="AI_APICallError: Too Many Requests"',
    }
    for cli, log in logs.items():
        assert fed(cli, []).report(None, log).ending == "rate_limited"
        assert fed(cli, stream(cli, "finished")[:3]).report(None, log).ending == "running"


def test_a_killed_claude_has_tokens_counted_once_and_no_cost():
    start, call, *_ = stream("claude", "finished")
    assert fed("claude", [start, call, call]).report(-9, "").usage == Usage(1000, 200, 1, None)


def test_a_model_that_opencode_cannot_price_costs_an_unknown_amount():
    lines = [line.replace('"cost":0.00381', '"cost":0') for line in stream("opencode", "finished")]
    assert fed("opencode", lines).report(0, "").usage == Usage(2000, 400, 100, None)


@pytest.mark.parametrize(
    ("cli", "reported", "own"),
    [
        ("claude", Usage(30, 3, 9, 0.75), Usage(30, 3, 9, 0.25)),
        ("claude", Usage(30, 3, 9, 0.25), Usage(30, 3, 9, 0.25)),
        ("claude", Usage(30, 3, 9), Usage(30, 3, 9)),
        ("codex", Usage(30, 3, 9), Usage(20, 2, 4)),
        ("gemini", Usage(30, 3, 9), Usage(30, 3, 9)),
        ("opencode", Usage(30, 3, 9, 0.75), Usage(30, 3, 9, 0.75)),
    ],
)
def test_counters_that_run_on_over_a_resume_are_not_paid_twice(cli, reported, own):
    assert ADAPTERS[cli].spent(reported, Usage(10, 1, 5, 0.5)) == own


@every_cli
def test_a_session_that_has_not_begun_has_nothing_to_recall_and_is_not_idle(cli, tmp_path):
    report = ADAPTERS[cli].recall(tmp_path)
    assert (report.conversation, report.usage) == ("", None)
    assert not ADAPTERS[cli].idle("", tmp_path)
    assert not ADAPTERS[cli].idle("Trust this folder?\n› 1. Yes\n❯ 2. No\n", tmp_path)
