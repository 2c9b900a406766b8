"""As much of three makers' streaming APIs as their CLIs need."""

import json
import re
import time
import uuid
from dataclasses import dataclass
from http import HTTPStatus

# What every reply says that it used. INPUT does not include CACHED.
INPUT, CACHED, OUTPUT = 1000, 200, 50

CLIS_OWN_CONTEXT = re.compile(r"\s*<(system-reminder|environment_context|session_context)>")


@dataclass
class Request:
    model: str
    history: list[tuple[str, str]]
    """Oldest first: ("user", text), ("assistant", text) and ("output", a command's output)."""
    body: dict
    aside: bool
    """The CLI asks for its own purposes, such as a title. No script sees these."""

    def __post_init__(self):
        self.history = [item for item in self.history if not CLIS_OWN_CONTEXT.match(item[1])]

    @property
    def prompts(self):
        return [text for kind, text in self.history if kind == "user"]

    @property
    def prompt(self):
        return self.prompts[-1]

    @property
    def outputs(self):
        """What each command printed since the latest prompt."""
        last = max(i for i, (kind, _) in enumerate(self.history) if kind == "user")
        return [text for kind, text in self.history[last:] if kind == "output"]


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def flat(content):
    return "\n".join(block.get("text", "") for block in blocks(content))


class Anthropic:
    path = r"/v1/messages(\?.*)?"

    def parse(self, path, body):
        history = []
        for message in body["messages"]:
            for block in blocks(message["content"]):
                if block["type"] == "tool_result":
                    history.append(("output", flat(block.get("content", ""))))
                elif block["type"] == "text" and message["role"] != "system":
                    history.append((message["role"], block["text"]))
        return Request(body["model"], history, body, aside=not body.get("tools"))

    def text(self, request, text):
        delta = {"type": "text_delta", "text": text}
        return self.message(request, {"type": "text", "text": ""}, delta, "end_turn")

    def shell(self, request, command):
        name = "bash" if any(t["name"] == "bash" for t in request.body["tools"]) else "Bash"
        block = {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": {}}
        arguments = json.dumps({"command": command, "description": "Run a command"})
        delta = {"type": "input_json_delta", "partial_json": arguments}
        return self.message(request, block, delta, "tool_use")

    def message(self, request, block, delta, stop):
        usage = {"input_tokens": INPUT, "cache_read_input_tokens": CACHED, "output_tokens": 1}
        message = {"id": new_id("msg"), "type": "message", "role": "assistant", "content": []}
        return [
            {
                "type": "message_start",
                "message": message | {"model": request.model, "usage": usage},
            },
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": stop},
                "usage": {"output_tokens": OUTPUT},
            },
            {"type": "message_stop"},
        ]

    def error(self, status, retry_after):
        kind = {401: "authentication_error", 429: "rate_limit_error"}.get(status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": HTTPStatus(status).phrase}}


class OpenAI:
    path = r"/v1/responses"

    def parse(self, path, body):
        history = []
        for item in body["input"]:
            if item.get("type", "").endswith("_call_output"):
                history.append(("output", flat(item["output"])))
            elif item.get("role") in ("user", "assistant"):
                history += [(item["role"], b.get("text", "")) for b in blocks(item["content"])]
        return Request(body["model"], history, body, aside="format" in body.get("text", {}))

    def text(self, request, text):
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        return self.response(item)

    def shell(self, request, command):
        arguments = json.dumps({"cmd": command, "yield_time_ms": 30_000})
        call = {"call_id": new_id("call"), "name": "exec_command", "arguments": arguments}
        return self.response({"type": "function_call"} | call)

    def response(self, item):
        usage = {
            "input_tokens": INPUT + CACHED,
            "input_tokens_details": {"cached_tokens": CACHED},
            "output_tokens": OUTPUT,
            "total_tokens": INPUT + CACHED + OUTPUT,
        }
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": new_id("resp"), "usage": usage}},
        ]

    def error(self, status, retry_after):
        if retry_after and retry_after >= 3600:
            resets_at = int(time.time()) + retry_after
            return {"error": {"type": "usage_limit_reached", "resets_at": resets_at}}
        code = {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(status, "server_error")
        wait = f". Please try again in {retry_after}s." if retry_after else ""
        return {"error": {"code": code, "message": HTTPStatus(status).phrase + wait}}


class Gemini:
    path = r"/v1beta/models/([^:]+):streamGenerateContent.*"

    def parse(self, path, body):
        history = []
        for content in body["contents"]:
            for part in content["parts"]:
                if "functionResponse" in part:
                    response = part["functionResponse"]["response"]
                    history.append(("output", "\n".join(map(str, response.values()))))
                elif "text" in part:
                    role = "user" if content["role"] == "user" else "assistant"
                    history.append((role, part["text"]))
        return Request(re.match(self.path, path)[1], history, body, aside=not body.get("tools"))

    def text(self, request, text):
        return self.chunk({"text": text})

    def shell(self, request, command):
        call = {"name": "run_shell_command", "args": {"command": command}}
        return self.chunk({"functionCall": call})

    def chunk(self, part):
        usage = {
            "promptTokenCount": INPUT + CACHED,
            "cachedContentTokenCount": CACHED,
            "candidatesTokenCount": OUTPUT,
            "totalTokenCount": INPUT + CACHED + OUTPUT,
        }
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return [{"candidates": [candidate], "usageMetadata": usage}]

    def error(self, status, retry_after):
        name = {401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}.get(status, "INTERNAL")
        error = {"code": status, "message": HTTPStatus(status).phrase, "status": name}
        if retry_after:
            kind = "type.googleapis.com/google.rpc.RetryInfo"
            error["details"] = [{"@type": kind, "retryDelay": f"{retry_after}s"}]
        return {"error": error}


def api_at(path):
    apis = (Anthropic(), OpenAI(), Gemini())
    return next((api for api in apis if re.fullmatch(api.path, path)), None)
