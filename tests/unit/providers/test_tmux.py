import json
import os
import pty
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from gascity.errors import GasCityError
from gascity.sessions.tmux import Tmux

TERMINAL = str(Path(__file__).with_name("terminal.py"))
ODD = "a b'c\"d #{pid} #(false) %Y $HOME `false` \\;"
NAME = "rig/pack.mayor:1"


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Desk:
    def __init__(self, root):
        self.directory = root / ODD / ("long" * 30)
        self.directory.mkdir(parents=True)
        self.tmux = Tmux(self.directory / "tmux.sock")
        self.log = self.directory / "log"
        self.names = []

    def start(self, manner="plain", name=NAME, env=None, arguments=()):
        argv = [sys.executable, TERMINAL, manner, *arguments]
        self.names.append(name)
        pid = self.tmux.start(name, argv, env or {}, self.directory, self.log)
        until(lambda: self.tmux.capture(name) == "ready\n>")
        return pid

    @property
    def taken(self):
        file = self.directory / "taken.jsonl"
        lines = file.read_text().splitlines() if file.exists() else []
        return [json.loads(line).removesuffix(" ") for line in lines]


@pytest.fixture
def desk(tmp_path):
    made = Desk(tmp_path)
    yield made
    for name in made.names:
        made.tmux.kill(name)


def test_a_program_gets_its_arguments_and_only_its_environment_unseen_by_ps(desk, monkeypatch):
    monkeypatch.setenv("OF_THE_CALLER", "1")
    pid = desk.start(env={"SECRET": f"hush {ODD}", "LANG": "C.UTF-8"}, arguments=[ODD, ";"])

    started = json.loads((desk.directory / "started.json").read_text())
    assert started["argv"] == [ODD, ";"]
    assert started["env"]["SECRET"] == f"hush {ODD}"
    assert set(started["env"]) == {"SECRET", "LANG", "TERM", "PWD"}
    assert desk.tmux.pid(NAME) == pid
    process = psutil.Process(pid)
    assert TERMINAL in process.cmdline()
    assert "hush" not in " ".join(process.cmdline() + process.parent().cmdline())
    assert list(desk.directory.glob("launch-*")) == []
    until(lambda: "ready" in desk.log.read_text())


def test_sessions_whose_names_are_alike_are_kept_apart(desk):
    pids = {desk.start(name=name) for name in ("a.b", "a_b", "a.b-2")}
    desk.tmux.kill("a.b")
    desk.tmux.kill("a.b")
    assert len(pids) == 3
    assert [desk.tmux.exists(name) for name in ("a.b", "a_b", "a.b-2")] == [False, True, True]
    assert desk.tmux.capture("a.b") == ""


def test_a_name_can_be_started_again_but_not_twice_at_once(desk):
    first = desk.start()
    with pytest.raises(GasCityError, match="duplicate session"):
        desk.start()
    assert list(desk.directory.glob("launch-*")) == []
    desk.tmux.kill(NAME)
    assert desk.start() != first


def test_without_a_server_there_is_no_session(tmp_path):
    tmux = Tmux(tmp_path / "absent" / "tmux.sock")
    assert (tmux.exists("a"), tmux.capture("a"), tmux.submit("a", "hi")) == (False, "", False)


def test_a_missing_command_is_an_error_and_not_a_session_that_vanishes(desk):
    with pytest.raises(GasCityError, match='no command "absent"'):
        desk.tmux.start(NAME, ["absent"], {"PATH": ""}, desk.directory, desk.log)


@pytest.mark.parametrize(
    ("sent", "taken"),
    [
        (f"héllo\r\n{ODD}\nC-c Enter\n}}", f"héllo\n{ODD}\nC-c Enter\n}}"),
        ("a\x1b[201~\rb\x03\x7f", "a␛[201~␍b␃␡"),
        ("!ls", "Message: !ls"),
        ("x" * 197, "x" * 197),
    ],
    ids=["shell and tmux syntax", "control characters", "a CLI's command", "a full line"],
)
def test_text_arrives_as_one_message_and_stays_text(desk, sent, taken):
    desk.start()
    assert desk.tmux.submit(NAME, sent)
    assert desk.taken == [taken]


def test_messages_sent_at_once_are_not_mixed(desk):
    desk.start()
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda text: desk.tmux.submit(NAME, text), ["one", "two"]))
    assert sorted(desk.taken) == ["one", "two"]


def test_enter_is_pressed_again_when_it_was_missed(desk):
    desk.start("slow")
    assert desk.tmux.submit(NAME, "hello", timeout=3)
    assert desk.taken == ["hello"]


@pytest.mark.parametrize("manner", ["stuck", "dialog", "late-dialog"])
def test_a_message_that_is_not_taken_is_undelivered_and_answers_no_dialog(desk, manner):
    desk.start(manner)
    assert not desk.tmux.submit(NAME, "hello", timeout=0.5)
    assert desk.taken == []


def test_the_attach_command_connects_a_terminal_to_the_session(desk):
    desk.start()
    ours, theirs = pty.openpty()
    env = {"PATH": os.environ["PATH"], "TERM": "xterm", "TMUX": "the user's own"}
    client = subprocess.Popen(desk.tmux.attach_argv(NAME), env=env, stdin=theirs, stdout=theirs)
    os.close(theirs)
    try:
        shown = b""
        while b"ready" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, b"typed\r")
        until(lambda: desk.taken == ["typed"])
    finally:
        os.close(ours)
        client.kill()
        client.wait()
