"""A dashboard for tests to talk to."""

import http.client
from contextlib import contextmanager
from threading import Thread
from urllib.parse import urlencode, urlsplit

from gascity.dashboard.server import Dashboard


class Client:
    def __init__(self, link):
        self.link, self._parts = link, urlsplit(link)
        self.host = self._parts.netloc

    def ask(self, path="", *, form=None, **headers):
        """The response, unread. A path that starts with a slash goes without the token."""
        connection = http.client.HTTPConnection(self.host, timeout=60)
        whole = path if path.startswith("/") else self._parts.path + path
        headers |= {"Connection": "close"}
        connection.request("POST" if form else "GET", whole, form and urlencode(form), headers)
        return connection.getresponse()

    def page(self, path="", status=200):
        with self.ask(path) as response:
            text = response.read().decode()
        assert response.status == status, text
        return text

    def post(self, path, **form):
        return self.ask(path, form=form, Origin=f"http://{self.host}")


@contextmanager
def serving(layout):
    server = Dashboard(layout)
    thread = Thread(target=server.serve_until_stopped)
    thread.start()
    try:
        yield Client(server.link)
    finally:
        server.stop()
        thread.join()
