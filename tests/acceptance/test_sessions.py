import os
import pty
import subprocess

import psutil
import pytest

from gascity.store import spending
from tests.harness import until
from tests.models import CLOSE, Crew, Model, needs_tmux, step

PRICES = "prices = { input = 100, cached = 10, output = 1000 }"


def usage(city, run):
    def booked():
        with city.store.read() as db:
            return spending.of_run(db, run)

    return until(booked).as_json()


def tmux_servers(city):
    found = psutil.process_iter(["name", "cwd", "status"])
    socket_directory = str(city.layout.runtime / "tmux")
    return [
        p.pid
        for p in found
        if p.info["name"].startswith("tmux: server") and p.info["cwd"] == socket_directory
    ]


@needs_tmux
def test_work_for_a_named_session_waits_on_its_hook_until_it_is_idle(town):
    model = Model(town, named="on_demand", provider=PRICES, prompt="You are {{.AgentName}}.")
    first = model.sling(CLOSE, "$ await go")
    assert town.outcome(first) == "pass"
    second = model.sling(CLOSE)
    town.gc("session", "nudge", model.name, "Also", "this.", "--delivery", "queue")
    assert (town.bead(second).status, len(model.turns())) == ("open", 1)
    assert "Working" in town.gc("session", "peek", model.name).stdout

    model.allow("go")
    assert town.outcome(second) == "pass"
    one, two = model.turns()
    assert one["prompt"].startswith(f"You are {model.name}.")
    assert two["prompt"].startswith("# Your step") and two["prompt"].endswith("Also this.")
    assert not [name for name, value in one["env"].items() if first in value]
    for bead in (first, second):
        assert usage(town, bead)["cost_usd"] == pytest.approx(0.152)
    assert len(model.events("session.nudge_delivered")) == 1
    (listed,) = town.json("session", "list", "--template", model.name)["sessions"]
    assert (listed["alias"], listed["state"]) == (model.name, "active")
    assert town.bead(listed["id"]).type == "session"
    model.retire()


@needs_tmux
def test_sling_with_nudge_types_the_work_to_a_busy_session_at_once(town):
    model = Model(town, named="on_demand")
    town.gc("session", "nudge", model.name, "$ await go")
    bead = model.sling(CLOSE, options=["--nudge"])
    until(lambda: len(model.events("session.nudge_delivered")) == 2)
    assert (town.bead(bead).status, len(model.turns())) == ("in_progress", 1)
    model.allow("go")
    assert town.outcome(bead) == "pass"
    model.retire()


@needs_tmux
def test_a_named_session_is_adopted_on_restart_ended_by_stop_and_resumed_at_start(city):
    spawns = city.root / "tmux-calls"
    real = subprocess.check_output(["sh", "-c", "command -v tmux"], text=True).strip()
    counting = city.root.parent / "tools" / "tmux"
    counting.write_text(f'#!/bin/sh\necho call >> "{spawns}"\nexec {real} "$@"\n')
    counting.chmod(0o755)
    model = Model(city, named="always")
    city.gc("start")
    (first,) = until(model.live)
    until(lambda: "Welcome" in city.gc("session", "peek", model.name).stdout)
    calls = spawns.read_text()
    assert city.outcome(city.run(step("elsewhere"))) == "pass"
    assert (model.turns(), spawns.read_text()) == ([], calls)

    bead = model.sling("$ await go", CLOSE)
    model.turns(1)
    city.gc("restart")
    assert [session.id for session in model.live()] == [first.id]
    assert len(tmux_servers(city)) == 1

    city.gc("stop")
    until(lambda: not tmux_servers(city))
    assert [s["state"] for s in city.json("session", "list")["sessions"]] == ["asleep"]
    model.allow("go")
    city.gc("start")
    assert city.outcome(bead) == "pass"
    before, after = model.turns()
    assert after["flags"]["--resume"] == before["conversation"]
    assert after["prompt"].startswith("Work on this step was interrupted")
    spent = usage(city, bead)
    assert (spent["input_tokens"], spent["cost_usd"]) == (1000, None)


@needs_tmux
def test_a_named_session_that_falls_idle_with_its_step_open_is_reminded_once(town):
    model = Model(town, named="on_demand", settings='idle_timeout = "2s"')
    bead = model.sling("Do nothing.")
    assert town.outcome(bead) == "fail"
    assert f"while bead {bead} was still open" in model.turns()[1]["prompt"]
    assert town.bead(bead).metadata["gc.failure_reason"] == "exited_without_closing"
    assert (len(model.turns()), [s.ending for s in model.settled()]) == (2, ["idle"])


@needs_tmux
def test_a_named_session_whose_login_has_expired_pauses_its_provider_and_fails_nothing(town):
    model = Model(town, named="on_demand")
    model.refuse("401")
    bead = model.sling(CLOSE)
    assert "refused its login" in until(lambda: town.steps(bead)[bead].reason)
    town.gc("provider", "resume", model.provider)
    assert town.outcome(bead) == "pass"
    assert not town.steps(bead)[bead].reminded
    model.retire()


@needs_tmux
def test_a_standing_session_gives_way_to_a_step_that_asks_for_other_options(town):
    model = Model(town, "min_active_sessions = 1\nmax_active_sessions = 1")
    until(model.live)
    steps = step("a", CLOSE) + step(
        "b", CLOSE, more='needs = ["a"]\nmetadata = { opt_model = "other" }'
    )
    assert town.outcome(town.run(steps, agent=model.name)) == "pass"
    assert [turn["flags"].get("--model") for turn in model.turns()] == [None, "other"]
    first, second, third = until(lambda: len(found := model.sessions()) == 3 and found)
    assert (first.mode, first.ending) == ("interactive", "drained")
    assert (second.mode, third.mode) == ("headless", "interactive")
    model.retire()


@needs_tmux
def test_mail_with_notify_wakes_a_named_session_and_the_nudge_is_confirmed(town):
    model = Model(town, named="on_demand")
    town.gc("mail", "send", model.name, "-s", "Lunch", "-m", "At noon", "--notify")
    (confirmed,) = until(lambda: model.events("session.nudge_delivered"))
    assert confirmed.session_id == model.live()[0].id
    assert "You have mail from human: Lunch." in model.turns(1)[0]["prompt"]
    model.retire()


@needs_tmux
def test_a_person_opens_a_chat_of_their_own_and_attaches_to_it(town):
    model = Model(town, prompt="You review.")
    alias = f"{model.name}-sky"
    made = town.json("session", "new", model.name, "--alias", alias)
    assert (made["alias"], made["template"]) == (alias, model.name)
    assert model.turns(1)[0]["prompt"].startswith("You review.")

    ours, theirs = pty.openpty()
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = town.env | {"TERM": "xterm"}
    client = subprocess.Popen(
        ["gc", "session", "attach", alias], cwd=town.root, env=env, **terminal
    )
    os.close(theirs)
    shown = b""
    while b"Done." not in shown:
        shown += os.read(ours, 4096)
    town.gc("session", "kill", alias)
    client.wait()
    os.close(ours)
    assert "Done." in town.gc("session", "logs", alias).stdout
    # A second call could have come through after the kill, and brought the chat back.
    assert len(model.events("session.nudge_requested")) == 1
    assert "is taken" in town.gc("session", "new", model.name, "--alias", alias, code=1).stderr


def test_a_nudge_that_cannot_be_typed_is_reported_as_undelivered(town):
    crew = Crew(town)
    said = town.gc("session", "nudge", crew.name, "Hello", code=1).stderr
    assert f"undelivered: {crew.name} has no terminal" in said
    assert len(crew.events("session.nudge_undelivered")) == 1
    assert "did you mean" in town.gc("session", "nudge", "wroker", "Hello", code=1).stderr
    assert "has no terminal" in town.gc("session", "attach", crew.name, code=1).stderr


def test_prime_gives_a_session_its_prompt_and_its_step(town):
    crew = Crew(town, prompt="I am {{.AgentName}}.")
    assert town.gc("prime", crew.name).stdout == f"I am {crew.name}.\n"
    bead = crew.sling("$ gc prime > $NOTES/primed; bd prime > $NOTES/guide")
    assert town.outcome(bead) == "pass"
    assert crew.lines("primed")[0] == f"I am {crew.sessions()[0].name}."
    assert f"Bead: {bead}" in crew.lines("primed")
    assert crew.lines("guide")[0] == "# Working with beads"
