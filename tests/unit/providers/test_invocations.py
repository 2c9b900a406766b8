import json
import sys
import tomllib
from pathlib import Path

import pytest

from gascity.city.model import Provider
from gascity.errors import GasCityError
from gascity.sessions.providers.adapter import Turn
from gascity.sessions.providers.table import ADAPTERS, adapter_for

UNRESTRICTED = {"permission_mode": "unrestricted"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")


@pytest.fixture
def turn(tmp_path):
    """PATH holds only programs that do nothing, and the command is not on it."""
    for directory in ("bin", 'wörk "dir"', "store", "scratch", "rig/.git"):
        (tmp_path / directory).mkdir(parents=True)
    (tmp_path / "rig/.git/HEAD").touch()
    for tool in ("bwrap", "socat"):
        (tmp_path / "bin" / tool).write_text("#!/bin/sh\n")
        (tmp_path / "bin" / tool).chmod(0o755)

    def make(base, defaults=None, resume="", budget=None, **options):
        if defaults is None:
            defaults = UNRESTRICTED if base in ("gemini", "opencode") else {}
        provider = Provider(
            name="mine", base=base, command="absent", args=("--own",), option_defaults=defaults
        )
        env = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path), "OPENAI_API_KEY": "hush"}
        writable = (tmp_path / "store", tmp_path / "rig/.git")
        places = (tmp_path / 'wörk "dir"', writable, tmp_path / "scratch")
        return Turn(provider, defaults | options, env, *places, resume, budget)

    return make


def headless(turn):
    return adapter_for(turn.provider).headless(turn)


def refusal(turn):
    with pytest.raises(GasCityError) as raised:
        headless(turn)
    return str(raised.value)


def test_a_base_without_an_adapter_names_the_nearest():
    with pytest.raises(GasCityError, match=r'"builtin:clause".*did you mean "builtin:claude"'):
        adapter_for(Provider(name="mine", base="clause", command="absent"))


@pytest.mark.parametrize("base", ADAPTERS)
def test_the_command_starts_as_configured_and_carries_the_model_but_no_key(turn, base):
    for start in (ADAPTERS[base].headless, ADAPTERS[base].interactive):
        argv = start(turn(base, model="big[1m]", effort="")).argv
        assert argv[:2] == ["absent", "--own"]
        assert "--model=big[1m]" in argv
        assert "hush" not in " ".join(argv)


@pytest.mark.parametrize("base", ADAPTERS)
def test_a_mistyped_option_or_value_names_the_nearest(turn, base):
    assert refusal(turn(base, modle="big")).endswith('did you mean "model"?')
    assert refusal(turn(base, permission_mode="readonly")).endswith('did you mean "read-only"?')


@pytest.mark.parametrize("base", ADAPTERS)
@pytest.mark.parametrize("value", ["--yolo", "a --yolo", "a\n"])
def test_a_value_cannot_become_a_flag(turn, base, value):
    assert "model must be a name" in refusal(turn(base, model=value))
    assert "is not the id of a conversation" in refusal(turn(base, resume=value))


def test_max_turns_is_a_count(turn):
    assert "max_turns must be a whole number above zero" in refusal(turn("claude", max_turns="0"))


@pytest.mark.parametrize("base", ["gemini", "opencode"])
def test_without_a_sandbox_the_error_has_the_lines_that_let_the_cli_run(turn, base):
    advice, lines = refusal(turn(base, defaults={})).split("\n\n")
    table = tomllib.loads(lines)["providers"]["mine"]
    assert "city.toml" in advice
    assert table == {"base": f"builtin:{base}", "option_defaults": UNRESTRICTED}
    assert headless(turn(base, defaults=table["option_defaults"])).argv[0] == "absent"


def test_a_step_that_asks_for_a_sandbox_is_not_run_without_one(turn):
    assert 'cannot honour permission_mode = "plan"' in refusal(
        turn("gemini", permission_mode="plan")
    )


@pytest.mark.parametrize("base", ADAPTERS)
def test_a_step_cannot_lift_the_sandbox_by_itself(turn, base):
    assert "only its provider can grant" in refusal(turn(base, defaults={}, **UNRESTRICTED))


@on_linux
def test_claude_names_what_its_sandbox_lacks_also_to_the_doctor(turn, tmp_path):
    (tmp_path / "bin/socat").unlink()
    claude = turn("claude")
    assert refusal(claude).startswith("Claude Code has no sandbox until you install socat.")
    command, sandbox, first_run = ADAPTERS["claude"].diagnose(claude.provider, claude.env)
    assert not command[0] and "absent is not on PATH" in command[1]
    assert sandbox == (False, refusal(claude))
    assert "run `absent` once" in first_run[1]


@on_linux
def test_the_doctor_tells_when_bubblewrap_is_forbidden(turn, tmp_path):
    (tmp_path / "bin/bwrap").write_text("#!/bin/sh\necho not permitted >&2; exit 1\n")
    codex = turn("codex")
    fine, message = ADAPTERS["codex"].diagnose(codex.provider, codex.env)[1]
    assert not fine and "(not permitted)" in message


def test_claude_as_root_cannot_be_unrestricted(turn, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0)
    assert "as root" in refusal(turn("claude", defaults=UNRESTRICTED))


def test_claude_writes_to_the_store_and_git_but_not_to_what_git_runs(turn, tmp_path):
    argv = headless(turn("claude", budget=0.000001)).argv
    sandbox = json.loads(Path(argv[2].removeprefix("--settings=")).read_text())["sandbox"]
    assert sandbox["filesystem"] == {
        "allowWrite": [f"{tmp_path}/store", f"{tmp_path}/rig/.git"],
        "denyWrite": [f"{tmp_path}/rig/.git/hooks", f"{tmp_path}/rig/.git/config"],
    }
    assert "--max-budget-usd=0.0001" in argv


def test_codex_is_given_paths_as_valid_toml(turn, tmp_path):
    argv = ADAPTERS["codex"].interactive(turn("codex", permission_mode="plan")).argv
    overrides = [word.removeprefix("--config=") for word in argv if word.startswith("--config=")]
    config = tomllib.loads("\n".join(overrides))
    assert list(config["projects"]) == [f'{tmp_path}/wörk "dir"']
    profile = config["permissions"]["gascity"]
    assert profile["extends"] == ":read-only"
    written = [path for path, access in profile["filesystem"].items() if access == "write"]
    assert written == [f"{tmp_path}/store"]


def test_a_resumed_gemini_is_not_idle_until_its_history_is_back(turn, tmp_path):
    gemini, scratch = ADAPTERS["gemini"], tmp_path / "scratch"
    banner, prompt = "Gemini CLI v0.72.0\n", " *   Type your message or @path/to/file\n"
    gemini.interactive(turn("gemini"))
    assert gemini.idle(banner + prompt, scratch)
    gemini.interactive(turn("gemini", resume="earlier"))
    assert not gemini.idle(prompt, scratch)
    assert not gemini.idle(banner + prompt, scratch)
    assert gemini.idle("  a long answer\n" * 40 + prompt, scratch)
    assert gemini.idle(banner + " > Hello\n✦ Hi.\n" + prompt, scratch)
