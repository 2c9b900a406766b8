"""Claude Code."""

import json
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import astuple, replace
from pathlib import Path

from gascity.city.model import Provider
from gascity.errors import GasCityError
from gascity.sessions.providers import sandbox, stream
from gascity.sessions.providers.adapter import Adapter, Ending, Invocation, Report, Turn, Usage
from gascity.sessions.providers.options import COUNT, NAME, Schema, checked, flags
from gascity.sessions.providers.stream import EventReader, Json, Trouble

OPTIONS: Schema = {
    "model": NAME,
    "effort": ("low", "medium", "high", "xhigh", "max"),
    "permission_mode": tuple(sandbox.MODES),
    "max_turns": COUNT,
}
BY_ERROR: dict[str, Ending] = {
    "authentication_failed": "unauthorized",
    "billing_error": "unauthorized",
    "rate_limit": "rate_limited",
}
# What its empty prompt shows at first, and after an error.
HINTS = r'Try ".*|(Once fixed, s|S)end a message( to try again)?'
LONG_WAIT = 20
STARTS = "claude-starts.jsonl"
# Where these do not exist its sandbox puts /dev/null, on which `git add -A` fails.
COVERED = (
    *(".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".ripgreprc"),
    *(".gitconfig", ".gitmodules", ".idea", ".vscode", ".mcp.json", ".claude"),
)


class Claude(Adapter):
    def headless(self, turn: Turn) -> Invocation:
        common = _invocation(turn, {})
        argv = [*common.argv, "--print", "--output-format=stream-json", "--verbose"]
        argv += flags(checked(turn, OPTIONS), max_turns="--max-turns")
        if turn.budget is not None:
            # It refuses a limit of zero.
            argv.append(f"--max-budget-usd={max(turn.budget, 0.0001):.4f}")
        return Invocation(argv, common.env)

    def interactive(self, turn: Turn) -> Invocation:
        # The hook hears of each conversation, also of one that `/clear` starts.
        record = f"{{ cat; echo; }} >> {shlex.quote(str(turn.scratch / STARTS))}"
        settings: dict[str, object] = {
            "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": record}]}]},
            "skipDangerousModePermissionPrompt": True,
            "promptSuggestionEnabled": False,
        }
        common = _invocation(turn, settings)
        # The variable stands in for the folder-trust dialog, which has no flag.
        return Invocation(common.argv, common.env | {"CLAUDE_CODE_SANDBOXED": "1"})

    def reader(self, scratch: Path | None = None) -> "ClaudeReader":
        return ClaudeReader()

    def spent(self, usage: Usage, earlier: Usage) -> Usage:
        # The cost runs on over a resume. One that fell has started again from nothing.
        if usage.cost is None or earlier.cost is None or usage.cost < earlier.cost:
            return usage
        return replace(usage, cost=usage.cost - earlier.cost)

    def render(self, line: str) -> str:
        event = Json.parse(line)
        if event["subtype"].text == "api_retry":
            return stream.brief(f"retrying: {_retry_reason(event)}")
        if event["type"].text == "result" and event["errors"]:
            return stream.brief(f"error: {_failure(event)}")
        return "\n".join(filter(None, map(_render_block, event["message"]["content"])))

    def diagnose(self, provider: Provider, env: Mapping[str, str]) -> list[tuple[bool, str]]:
        found = sandbox.findings(provider, env, _lacking(env))
        if not _has_been_set_up(env):
            how = f"run `{provider.command}` once and answer its questions"
            found.append((True, f"before a named session uses it, {how}"))
        return found

    def idle(self, screen: str, scratch: Path) -> bool:
        foot = stream.foot(screen, 8)
        spinning = re.search(r"^\W \w[\w -]*… ?(\(|$)", foot, re.MULTILINE)
        prompt = re.search(rf"─\n❯\s?({HINTS})?\n─", foot)
        return bool(prompt) and not spinning and "esc to interrupt" not in stream.foot(screen, 2)

    def recall(self, scratch: Path) -> Report:
        conversation = ""
        messages: dict[str, Usage] = {}
        for its_conversation, entry in _messages(scratch):
            conversation = its_conversation
            if entry["type"].text == "assistant":
                messages[entry["message"]["id"].text] = _tokens(entry["message"]["usage"])
        return Report(conversation, usage=stream.total(messages.values()))

    def rebuff(self, screen: str, scratch: Path) -> Report:
        errors = ["", *(entry["error"].text for _, entry in _messages(scratch))]
        return Report(ending=BY_ERROR.get(errors[-1], "running"))


class ClaudeReader(EventReader):
    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[str, Usage] = {}
        """Since the last result, by id: each block of a message repeats its usage."""
        self.results: list[Usage] = []
        self.cost: float | None = None
        self.resets_at: float | None = None

    def note(self, event: Json) -> None:
        match event["type"].text, event["subtype"].text:
            case "system", "init":
                self.conversation = event["session_id"].text
            case "system", "api_retry":
                self._retry(event)
            case "rate_limit_event", _:
                limit = event["rate_limit_info"]
                rejected = limit["status"].text == "rejected"
                self.resets_at = limit["resetsAt"].number if rejected else None
            case "assistant", _:
                self._message(event)
            case "result", _:
                self._result(event)

    def _retry(self, event: Json) -> None:
        ending = stream.BY_STATUS.get(event["error_status"].count, "failed")
        wait = event["retry_delay_ms"].count / 1000
        # One 401 can be a token that it is about to refresh.
        if event["attempt"].count < 2 if ending == "unauthorized" else wait < LONG_WAIT:
            ending = "failed"
        now = event["written_at"].time or time.time()
        self.trouble = Trouble(ending, _retry_reason(event), now + wait)

    def _message(self, event: Json) -> None:
        message = event["message"]
        text = "".join(block["text"].text for block in message["content"])
        if event["parent_tool_use_id"]:
            return
        if event["error"]:
            ending = BY_ERROR.get(event["error"].text, "failed")
            self.trouble = Trouble(ending, text, self.resets_at)
            return
        self.trouble, self.completed = None, False
        self.messages[message["id"].text] = _tokens(message["usage"])
        self.last_text = text or self.last_text

    def _result(self, event: Json) -> None:
        # At a limit it leaves the last message out of its sum.
        said, seen = _tokens(event["usage"]), stream.total(self.messages.values()) or Usage()
        self.results.append(Usage(*map(max, astuple(said)[:3], astuple(seen)[:3])))
        self.messages.clear()
        self.cost = event["total_cost_usd"].number
        self.completed = not event["is_error"]
        if self.completed:
            self.trouble = None
            return
        ending = self.trouble.ending if self.trouble else "failed"
        if event["subtype"].text == "error_max_budget_usd":
            ending = "over_budget"
        elif "No conversation found" in _failure(event):
            ending = "unknown_conversation"
        ending = stream.BY_STATUS.get(event["api_error_status"].count, ending)
        self.trouble = Trouble(ending, _failure(event), self.resets_at)

    def usage(self, exited: bool) -> Usage | None:
        tokens = stream.total([*self.results, *self.messages.values()])
        return tokens and replace(tokens, cost=None if self.messages else self.cost)


def _messages(scratch: Path) -> Iterator[tuple[str, Json]]:
    """What was said in an interactive session, each with its conversation."""
    for start in stream.records(scratch / STARTS):
        for entry in stream.records(Path(start["transcript_path"].text)):
            if entry["type"].text in ("user", "assistant"):
                yield start["session_id"].text, entry


def _invocation(turn: Turn, settings: dict[str, object]) -> Invocation:
    options = checked(turn, OPTIONS)
    mode = sandbox.mode_of(turn, _lacking(turn.env))
    if mode != "unrestricted":
        settings = settings | _confinement(turn, mode)
    elif os.geteuid() == 0 and turn.env.get("IS_SANDBOX") != "1":
        raise GasCityError(
            "Claude Code does not run unrestricted as root; run the city as another user, or "
            f'remove permission_mode from provider "{turn.provider.name}"'
        )
    # Packs write a version of a model without its maker's prefix.
    if re.match(r"(opus|sonnet|haiku|fable)-\d", options.get("model", "")):
        options["model"] = f"claude-{options['model']}"
    file = turn.scratch / "claude-settings.json"
    file.write_text(json.dumps(settings, indent=2))
    own = {"sandbox": "acceptEdits", "read-only": "dontAsk", "unrestricted": "bypassPermissions"}
    argv = [
        turn.provider.command,
        *turn.provider.args,
        f"--settings={file}",
        f"--permission-mode={own[mode]}",
        *flags(options, model="--model", effort="--effort"),
        *([f"--resume={turn.resume}"] if turn.resume else []),
    ]
    # Its own ten retries take three minutes.
    env = {"CLAUDE_CODE_MAX_RETRIES": turn.env.get("CLAUDE_CODE_MAX_RETRIES", "4")}
    if mode != "unrestricted":
        env |= sandbox.git_ignoring(turn, COVERED)
    return Invocation(argv, env)


def _confinement(turn: Turn, mode: sandbox.Mode) -> dict[str, object]:
    writable = sandbox.writable(turn, mode)
    denied = sandbox.git_controls(turn)
    if mode == "read-only":
        denied += _all_but(turn.work_dir.resolve(), writable)
        denied += [path for path in map(Path.resolve, turn.writable) if path not in writable]
    return {
        # A command can read any file as it is, and each one runs in the sandbox.
        "permissions": {"allow": ["Bash", "Read"]},
        "sandbox": {
            "enabled": True,
            "failIfUnavailable": True,
            "allowUnsandboxedCommands": False,
            "filesystem": {
                "allowWrite": list(map(str, writable)),
                "denyWrite": list(map(str, denied)),
            },
            "credentials": {
                "envVars": [{"name": name, "mode": "deny"} for name in sandbox.MODEL_KEYS]
            },
        },
    }


def _all_but(path: Path, kept: list[Path]) -> Iterator[Path]:
    """Paths that cover `path` except for `kept`, since a denial outranks what is allowed in it."""
    if not any(each.is_relative_to(path) for each in kept):
        yield path
    elif path not in kept:
        for child in sorted(path.iterdir()):
            yield from _all_but(child, kept)


def _lacking(env: Mapping[str, str]) -> str:
    needs = {"bubblewrap": "bwrap", "socat": "socat"} if sys.platform == "linux" else {}
    path = env.get("PATH", "")
    missing = " and ".join(name for name in needs if not shutil.which(needs[name], path=path))
    return missing and f"Claude Code has no sandbox until you install {missing}"


def _has_been_set_up(env: Mapping[str, str]) -> bool:
    """Which account pays is the user's to answer; only a session in a terminal asks."""
    home = env.get("CLAUDE_CONFIG_DIR") or env.get("HOME") or Path.home()
    try:
        state = Json.parse(Path(home, ".claude.json").read_text(errors="replace"))
    except OSError:
        return False
    key, answers = env.get("ANTHROPIC_API_KEY", "")[-20:], state["customApiKeyResponses"]
    answered = [each.text for each in (*answers["approved"], *answers["rejected"])]
    return bool(state["hasCompletedOnboarding"]) and (not key or key in answered)


def _tokens(usage: Json) -> Usage:
    return Usage(
        input=usage["input_tokens"].count + usage["cache_creation_input_tokens"].count,
        cached=usage["cache_read_input_tokens"].count,
        output=usage["output_tokens"].count,
    )


def _retry_reason(event: Json) -> str:
    return f"{event['error_status'].count or 'no reply'} {event['error'].text}"


def _failure(result: Json) -> str:
    errors = "; ".join(error.text for error in result["errors"])
    return result["result"].text or errors or result["subtype"].text


def _render_block(block: Json) -> str:
    match block["type"].text:
        case "tool_use":
            return stream.tool_call(block["name"].text, block["input"])
        case "tool_result":
            content = block["content"]
            return stream.tool_output(content.text or " ".join(b["text"].text for b in content))
    return stream.brief(block["text"].text)
