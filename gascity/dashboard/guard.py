"""Who may see the dashboard: only a browser on this machine that was given the link.

The token is the first part of every path. A cookie would also be sent to whatever listens on any
other loopback port, and an agent's development server may be one.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOSTS = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'self';"
    " frame-ancestors 'none'",
    # Not `no-referrer`, under which browsers blank the Origin of a form's POST.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._root = app, f"/{token}"
        # A browser leaves the default port out.
        self._hosts = {f"{host}:{port}".removesuffix(":80") for host in HOSTS}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal + "\n", 403) if refusal else self._app
        await app({**scope, "root_path": self._root}, receive, send_guarded)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        if host not in self._hosts:
            return "The dashboard answers only at the address that `gc dashboard` printed."
        if origin != f"http://{host}" and (origin or scope["method"] not in ("GET", "HEAD")):
            return "The dashboard takes requests only from its own pages."
        first = "/".join(scope["path"].split("/")[:2])
        if not compare_digest(first.encode(), self._root.encode()):
            return "Open the whole link that `gc dashboard` printed. Each start makes a new one."
        return ""
