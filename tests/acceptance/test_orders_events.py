"""Orders that events and conditions fire, and the scripts that they run."""

import json
import os
import signal

import pytest

from gascity.orchestrator import control
from tests.harness import V2, unique, until
from tests.unit.orders.support import STEP, WAITING_STEP, Desk

NASTY = "$(touch pwned) `touch pwned`; ' \" {{event_type}} \x1b[31m"


@pytest.fixture
def desk(town):
    made = Desk(town)
    yield made
    made.clear()


def on(event_type):
    return f'trigger = "event"\non = "{event_type}"\n'


def test_a_hundred_events_reach_their_handler_once_and_in_order_across_a_stop_and_a_kill(city):
    desk = Desk(city)
    name = desk.add(on("tick") + 'exec = "cat >> seen"')
    slow = desk.add(
        on("slow") + 'exec = "echo $$ >> starts; until [ -e go ]; do sleep 0.05; done; echo out"'
    )
    daemon = desk.add(on("slow") + 'exec = "setsid sleep 600 & echo $! > daemon"')
    for number in range(50):
        desk.emit("tick", str(number))
    city.gc("start")
    desk.ended(name, 50)
    city.gc("stop")
    for number in range(50, 100):
        desk.emit("tick", str(number))
    desk.emit("slow")

    city.gc("start")
    until(lambda: desk.lines("starts") and len(desk.lines("seen")) > 60)
    os.kill(control.Seat(city.layout).holder()[0], signal.SIGKILL)
    until(lambda: not control.running(city.layout))
    city.gc("start")
    desk.ended(name, 100)
    assert [json.loads(line)["subject"] for line in desk.lines("seen")] == [*map(str, range(100))]
    assert desk.states(name) == ["completed"] * 100

    assert desk.alive("starts"), "the script outlives the orchestrator"
    city.write("go", "")
    assert [firing.state for firing in desk.ended(slow)] == ["completed"]
    assert len(desk.lines("starts")) == 1, "and is not started twice"
    assert city.json("order", "show", slow)["order"]["last"]["output"] == "out"

    endless = desk.add('trigger = "cooldown"\ninterval = "1h"\nexec = "echo $$ > pid; sleep 600"')
    assert desk.alive("pid") and desk.alive("daemon") and desk.states(daemon) == ["completed"]
    city.gc("stop")
    assert not desk.alive("pid") and not desk.alive("daemon")
    assert [f.reason for f in desk.firings(endless)] == ["the city was stopped"]


def test_an_event_stays_text_on_a_scripts_stdin_and_in_a_formulas_variables(desk):
    town, kind = desk.city, unique("said")
    formula = town.formula(
        STEP
        + f"""run = 'printf "%s|%s" "$GC_VAR_EVENT_MESSAGE" "$GC_VAR_TONE" > {kind}.formula'
        [vars.event_message]
        required = true
        [vars.tone]
        default = "soft"
        """
    )
    script = desk.add(on(kind) + f'exec = "cat > {kind}.script"')
    run = desk.add(on(kind) + f'formula = "{formula}"\npool = "worker"\nvars.tone = "loud"')
    town.gc("event", "emit", kind, "--message", NASTY, "--payload", '{"n": 1}')
    assert [desk.ended(name)[0].state for name in (script, run)] == ["completed"] * 2
    event = json.loads(desk.lines(f"{kind}.script")[0])
    assert (event["type"], event["message"], event["payload"]) == (kind, NASTY, {"n": 1})
    assert desk.lines(f"{kind}.formula") == [f"{NASTY}|loud"]
    assert not (town.root / "pwned").exists()


def test_events_queue_behind_an_open_run(desk):
    town, kind = desk.city, unique("job")
    name = desk.add(on(kind) + f'formula = "{town.formula(WAITING_STEP)}"\npool = "worker"')
    desk.emit(kind), desk.emit(kind)
    first = until(lambda: [f.run for f in desk.firings(name) if f.run])[0]
    until(lambda: town.launches(first))
    assert desk.states(name) == ["running"]
    town.allow(first, "go")
    town.allow(until(lambda: [f.run for f in desk.firings(name)[1:] if f.run])[0], "go")
    assert [firing.state for firing in desk.ended(name, 2)] == ["completed"] * 2


def test_an_order_on_bead_closed_is_not_fed_by_the_beads_that_its_own_work_closes(desk):
    town = desk.city
    chore = 'description = "$ bd close $(bd create chore --silent)"\n'
    name = desk.add(
        on("bead.closed") + f'formula = "{town.formula(STEP + chore)}"\npool = "worker"'
    )
    town.bd("close", mine := town.bd("create", "mine", "--silent").stdout.strip())
    root = desk.ended(name)[0].run
    until(lambda: all(session.ended_at for session in town.sessions(root)))
    closed = town.events("bead.closed")
    until(lambda: desk.standing(name).cursor >= closed[-1].seq)
    since = [event for event in closed if event.seq >= desk.firings(name)[0].event]
    assert since[0].subject == mine and len(since) >= 5, "a chore, a step, a session and a root"
    assert [(f.state, f.reason) for f in desk.firings(name)] == [
        ("completed", ""),
        ("skipped", "the event came from its own work"),
    ]


def test_events_wait_while_their_orders_formula_is_broken(desk):
    town, kind = desk.city, unique("job")
    formula = town.formula("[[broken")
    name = desk.add(on(kind) + f'formula = "{formula}"\npool = "worker"')
    desk.emit(kind, "one"), desk.emit(kind, "two")
    assert "invalid TOML" in until(lambda: (row := desk.standing(name)) and row.trouble)
    mended = STEP + f"run = 'echo $GC_VAR_EVENT_SUBJECT >> {kind}'\n[vars]\nevent_subject = ''"
    town.write(f"formulas/{formula}.toml", f'formula = "{formula}"\n{V2}{mended}')
    assert [firing.state for firing in desk.ended(name, 2)] == ["completed"] * 2
    assert (desk.lines(kind), desk.standing(name).trouble) == (["one", "two"], "")


def test_two_orders_that_feed_each_other_are_stopped_and_reported(desk):
    ping, pong = unique("ping"), unique("pong")
    desk.add(on(ping) + f'exec = "gc event emit {pong}"', ping)
    echo = desk.city.formula(STEP + f'run = "gc event emit {ping}"')
    desk.add(on(pong) + f'formula = "{echo}"\npool = "worker"', pong)
    desk.emit(ping)
    desk.ended(ping, 2), desk.ended(pong)
    assert (desk.states(ping), desk.states(pong)) == (["completed", "loop"], ["completed"])
    said = f"orders feed each other ({ping} → {pong} → {ping}), so the chain was stopped"
    assert said in desk.attention()
    assert [e.message for e in desk.city.events("order.failed") if e.subject == ping] == [said]


def test_bead_hooks_get_the_bead_and_are_not_fed_by_their_own_changes(desk):
    town, log = desk.city, unique("hooked")
    note = f'#!/bin/sh\necho "$1 $2 $(cat)" >> {log}\n'
    desk.place(".beads/hooks/on_create", note, executable=True)
    desk.place(".beads/hooks/on_close", note, executable=True)
    desk.place(".beads/hooks/on_update", note + 'bd update "$1" --notes "$$"\n', executable=True)
    bead = town.bd("create", NASTY, "--silent").stdout.strip()
    town.bd("update", bead, "--priority", "0")
    desk.ended("hook:on_update")
    own = town.events("bead.updated")[-1]
    until(lambda: desk.standing("hook:on_update").cursor >= own.seq)
    assert (own.actor, desk.states("hook:on_update")) == ("order:hook:on_update", ["completed"])
    town.bd("close", bead)
    desk.ended("hook:on_close")
    calls = [line.split(" ", 2) for line in desk.lines(log) if line.startswith(f"{bead} ")]
    assert sorted(verb for _, verb, _ in calls) == ["close", "create", "update"]
    assert {json.loads(text)["title"] for _, _, text in calls} == {NASTY}


def test_a_condition_fires_when_it_holds_and_a_timeout_ends_the_scripts_whole_tree(desk):
    flag = unique("flag")
    name = desk.add(f"""
        trigger = "condition"
        check = "echo >> {flag}.asked; rm {flag}"
        interval = "100ms"
        exec = "env > {flag}.env; setsid sleep 600 & echo $! > {flag}.pid; echo begun; wait"
        timeout = "1s"
        env.TONE = "$HOME"
        """)
    until(lambda: len(desk.lines(f"{flag}.asked")) >= 2)
    assert desk.firings(name) == []
    desk.city.write(flag, "")
    assert [(f.state, f.reason) for f in desk.ended(name)] == [("failed", "timed out after 1.0s")]
    assert not desk.alive(f"{flag}.pid")
    assert desk.city.gc("order", "show", name).stdout.endswith("\nbegun\n")
    root = desk.city.root
    assert {
        f"ORDER_DIR={root}/orders",
        f"PACK_DIR={root}",
        f"PWD={root}",
        f"GC_PACK_STATE_DIR={root}/.gc/runtime/packs/my-city",
        f"BEADS_ACTOR=order:{name}",
        "GC_STORE_SCOPE=city",
        "GC_BEADS_PREFIX=mc",
        "TONE=$HOME",
    } <= set(desk.lines(f"{flag}.env"))
