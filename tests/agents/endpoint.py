"""A model endpoint on loopback whose replies come from a test's own function."""

import contextlib
import json
import threading
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents.wire import Request, api_at


@dataclass
class Shell:
    command: str


@dataclass
class Text:
    text: str


@dataclass
class Refuse:
    status: int
    retry_after: int | None = None


@dataclass
class Hold:
    """Keeps the CLI waiting until `release()`, and then answers with `then`."""

    then: Shell | Text | Refuse
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()


def steps(*replies):
    """A script that answers each prompt with these replies, one after each command."""
    return lambda request: replies[min(len(request.outputs), len(replies) - 1)]


class Endpoint(ThreadingHTTPServer):
    """Set `script` to a function from a `Request` to a reply; `requests` has all that it got."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = steps(Text("Done."))
        self.requests = []
        self.faults = []
        self.holds = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for hold in self.holds:
            hold.release()
        self.shutdown()
        self.server_close()
        assert not self.faults, "the script raised:\n" + self.faults[0]

    def reply_to(self, request: Request):
        if request.aside:
            return Text("Untitled")
        self.requests.append(request)
        try:
            reply = self.script(request)
        except Exception:
            self.faults.append(traceback.format_exc())
            return Refuse(400)
        if not isinstance(reply, Hold):
            return reply
        self.holds.append(reply)
        reply.reached.set()
        reply.released.wait()
        return reply.then


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = api_at(self.path)
        if api is None:
            return self.send(404, "application/json", "{}")
        request = api.parse(self.path, json.loads(raw))
        match self.server.reply_to(request):
            case Refuse(status, wait):
                body = json.dumps(api.error(status, wait))
                return self.send(status, "application/json", body, wait)
            case Shell(command):
                events = api.shell(request, command)
            case Text(text):
                events = api.text(request, text)
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        return self.send(200, "text/event-stream", stream)

    def do_GET(self):
        self.send(404, "application/json", "{}")

    def send(self, status, content_type, text, retry_after=None):
        # Tests kill CLIs that are waiting for a reply.
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(text.encode())))
            if retry_after is not None:
                self.send_header("Retry-After", str(retry_after))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
