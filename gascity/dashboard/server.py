"""Serves a city's dashboard on loopback."""

import asyncio
import secrets
import socket
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Thread
from types import FrameType

import uvicorn

from gascity.city.layout import Layout
from gascity.dashboard.changes import Changes
from gascity.dashboard.guard import HOSTS, Guard
from gascity.dashboard.routes import application
from gascity.errors import GasCityError
from gascity.work.access import open_store


class Dashboard(uvicorn.Server):
    """It listens from the moment that it is made, so its link can be used at once."""

    def __init__(self, layout: Layout, port: int = 0) -> None:
        self._layout, self._changes = layout, Changes(open_store(layout))
        # asyncio turns off Nagle's algorithm, and its 40 ms delays, only if the protocol is named.
        self._socket = socket.socket(proto=socket.IPPROTO_TCP)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            self._socket.bind((HOSTS[0], port))
            self._socket.listen()
        except OSError as error:
            self._socket.close()
            raise GasCityError(
                f"cannot listen on port {port}: {error.strerror}; choose another, or omit --port"
            ) from None
        token, port = secrets.token_urlsafe(16), self._socket.getsockname()[1]
        self.link = f"http://{HOSTS[0]}:{port}/{token}/"
        config = uvicorn.Config(
            Guard(application(layout, self._changes), token, port),
            access_log=False,  # It would hold the token.
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            date_header=False,
        )
        super().__init__(config)
        self._wake: Callable[[], object] = lambda: None

    def serve_until_stopped(self) -> None:
        self.run([self._socket])

    async def main_loop(self) -> None:
        """Uvicorn's own wakes ten times a second to see whether it should stop."""
        loop, asked = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(asked.set)
        if not self.should_exit:
            await asked.wait()
        self._changes.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.stop()

    def stop(self) -> None:
        """It may be called from any thread."""
        self.should_exit = True
        self._wake()

    @contextmanager
    def opened_in_browser(self) -> Iterator[None]:
        """By way of a private file, since other users can read a browser's command line."""
        with NamedTemporaryFile("w", dir=self._layout.runtime, suffix=".html") as page:
            page.write(f'<meta http-equiv="refresh" content="0;url={self.link}">')
            page.flush()
            # A browser in the terminal returns only when it is closed.
            Thread(target=webbrowser.open, args=[Path(page.name).as_uri()], daemon=True).start()
            yield
