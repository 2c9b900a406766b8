import getpass
import json

import pytest

from tests.formulas import step, steps
from tests.harness import unique, until


def gated(town, gate, before=""):
    root = town.sling(
        town.formula(steps(step("build", before), step("ship", "", "build", gate=gate)))
    )
    return root, town.bead(root, "gate-ship").id


def waiting(town, root):
    return until(lambda: town.steps(root)["gate-ship"].reason)


def test_a_human_gate_waits_with_no_session_and_records_who_approved_it_and_why(town):
    root, gate = gated(town, {"type": "human"}, before="await go")
    assert gate not in town.gc("gate", "list").stdout
    town.allow(root, "go")
    waiting(town, root)
    assert gate in town.gc("gate", "list").stdout
    assert gate in [concern["subject"] for concern in town.json("status")["attention"]]
    until(lambda: all(session.ended_at for session in town.sessions(root)))
    town.gc("gate", "approve", gate, "--reason", "looks right")
    assert town.outcome(root) == "pass"
    assert town.bead(gate).close_reason == f"approved by {getpass.getuser()}: looks right"


def test_a_rejected_gate_skips_its_step_and_an_agent_cannot_approve_one(town):
    root, gate = gated(
        town,
        {"type": "human"},
        before="await gate; gc gate approve $(cat $notes/gate) 2> $notes/said; true",
    )
    town.write(f"notes/{root}/gate", gate)
    waiting(town, root)
    assert "a person must approve" in (town.notes(root) / "said").read_text()
    town.gc("gate", "reject", gate, "--reason", "not today")
    assert town.outcome(root) == "fail"
    assert town.outcomes(root) == {"build": "pass", "gate-ship": "fail", "ship": "skipped"}


def test_a_timer_starts_when_its_step_is_otherwise_ready(town):
    root, _ = gated(town, {"type": "timer", "timeout": "1s"})
    assert town.outcome(root) == "pass"
    assert town.steps(root)["ship"].released_at >= town.steps(root)["build"].ended_at + 1


def test_a_gate_fails_at_its_timeout(town):
    root, _ = gated(town, {"type": "human", "timeout": "100ms"})
    assert town.outcome(root) == "fail"
    assert town.steps(root)["gate-ship"].reason == "timed out after 100ms, waiting for approval"


def test_a_mail_gate_opens_on_a_message_with_its_id_in_the_subject(town):
    word = unique("ready")
    root, _ = gated(town, {"type": "mail", "id": word})
    waiting(town, root)
    town.gc("mail", "send", "human", "-s", f"We are {word}", "-m", "go")
    assert town.outcome(root) == "pass"


@pytest.mark.parametrize(
    ("kind", "pending", "final", "outcome"),
    [
        ("gh:pr", {"state": "OPEN"}, {"state": "MERGED"}, "pass"),
        ("gh:pr", {"state": "OPEN"}, {"state": "CLOSED"}, "fail"),
        ("gh:run", {"status": "queued"}, {"status": "completed", "conclusion": "success"}, "pass"),
        ("gh:run", {"status": "queued"}, {"status": "completed", "conclusion": "failure"}, "fail"),
    ],
)
def test_a_github_gate_follows_what_gh_says(town, kind, pending, final, outcome):
    town.write(
        "../tools/gh",
        '#!/bin/sh\nfor word; do [ -e "gh/$word" ] && exec cat "gh/$word"; done\nexit 1\n',
        executable=True,
    )
    number = str(int(unique("")[1:], 16))
    town.write(f"gh/{number}", json.dumps(pending))
    root, _ = gated(town, {"type": kind, "id": number, "timeout": "1h"})
    assert number in waiting(town, root)
    town.write(f"gh/{number}", json.dumps(final))
    assert town.outcome(root) == outcome
