"""Gemini CLI."""

import json
import re
import time
import uuid
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from gascity.city.model import Provider
from gascity.sessions.providers import sandbox, stream
from gascity.sessions.providers.adapter import Adapter, Ending, Invocation, Report, Turn, Usage
from gascity.sessions.providers.options import NAME, Schema, checked, flags
from gascity.sessions.providers.stream import EventReader, Json, Trouble

OPTIONS: Schema = {"model": NAME, "permission_mode": tuple(sandbox.MODES)}
LACKING = "Gemini CLI's sandbox is a container, in which an agent has no `gc` or `bd`"
# It exits with an API's status modulo 256, and with 41 if it has no login.
BY_EXIT_CODE: dict[int | None, Ending] = {
    41: "unauthorized",
    401 % 256: "unauthorized",
    429 % 256: "rate_limited",
}
SESSION = "gemini-session.json"


class Gemini(Adapter):
    def headless(self, turn: Turn) -> Invocation:
        return Invocation([*_command(turn), "--output-format=stream-json"])

    def interactive(self, turn: Turn) -> Invocation:
        return Invocation(_command(turn))

    def reader(self, scratch: Path | None = None) -> "GeminiReader":
        return GeminiReader(scratch)

    def render(self, line: str) -> str:
        event = Json.parse(line)
        match event["type"].text:
            case "message" if event["role"].text == "assistant":
                return stream.brief(event["content"].text)
            case "tool_use":
                return stream.tool_call(event["tool_name"].text, event["parameters"])
            case "tool_result":
                return stream.tool_output(event["output"].text or event["error"]["message"].text)
            case "result" if event["error"]:
                return stream.brief(f"error: {event['error']['message'].text}")
        return ""

    def diagnose(self, provider: Provider, env: Mapping[str, str]) -> list[tuple[bool, str]]:
        return sandbox.findings(provider, env, LACKING)

    def idle(self, screen: str, scratch: Path) -> bool:
        # Its prompt is up before the history is, and a message sent then is answered and dropped.
        resuming = next(stream.records(scratch / SESSION), Json())["resumed"]
        scrolled = screen.count("\n") > 20 and "Gemini CLI v" not in screen
        if resuming and not scrolled and not re.search(r"^(✦| > )", screen, re.M):
            return False
        busy = re.search(r"\(esc to cancel|Queued \(press|^ *[⠁-⣿] ", stream.foot(screen, 9), re.M)
        return "Type your message" in stream.foot(screen, 5) and not busy

    def recall(self, scratch: Path) -> Report:
        return _recorded(scratch, since=0)


class GeminiReader(EventReader):
    def __init__(self, scratch: Path | None) -> None:
        super().__init__()
        self.scratch = scratch
        self.started = 0.0
        self.tokens: Usage | None = None
        self.speaking = False
        self.progressed = False
        self.got_past = ""
        """The last retry on stderr when the model last answered."""

    def note(self, event: Json) -> None:
        kind = event["type"].text
        speaking = kind == "message" and event["role"].text == "assistant"
        if speaking:
            self.last_text = (self.last_text if self.speaking else "") + event["content"].text
        elif kind == "init":
            self.conversation = event["session_id"].text
            self.started = event["timestamp"].time or 0
        elif kind == "result":
            self._result(event)
        self.speaking = speaking
        self.progressed |= speaking or kind == "tool_use"

    def _result(self, event: Json) -> None:
        stats = event["stats"]
        sent, cached = stats["input_tokens"].count, stats["cached"].count
        # Thinking is charged as output, and shows only in the total.
        output = max(stats["total_tokens"].count - sent, stats["output_tokens"].count)
        self.tokens = Usage(sent - cached, cached, output)
        self.completed = event["status"].text == "success"
        if not self.completed:
            message = event["error"]["message"].text
            ending: Ending = "unauthorized" if "API key not valid" in message else "failed"
            self.trouble = Trouble(ending, message)
            if wait := re.search(r"retry (?:after|in) (\d+(?:\.\d+)?)s", message):
                now = event["timestamp"].time or time.time()
                self.trouble = Trouble("rate_limited", message, now + float(wait[1]))

    def trouble_outside_stream(self, exit_code: int | None, stderr: str) -> Trouble | None:
        if missing := re.search(r"Error resuming session.*", stderr):
            return Trouble("unknown_conversation", missing[0])
        if exit_code in BY_EXIT_CODE:
            said = self.trouble or Trouble("failed", " ".join(stderr.splitlines()[-3:]))
            return replace(said, ending=BY_EXIT_CODE[exit_code])
        return None if self.trouble else self._waiting(stderr)

    def _waiting(self, stderr: str) -> Trouble | None:
        """Only a settings file could shorten its four minutes of retries, so they are watched."""
        retry = "".join(re.findall(r"^Attempt \d+ failed.*", stderr, re.MULTILINE)[-1:])
        if self.progressed:
            self.got_past, self.progressed = retry, False
        if retry == self.got_past:
            return None
        wait = re.search(r"Retrying after (\d+)", retry)
        if wait and int(wait[1]) >= 20_000:
            return Trouble("rate_limited", retry, time.time() + int(wait[1]) / 1000)
        if "status 429" in retry and not retry.startswith("Attempt 1 "):
            return Trouble("rate_limited", retry)
        return None

    def usage(self, exited: bool) -> Usage | None:
        if self.tokens is None and exited and self.scratch and self.started:
            return _recorded(self.scratch, self.started).usage
        return self.tokens


def _command(turn: Turn) -> list[str]:
    options = checked(turn, OPTIONS)
    sandbox.mode_of(turn, LACKING)
    conversation = turn.resume or str(uuid.uuid4())
    home = turn.env.get("GEMINI_CLI_HOME") or turn.env.get("HOME") or str(Path.home())
    session = {"home": home, "id": conversation, "resumed": bool(turn.resume)}
    (turn.scratch / SESSION).write_text(json.dumps(session))
    return [
        turn.provider.command,
        *turn.provider.args,
        "--skip-trust",
        "--approval-mode=yolo",
        *flags(options, model="--model"),
        f"--{'resume' if turn.resume else 'session-id'}={conversation}",
    ]


def _recorded(scratch: Path, since: float) -> Report:
    """From the transcript that Gemini CLI keeps, where a message is repeated as it grows."""
    session = next(stream.records(scratch / SESSION), Json())
    if not session:
        return Report()
    conversation = session["id"].text
    messages: dict[str, Usage] = {}
    pattern = f".gemini/tmp/*/chats/session-*-{conversation[:8]}.jsonl"
    for transcript in Path(session["home"].text).glob(pattern):
        for entry in stream.records(transcript):
            if (tokens := entry["tokens"]) and (entry["timestamp"].time or 0) >= since:
                cached = tokens["cached"].count
                output = tokens["output"].count + tokens["thoughts"].count
                messages[entry["id"].text] = Usage(tokens["input"].count - cached, cached, output)
    return Report(conversation if messages else "", usage=stream.total(messages.values()))
