"""Completion, help, usage errors, closed pipes and Ctrl-C."""

import json
import os
import signal
import subprocess
import sys

import pytest

from gascity.cli import main, place


@pytest.fixture
def call(city, monkeypatch, capsys):
    """Runs a command in this process, in the stopped city."""
    monkeypatch.setattr(os, "environ", dict(city.env))
    monkeypatch.chdir(city.root)

    def run(*argv, **env):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ending:
            patch.setattr(sys, "argv", list(argv))
            patch.setattr(os, "environ", city.env | env)
            getattr(main, argv[0])()
        place.layout.cache_clear()
        place._given.clear()
        return ending.value.code, *capsys.readouterr()

    return run


def offers(call, line):
    words = line.split(" ")
    asking = {f"_{words[0].upper()}_COMPLETE": "complete_bash", "COMP_WORDS": line}
    code, out, err = call(words[0], **asking, COMP_CWORD=str(len(words) - 1))
    assert (code, err) == (0, "")
    return out.split()


def test_bash_completes_all_three_programs(city):
    script = """
        eval "$(gc completion bash)"
        tab() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            $(complete -p "$1" | sed 's/.*-F \\([^ ]*\\).*/\\1/') "$1"
            echo "${COMPREPLY[@]}"
        }
        tab gc sling w
        tab bd close --for
        tab gt patrol ""
    """
    done = city.command("bash", "-c", script)
    assert (done.stdout.splitlines(), done.stderr) == (["worker", "--force", "new report"], "")


def test_formulas_orders_and_runs_are_completed_from_the_city(city, call):
    city.write("formulas/tidy.toml", 'formula = "tidy"\nsteps = [{ id = "a", title = "A" }]')
    city.write("formulas/ti$(x).toml", "")
    run = json.loads(call("gc", "formula", "cook", "tidy", "--json")[1])["root_id"]
    assert offers(call, "gc run land ") == [run]
    assert offers(call, "gc formula show ti") == ["tidy"]
    assert offers(call, "gc sling worker --formula ti") == ["tidy"]
    assert offers(call, "gc sling worker ti") == []
    assert offers(call, "gc sling worker x --on mol-d") == ["mol-do-work"]
    assert offers(call, "gc bd mol pour ti") == ["tidy"]
    assert offers(call, "gc order run pr") == ["prune"]
    assert offers(call, "gc sli") == ["sling"]


def test_completion_is_silent_where_there_is_no_city(call, tmp_path):
    assert offers(call, f"gc --city {tmp_path} sling ") == []


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_each_shell_gets_a_script_for_each_program(call, shell):
    script = call("gc", "completion", shell)[1]
    assert all(f"_{name}_COMPLETE=complete_{shell}" in script for name in ("GC", "BD", "GT"))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("gc sling", "gc: Missing argument 'TARGET'. See `gc sling --help`."),
        ("gc agent add", "gc: Missing option '--name'. See `gc agent add --help`."),
        ("bd show a --zzz", "bd: No such option: --zzz. See `bd show --help`."),
        ("bd list -n x", "bd: Invalid value for '--limit' / '-n': 'x' is not a valid"),
        ("gc costs --by", "gc: Option '--by' requires an argument."),
    ],
)
def test_a_usage_error_is_one_plain_line_and_exits_2(call, line, said):
    code, out, err = call(*line.split())
    assert (code, out, err[: len(said)], err.count("\n")) == (2, "", said, 1)


def test_a_usage_error_with_json_is_json_too(call):
    error = json.loads(call("gc", "run", "show", "--json")[1])["error"]
    assert error == {"code": "usage", "message": "Missing argument 'RUN'.", "exit_code": 2}


def test_help_has_no_colour_and_keeps_its_example_on_one_line(call):
    code, out, _ = call("gc", "run", "land", "--help", NO_COLOR="1", FORCE_COLOR="1")
    assert (code, "\x1b" in out, "\b" in out) == (0, False, False)
    assert "\n  Example: gc run land mp-btj\n" in out


def test_mail_check_keeps_its_exit_status_with_json(call):
    code, out, _ = call("gc", "mail", "check", "--json")
    assert (code, json.loads(out)["unread"]) == (1, 0)
    call("gc", "mail", "send", "human", "Hello")
    code, out, _ = call("gc", "mail", "check", "--json")
    assert (code, json.loads(out)["unread"]) == (0, 1)


@pytest.mark.parametrize("line", ["bd list", "bd list --json"])
def test_a_closed_pipe_prints_nothing(city, line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        line.split(), cwd=city.root, env=city.env, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("line", ["gc version --json", "bd list --json"])
def test_output_to_a_full_disk_is_one_line_of_complaint(city, line):
    done = city.command("sh", "-c", f"{line} > /dev/full", code=1)
    assert done.stderr == f"{line[:2]}: [Errno 28] No space left on device\n"


def test_ctrl_c_in_a_command_prints_nothing_and_exits_130(city, call):
    call("gc", "event", "emit", "ping")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        ["gc", "events", "--follow", "--after", "0"],
        cwd=city.root,
        env=city.env,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as follower:
        follower.stdout.readline()
        follower.send_signal(signal.SIGINT)
        assert (follower.communicate()[1], follower.returncode) == (b"", 130)


def test_ctrl_c_during_the_imports_prints_nothing(city):
    script = """
import sys
def interrupt(event, args):
    if event == "import" and args[0] == "typer":
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
import gascity.cli.main
"""
    assert city.command(sys.executable, "-c", script, code=-signal.SIGINT).stderr == ""


def test_an_ordinary_call_imports_nothing_for_completion(city):
    done = city.bd("list", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "gascity.cli.output" in done.stderr
    assert "gascity.cli.gc" not in done.stderr
    assert "rich" not in done.stderr
