from tests.formulas import step, steps
from tests.harness import until


def test_each_thing_that_needs_the_user_leads_the_status_and_is_announced_once(city):
    city.gc("start")
    failed = city.run(steps(step("a", "exit 1")))
    gate = city.bead(
        city.sling(city.formula(steps(step("a", gate={"type": "human"})))), "gate-a"
    ).id
    order = city.write("orders/bad.toml", "[order\n")

    def announced():
        return sorted(event.subject for event in city.events("city.attention"))

    until(lambda: len(announced()) == 3)
    city.gc("restart")
    city.configure("[workspace")
    until(lambda: "" in announced())
    assert announced() == sorted(["", failed, gate, str(order)])
    said = city.gc("status").stdout
    assert (
        said.index("Needs you") < said.index(f"gc gate approve {gate}") < said.index("Orchestrator")
    )
    assert "Last 24 h:    1 failed" in said


def test_unread_mail_to_the_user_needs_the_user(city):
    message = city.json("mail", "send", "human", "-s", "Which database?", "-m", "Pick one")["id"]
    assert [(c["kind"], c["subject"]) for c in city.json("status")["attention"]] == [
        ("mail", message)
    ]
    city.gc("mail", "read", message)
    assert city.json("status")["attention"] == []
