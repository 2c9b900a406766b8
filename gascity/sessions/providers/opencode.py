"""OpenCode."""

import contextlib
import json
import re
import sqlite3
import uuid
from collections.abc import Mapping
from pathlib import Path

from gascity.city.model import Provider
from gascity.errors import GasCityError
from gascity.sessions.providers import sandbox, stream
from gascity.sessions.providers.adapter import Adapter, Invocation, Report, Turn, Usage
from gascity.sessions.providers.options import NAME, Schema, checked, flags
from gascity.sessions.providers.stream import EventReader, Json, Trouble

OPTIONS: Schema = {"model": NAME, "effort": NAME, "permission_mode": tuple(sandbox.MODES)}
LACKING = "OpenCode has no sandbox"
RATE_LIMIT = re.compile(r"too many requests|rate.?limit|usage limit|quota", re.IGNORECASE)
SESSION = "opencode-session.json"
CONFIG = "OPENCODE_CONFIG_CONTENT"


class OpenCode(Adapter):
    def headless(self, turn: Turn) -> Invocation:
        # A title saves a request to the model, and only the log tells of a retry.
        run = ["run", "--format=json", "--title=Gas City", "--print-logs", "--log-level=ERROR"]
        argv = [turn.provider.command, *turn.provider.args, *run, *_flags(turn)]
        argv += flags(checked(turn, OPTIONS), effort="--variant")
        # It believes PWD over the directory that it is started in.
        return Invocation(argv, {"PWD": str(turn.work_dir)})

    def interactive(self, turn: Turn) -> Invocation:
        argv = [turn.provider.command, *turn.provider.args, *_flags(turn)]
        # It cannot be given a conversation's id, so an agent's name marks the one that is ours.
        agent = f"gascity-{uuid.uuid4().hex[:8]}"
        config = Json.parse(turn.env.get(CONFIG) or "{}").value
        if not isinstance(config, dict):
            raise GasCityError(f'provider "{turn.provider.name}": {CONFIG} is not a JSON object')
        variant = {"variant": turn.options["effort"]} if turn.options.get("effort") else {}
        config.setdefault("agent", {})[agent] = {"mode": "primary"} | variant
        config |= {"default_agent": agent, "autoupdate": False}
        home = turn.env.get("HOME") or Path.home()
        data = Path(turn.env.get("XDG_DATA_HOME") or Path(home, ".local", "share"))
        session = {"database": str(data / "opencode" / "opencode.db"), "agent": agent}
        (turn.scratch / SESSION).write_text(json.dumps(session | {"resumed": turn.resume}))
        return Invocation(argv, {CONFIG: json.dumps(config)})

    def reader(self, scratch: Path | None = None) -> "OpenCodeReader":
        return OpenCodeReader()

    def render(self, line: str) -> str:
        event = Json.parse(line)
        part = event["part"]
        match event["type"].text:
            case "text":
                return stream.brief(part["text"].text)
            case "tool_use":
                state = part["state"]
                output = stream.tool_output(state["output"].text or state["error"].text)
                return f"{stream.tool_call(part['tool'].text, state['input'])}\n{output}".rstrip()
            case "error":
                return stream.brief(f"error: {event['error']['data']['message'].text}")
        return ""

    def diagnose(self, provider: Provider, env: Mapping[str, str]) -> list[tuple[bool, str]]:
        return sandbox.findings(provider, env, LACKING)

    def idle(self, screen: str, scratch: Path) -> bool:
        foot = stream.foot(screen, 5)
        return "╹▀" in foot and "commands" in foot and not re.search(r"esc .*interrupt", foot)

    def recall(self, scratch: Path) -> Report:
        session = next(stream.records(scratch / SESSION), Json())
        query = """
            SELECT session_id, data FROM message
            WHERE session_id IN (SELECT id FROM session WHERE agent = ? OR id = ?)
            ORDER BY time_created
        """
        uri = Path(session["database"].text).absolute().as_uri() + "?mode=ro"
        try:
            with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
                ours = (session["agent"].text, session["resumed"].text)
                rows = database.execute(query, ours).fetchall()
        except sqlite3.Error:
            return Report()
        messages = (Json.parse(data) for _, data in rows)
        usage = stream.total(_usage(message) for message in messages if message["tokens"])
        return Report(rows[-1][0] if rows else "", usage=usage)


class OpenCodeReader(EventReader):
    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Usage] = []
        self.last_event = 0.0

    def note(self, event: Json) -> None:
        self.conversation = self.conversation or event["sessionID"].text
        self.last_event = event["timestamp"].count / 1000
        match event["type"].text:
            case "step_start":
                self.trouble, self.completed = None, False
            case "text":
                self.last_text = event["part"]["text"].text
            case "step_finish":
                self.steps.append(_usage(event["part"]))
                self.completed = event["part"]["reason"].text != "tool-calls"
            case "error":
                self._error(event["error"])

    def _error(self, error: Json) -> None:
        data, name = error["data"], error["name"].text
        status = 401 if name == "ProviderAuthError" else data["statusCode"].count
        wait = data["responseHeaders"]["retry-after"].text
        self.trouble = Trouble(
            stream.BY_STATUS.get(status, "failed"),
            data["message"].text or name,
            self.last_event + int(wait) if wait.isdecimal() else None,
        )

    def trouble_outside_stream(self, exit_code: int | None, stderr: str) -> Trouble | None:
        if "Session not found" in stderr:
            return Trouble("unknown_conversation", "Session not found")
        logged = r'timestamp=(\S+) .*"stream error".* session\.id=(\S+) .*error\.error=(.*)'
        errors = re.findall(logged, stderr)
        if self.trouble or not errors:
            return None
        when, conversation, message = errors[-1]
        self.conversation = self.conversation or conversation
        # It would wait for as long as it is told to, and does not say how long that is.
        if (Json(when).time or 0) > self.last_event and RATE_LIMIT.search(message):
            return Trouble("rate_limited", message.strip('"'))
        return None

    def usage(self, exited: bool) -> Usage | None:
        return stream.total(self.steps)


def _flags(turn: Turn) -> list[str]:
    options = checked(turn, OPTIONS)
    sandbox.mode_of(turn, LACKING)
    resume = [f"--session={turn.resume}"] if turn.resume else []
    return ["--auto", *flags(options, model="--model"), *resume]


def _usage(step: Json) -> Usage:
    tokens = step["tokens"]
    sent = tokens["input"].count + tokens["cache"]["write"].count
    output = tokens["output"].count + tokens["reasoning"].count
    # It prices a model that it does not know at zero.
    cost = (step["cost"].number or None) if sent or output else 0.0
    return Usage(sent, tokens["cache"]["read"].count, output, cost)
