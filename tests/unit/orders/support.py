"""What the tests of orders share: order files, their firings, and a city's own Temporal server."""

import asyncio
import textwrap
from datetime import datetime

import psutil
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.service import RPCError

from activities import names
from activities.order import schedule_id
from gascity.city.load import load_city
from gascity.city.orders.catalog import load_catalog
from gascity.orchestrator.control import server_of
from gascity.store import events, orders, settings
from gascity.store.orders import ORDERS
from gascity.work.orders.standing import register
from tests.harness import unique, until

STEP = '[[steps]]\nid = "work"\ntitle = "Work"\n'
WAITING_STEP = STEP + 'description = "$ await go"\n'


def at(text):
    return datetime.fromisoformat(text).timestamp()


class Desk:
    """A city's orders. It takes away those that it wrote, since a shared city outlives a test."""

    def __init__(self, city):
        self.city = city
        self.written = []

    def add(self, body, name=None):
        name = name or unique("o")
        self.place(f"orders/{name}.toml", "[order]\n" + textwrap.dedent(body))
        return name

    def place(self, path, text, **options):
        self.written.append(self.city.write(path, text, **options))

    def clear(self):
        for path in self.written:
            path.unlink(missing_ok=True)

    def load(self):
        """Do as the orchestrator does when it reads the files."""
        config = load_city(self.city.layout)
        catalog = load_catalog(config)
        with self.city.store.write() as db:
            register(db, config, catalog)
        return config, catalog

    def firings(self, name):
        with self.city.store.read() as db:
            return orders.history(db, name, None, 0, 0)[::-1]

    def states(self, name):
        return [firing.state for firing in self.firings(name)]

    def ended(self, name, count=1):
        """Wait until that many of an order's firings have ended; returns them."""

        def enough():
            done = [firing for firing in self.firings(name) if firing.ended_at]
            return len(done) >= count and done

        return until(enough, f"{count} firings of {name} to end")

    def standing(self, key):
        with self.city.store.read() as db:
            return ORDERS.find(db, key)

    def sql(self, statement, *values):
        with self.city.store.write() as db:
            db.run(statement, *values)

    def emit(self, event_type, subject="", **more):
        with self.city.store.write("human") as db:
            events.emit(db, event_type, subject, **more)

    def lines(self, name):
        path = self.city.root / name
        return path.read_text().splitlines() if path.exists() else []

    def alive(self, pid_file):
        pid = int(until(lambda: self.lines(pid_file))[0])
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def attention(self):
        return [concern["message"] for concern in self.city.json("status")["attention"]]

    @property
    def identity(self):
        with self.city.store.read() as db:
            return settings.identity(db)

    def temporal(self, call):
        """`call` is given a client, as someone in the Temporal UI has."""

        async def connected():
            address = server_of(self.city.layout).endpoint().address
            return await call(await Client.connect(address, data_converter=pydantic_data_converter))

        return asyncio.run(connected())

    def schedule_id(self, key):
        return schedule_id(self.identity, key)

    def on_schedule(self, key, call):
        handle = self.schedule_id(key)
        return self.temporal(lambda client: call(client.get_schedule_handle(handle)))

    def on_workflow(self, run, call):
        handle = run if "@" in run else names.workflow_id(self.identity, run)
        return self.temporal(lambda client: call(client.get_workflow_handle(handle)))

    def schedule(self, key):
        try:
            return self.on_schedule(key, lambda handle: handle.describe())
        except RPCError:
            return None

    def workflow(self, run):
        try:
            return self.on_workflow(run, lambda handle: handle.describe())
        except RPCError:
            return None
