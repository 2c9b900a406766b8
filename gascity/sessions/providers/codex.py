"""Codex."""

import contextlib
import json
import re
import subprocess
import time
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from gascity.city.model import Provider
from gascity.sessions.providers import sandbox, stream
from gascity.sessions.providers.adapter import Adapter, Ending, Invocation, Report, Turn, Usage
from gascity.sessions.providers.options import NAME, Schema, checked, flags
from gascity.sessions.providers.stream import EventReader, Json, Trouble

OPTIONS: Schema = {
    "model": NAME,
    "effort": ("minimal", "low", "medium", "high", "xhigh", "max", "ultra"),
    "permission_mode": tuple(sandbox.MODES),
}
# Its events give no status code, only a sentence.
BY_MESSAGE: dict[str, Ending] = {
    r"status:? 401|(log|sign) ?in again|quota exceeded|missing environment var": "unauthorized",
    r"status:? 429|rate limit|usage limit": "rate_limited",
}
HOME = "codex-home"
TURNS = "codex-turns.jsonl"

Toml = str | bool | list[str] | Mapping[str, "Toml"]


class Codex(Adapter):
    def headless(self, turn: Turn) -> Invocation:
        command = [turn.provider.command, *turn.provider.args, "exec", "--json"]
        resume = ["resume", turn.resume] if turn.resume else []
        return Invocation([*command, "--skip-git-repo-check", *_flags(turn, {}), *resume, "-"])

    def interactive(self, turn: Turn) -> Invocation:
        checked(turn, OPTIONS)
        turns = turn.scratch / TURNS
        config: dict[str, Toml] = {
            "projects": {str(turn.work_dir.resolve()): {"trust_level": "trusted"}},
            "notify": ["sh", "-c", 'printf "%s\\n" "$1" >> "$0"', str(turns)],
            "check_for_update_on_startup": False,
            "notice.model_migrations": _upgrades(turn),
            "tui.status_line": ["run-state", "model-with-reasoning", "current-dir"],
            "tui.resume_cwd": "current",
        }
        # The daemon would outlive the session, and run commands with another's environment.
        own = ["--no-daemon", *_flags(turn, config)]
        if turn.resume:
            turns.write_text(json.dumps({"thread-id": turn.resume}) + "\n")
            own = ["resume", *own, turn.resume]
        return Invocation([turn.provider.command, *turn.provider.args, *own])

    def reader(self, scratch: Path | None = None) -> "CodexReader":
        return CodexReader(scratch)

    def spent(self, usage: Usage, earlier: Usage) -> Usage:
        return Usage(
            input=max(usage.input - earlier.input, 0),
            cached=max(usage.cached - earlier.cached, 0),
            output=max(usage.output - earlier.output, 0),
        )

    def render(self, line: str) -> str:
        event = Json.parse(line)
        item = event["item"]
        match event["type"].text, item["type"].text:
            case "item.started", "command_execution":
                return stream.tool_call("", item)
            case "item.completed", "command_execution":
                return stream.tool_output(item["aggregated_output"].text)
            case "item.completed", "agent_message":
                return stream.brief(item["text"].text)
            case "item.completed", "file_change":
                return stream.brief(" ".join(["edit", *(c["path"].text for c in item["changes"])]))
            case "error", _:
                return stream.brief(f"error: {event['message'].text}")
        return ""

    def diagnose(self, provider: Provider, env: Mapping[str, str]) -> list[tuple[bool, str]]:
        return sandbox.findings(provider, env, "")

    def idle(self, screen: str, scratch: Path) -> bool:
        # Its prompt is there from the start, and while it works.
        return bool(re.search(r"^ *Ready · ", stream.foot(screen, 2), re.MULTILINE))

    def recall(self, scratch: Path) -> Report:
        threads = dict.fromkeys(turn["thread-id"].text for turn in stream.records(scratch / TURNS))
        used = {thread: usage for thread in threads if (usage := _recorded(scratch, thread))}
        return Report(next(reversed(used), ""), usage=stream.total(used.values()))

    def rebuff(self, screen: str, scratch: Path) -> Report:
        # Only its screen says so: an error is the last item above the prompt.
        items = re.split(r"^(?=[›•■] )", screen, flags=re.MULTILINE)
        if len(items) < 2 or not items[-2].startswith("■"):
            return Report()
        trouble = _trouble(" ".join(items[-2].split()))
        return Report(ending=trouble.ending, retry_at=trouble.retry_at)


class CodexReader(EventReader):
    def __init__(self, scratch: Path | None) -> None:
        super().__init__()
        self.scratch = scratch
        self.tokens: Usage | None = None

    def note(self, event: Json) -> None:
        match event["type"].text:
            case "thread.started":
                self.conversation = event["thread_id"].text
            case "item.started" | "item.completed" if event["item"]["type"].text != "error":
                self.trouble = None
                if event["item"]["type"].text == "agent_message":
                    self.last_text = event["item"]["text"].text
            case "turn.completed":
                self.trouble, self.completed = None, True
                self.tokens = _tokens(event["usage"])
            case "error":
                self.trouble = _trouble(event["message"].text)
            case "turn.failed":
                self.trouble = _trouble(event["error"]["message"].text)

    def trouble_outside_stream(self, exit_code: int | None, stderr: str) -> Trouble | None:
        missing = re.search(r"no rollout found.*", stderr)
        return Trouble("unknown_conversation", missing[0]) if missing else None

    def usage(self, exited: bool) -> Usage | None:
        if self.tokens is None and exited and self.scratch:
            return _recorded(self.scratch, self.conversation)
        return self.tokens


def _flags(turn: Turn, own: Mapping[str, Toml]) -> list[str]:
    options = checked(turn, OPTIONS)
    mode = sandbox.mode_of(turn)
    # A login shell would reset PATH and lose `gc` and `bd`.
    config = {**own, "approval_policy": "never", "allow_login_shell": False}
    # Emptied, since a list of exclusions would replace the user's own.
    config["shell_environment_policy.set"] = {k: "" for k in sandbox.MODEL_KEYS if k in turn.env}
    if "effort" in options:
        config["model_reasoning_effort"] = options["effort"]
    if mode == "unrestricted":
        config["default_permissions"] = ":danger-full-access"
    else:
        # Unlike `--add-dir`, a profile can keep a part of a writable directory read-only.
        access = {str(path): "write" for path in sandbox.writable(turn, mode)}
        access |= {str(path): "read" for path in sandbox.git_controls(turn)}
        config["default_permissions"] = "gascity"
        config["permissions.gascity.extends"] = ":workspace" if mode == "sandbox" else ":read-only"
        config["permissions.gascity.filesystem"] = access
    home = turn.env.get("CODEX_HOME") or Path(turn.env.get("HOME") or Path.home(), ".codex")
    (turn.scratch / HOME).write_text(json.dumps(str(home)))
    overrides = [f"--config={key}={_toml(value)}" for key, value in config.items()]
    return [*overrides, *flags(options, model="--model")]


def _upgrades(turn: Turn) -> dict[str, Toml]:
    """Each model's successor, which Codex offers in a dialog unless told that it has done so."""
    try:
        listed = subprocess.run(
            [turn.provider.command, *turn.provider.args, "debug", "models"],
            env=turn.env,
            cwd=turn.work_dir,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=20,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return {}
    models = Json.parse(listed.stdout)["models"]
    return {each["slug"].text: each["upgrade"]["model"].text for each in models if each["upgrade"]}


def _toml(value: Toml) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(value[key])}" for key in value) + "}"
    return json.dumps(value, ensure_ascii=False)


def _tokens(usage: Json) -> Usage:
    cached = usage["cached_input_tokens"].count
    return Usage(usage["input_tokens"].count - cached, cached, usage["output_tokens"].count)


def _recorded(scratch: Path, thread: str) -> Usage | None:
    """A thread's tokens so far, from the transcript that Codex keeps; None if it keeps none."""
    home = next(stream.records(scratch / HOME), Json()).text
    if not home or not re.fullmatch(r"[\w-]+", thread):
        return None
    usage = None
    for transcript in sorted(Path(home).glob(f"sessions/*/*/*/rollout-*{thread}*.jsonl")):
        for entry in stream.records(transcript):
            if so_far := entry["payload"]["info"]["total_token_usage"]:
                usage = _tokens(so_far)
    return usage


def _trouble(message: str) -> Trouble:
    matches = (ending for words, ending in BY_MESSAGE.items() if re.search(words, message, re.I))
    ending: Ending = next(matches, "failed")
    # One 401 can be a token that it is about to refresh.
    if ending == "unauthorized" and message.startswith("Reconnecting... 1/"):
        ending = "failed"
    return Trouble(ending, message, _retry_at(message))


def _retry_at(message: str) -> float | None:
    if wait := re.search(r"try again in (\d+(?:\.\d+)?) ?(ms|s)", message, re.I):
        return time.time() + float(wait[1]) / (1000 if wait[2] == "ms" else 1)
    # In local time, to the minute, and with a date unless it is today.
    if at := re.search(r"try again at (?:(\w+ \d+)\w\w, (\d+) )?(\d+:\d+ [AP]M)", message, re.I):
        day = f"{at[1]} {at[2]}" if at[1] else f"{datetime.now():%b %d %Y}"
        with contextlib.suppress(ValueError):
            return datetime.strptime(f"{day} {at[3]}", "%b %d %Y %I:%M %p").timestamp() + 60
    return None
