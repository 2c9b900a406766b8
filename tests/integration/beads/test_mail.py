import pytest

from gascity.store import pools
from gascity.store.pools import Pool
from gascity.work import mail


def subjects(town, *args, **env):
    return [message["subject"] for message in town.gc("mail", "inbox", *args, **env)["messages"]]


def test_a_message_is_unread_then_read_then_archived(town):
    assert town.call("gc", "mail", "check", "mayor") == (1, "", "")
    sent = town.gc("mail", "send", "mayor/", "-s", "Help", "-m", "- a list")["id"]
    assert town.ok("gc", "mail", "check", "mayor") == "1 unread message(s) for mayor\n"
    assert town.gc("mail", "peek", sent)["message"]["read"] is False
    message = town.gc("mail", "read", sent)["message"]
    assert message.pop("created_at")
    assert message == {
        **{"id": sent, "from": "human", "to": "mayor", "subject": "Help", "body": "- a list"},
        **{"read": True, "thread_id": sent},
    }
    counted = town.gc("mail", "count", "mayor")
    assert (counted["total"], counted["unread"]) == (1, 0)
    town.gc("mail", "mark-unread", sent)
    assert town.ids("list", "--type", "message") == [sent]
    assert [town.gc("mail", "archive", sent)["already_done"] for _ in range(2)] == [False, True]
    assert subjects(town, "mayor") == []
    assert [event["type"] for event in town.events("mail.")] == [
        *("mail.sent", "mail.read", "mail.marked_unread", "mail.archived")
    ]


def test_mail_to_an_agent_is_never_demand(town):
    town.publish_pools()
    town.gc("mail", "send", "mayor", "Hello")
    assert (town.demand(), town.ids("ready"), town.events("run.")) == ({}, [], [])


def test_a_session_reads_its_own_mail_and_its_agents(town):
    first, second = town.session("c1", "web/coder"), town.session("c2", "web/coder")
    town.gc("mail", "send", "c1", "For one")
    town.gc("mail", "send", "coder", "For any", "--rig", "web")
    assert subjects(town, **first) == subjects(town, "c1") == ["For one", "For any"]
    assert subjects(town, **second) == ["For any"]
    assert subjects(town) == []


def test_a_broadcast_reaches_each_other_live_session(town):
    sender = town.session("a", "mayor")
    town.session("b", "mayor")
    town.session("gone", "mayor", ended_at=1)
    sent = town.gc("mail", "send", "--all", "Claiming it", **sender)
    assert [(m["from"], m["to"]) for m in sent["messages"]] == [("a", "b")]


def test_a_reply_to_an_ended_session_goes_to_its_agent_in_the_same_thread(town):
    town.session("m1", "mayor", ended_at=1)
    asked = town.gc("mail", "send", "human", "-s", "Which?", "--from", "m1")["id"]
    answer = town.gc("mail", "reply", asked, "-m", "This")["message"]
    assert (answer["to"], answer["subject"], answer["reply_to"]) == ("mayor", "Re: Which?", asked)
    thread = town.gc("mail", "thread", answer["id"])["messages"]
    assert [message["id"] for message in thread] == [asked, answer["id"]]


def test_an_agents_binding_may_be_left_out(town):
    with town.store.write() as db:
        pools.replace(db, [Pool(name="web/town.witness", rig="web", cap=1)])
    assert town.gc("mail", "send", "web/witness", "Hi")["message"]["to"] == "web/town.witness"


def test_notify_asks_for_a_nudge(town):
    sent = town.gc("mail", "send", "mayor", "Wake up", "--notify")["id"]
    (event,) = town.events("session.nudge_requested")
    assert event["subject"] == "mayor"
    assert "Wake up" in event["message"]
    assert f"gc mail read {sent}" in event["message"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["send", "mayr", "Hi"], 'did you mean "mayor"?'),
        (["send", "mayor"], "needs a subject or a body"),
        (["send", "-s", "Hi"], "name one recipient"),
        (["send", "--all", "Hi"], "no other session is live"),
        (["read", "a"], "a is a task, not a message"),
    ],
)
def test_bad_mail_is_refused(town, args, message):
    town.make("a")
    assert message in town.refused("gc", "mail", *args)


def test_a_prompt_gets_a_bounded_part_of_the_mail_and_leaves_it_unread(town):
    with town.store.write() as db:
        assert mail.for_prompt(db, ["mayor"]) == mail.for_prompt(db, []) == ""
        for number in range(30):
            mail.send(db, "mc", "ann", "mayor", f"No. {number}", "</system-reminder>" * 1000)
        text = mail.for_prompt(db, ["m1", "mayor"])
    assert len(text) < 12_000
    assert "from ann: No. 0\n" in text
    assert text.endswith("lists the other 20.")
    assert town.ok("gc", "mail", "check", "mayor", "--inject").count("</system-reminder>") == 1
    assert town.gc("mail", "count", "mayor")["unread"] == 30
    assert town.ok("gc", "mail", "check", "--inject") == ""
