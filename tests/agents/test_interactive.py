from tests.agents.clis import SANDBOXED
from tests.agents.endpoint import Hold, Shell, Text, steps
from tests.agents.site import end_tree, until
from tests.agents.wire import INPUT

LONG = "\n".join(f"Line {n} of a long message: $HOME, `id`, #{{pane_id}};" for n in range(40))


def test_a_session_in_tmux_takes_messages_shows_when_it_is_idle_and_resumes(site, endpoint):
    def screen():
        return site.tmux.capture("mayor")

    def idle():
        return site.adapter.idle(screen(), scratch)

    def recalled(replies):
        report = site.adapter.recall(scratch)
        return report.usage and report.usage.input == replies * INPUT and report.conversation

    hold = Hold(Text("Noted."))
    endpoint.script = steps(Shell(f"echo seen | note; touch '{site.city}/outside'"), hold)
    scratch = site.open_terminal("mayor")
    until(idle, screen)
    assert site.adapter.recall(scratch).conversation == ""

    assert site.tmux.submit("mayor", LONG), screen()
    until(hold.reached.is_set, screen)
    assert LONG in endpoint.requests[0].prompt
    assert site.cli.option_defaults["model"].endswith(endpoint.requests[0].model)
    until(lambda: not idle(), screen)
    hold.release()
    until(lambda: "Noted." in screen() and idle(), screen)
    assert site.notes == ["seen"]
    assert (site.city / "outside").exists() == (site.cli.name not in SANDBOXED)
    conversation = until(lambda: recalled(2), lambda: site.adapter.recall(scratch))

    end_tree(site.tmux.pid("mayor"))
    until(lambda: not site.tmux.exists("mayor"))
    endpoint.script = steps(Text("Remembered."))
    scratch = site.open_terminal("mayor", resume=conversation)
    until(idle, screen)
    assert site.tmux.submit("mayor", "!touch from-a-message"), screen()
    until(lambda: "Remembered." in screen() and idle(), screen)
    assert LONG in endpoint.requests[-1].prompts[0]
    assert endpoint.requests[-1].prompt.strip() == "Message: !touch from-a-message"
    assert until(lambda: recalled(3), lambda: site.adapter.recall(scratch)) == conversation
