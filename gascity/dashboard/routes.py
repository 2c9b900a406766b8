"""Which page is at which path, how it is rendered, and the one thing that a page can change."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote

import jinja2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from gascity.city.layout import Layout
from gascity.dashboard import city_pages, run_pages
from gascity.dashboard.changes import Changes
from gascity.dashboard.visit import Visit
from gascity.durations import spell
from gascity.errors import GasCityError, NotFoundError
from gascity.orchestrator import control
from gascity.store import settings
from gascity.store.database import StoreError
from gascity.work.access import acting, open_store
from gascity.work.gates import decisions
from gascity.work.labels import CITY_NAME

Page = Callable[[Visit], dict[str, Any]]

PAGES: dict[str, Page] = {
    "/": city_pages.overview,
    "/runs": run_pages.runs,
    "/runs/{id:path}": run_pages.run,
    "/steps/{id:path}": run_pages.step,
    "/sessions/{id}": run_pages.session,
    "/agents": city_pages.agents,
    "/orders": city_pages.orders,
    "/events": city_pages.events,
}
"""A page's template has the name of its function."""
STATUSES: dict[type[Exception], int] = {NotFoundError: 404, StoreError: 503}
LARGEST_FORM = 64 << 10


def _clock(moment: float, seconds: bool = False) -> str:
    """A time of day and not an age, which would go stale on a page that nothing changes."""
    then = time.localtime(moment)
    day = (
        "" if then[:3] == time.localtime()[:3] else f"{time.strftime('%b', then)} {then.tm_mday}, "
    )
    return day + time.strftime("%H:%M:%S" if seconds else "%H:%M", then)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "clock": _clock,
    "spell": spell,
    "segment": lambda text: quote(text, safe=""),
    "number": "{:,}".format,
    "token": lambda state: state.replace(" ", "-"),
}


def application(layout: Layout, changes: Changes) -> Starlette:
    store = open_store(layout)

    def render(request: Request, name: str, status: int, /, **shown: Any) -> Response:
        html = _TEMPLATES.get_template(f"{name}.html").render(
            {"city": layout.root.name} | shown,
            page=name,
            root=request.scope["root_path"],
            running=control.running(layout),
            temporal=control.server_of(layout).endpoint(),
        )
        return HTMLResponse(html.encode(errors="replace"), status)

    def showing(page: Page) -> Callable[[Request], Response]:
        def endpoint(request: Request) -> Response:
            with store.read() as db:
                subject = request.path_params.get("id", "")
                shown = page(Visit(layout, db, subject, request.query_params))
                city = settings.get(db, CITY_NAME, layout.root.name)
            return render(request, page.__name__, 200, city=city, now=db.now, **shown)

        return endpoint

    def record(gate: str, approved: bool, reason: str) -> None:
        with acting(store) as db:
            decisions.decide(db, gate, approved=approved, reason=reason)

    async def decide(request: Request) -> Response:
        form = await _form(request)
        if form.get("verdict") not in ("approve", "reject"):
            raise HTTPException(400, "The verdict must be approve or reject.")
        gate, reason = request.path_params["id"], form.get("reason", "").strip()
        await run_in_threadpool(record, gate, form["verdict"] == "approve", reason)
        back = f"runs/{quote(form['run'], safe='')}" if form.get("run") else ""
        return RedirectResponse(f"{request.scope['root_path']}/{back}", 303)

    async def stream(request: Request) -> Response:
        return StreamingResponse(changes.stream(), media_type="text/event-stream")

    def problem(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return render(request, "problem", error.status_code, message=error.detail)
        status = STATUSES.get(type(error), 409)
        return render(request, "problem", status, message=str(error))

    return Starlette(
        routes=[
            *(Route(path, showing(page)) for path, page in PAGES.items()),
            Route("/gates/{id:path}", decide, methods=["POST"]),
            Route("/changes", stream),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers={GasCityError: problem, HTTPException: problem},
    )


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_FORM:
            raise HTTPException(413, "That reason is too long.")
    return dict(parse_qsl(body.decode(errors="replace")))
