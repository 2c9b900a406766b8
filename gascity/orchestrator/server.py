"""The city's own Temporal server. Like a session, it is detached, and adopted if it is alive."""

import json
import os
import re
import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from activities import names
from gascity.errors import GasCityError
from gascity.files import replace_text
from gascity.sessions.process import Process, tail

HOST = "127.0.0.1"
NAMESPACE = "default"
PATIENCE = 60
DATABASE = "temporal.db"
DAMAGED = re.compile("SQL logic error|disk image is malformed|file is not a database")

# The store is the record, so Temporal's database need not wait for the disk.
PRAGMAS = ("journal_mode=WAL", "synchronous=NORMAL")
SETTINGS: dict[str, object] = {
    # By default the server hands out a workflow's tasks at most 20 times a second.
    "history.transferProcessorMaxPollRPS": 1000,
    "history.transferProcessorMaxPollHostRPS": 5000,
    # By default a timer can fire a second late.
    "history.timerProcessorMaxTimeShift": "50ms",
    # By default a workflow task fails if 100 events come in during it, as a large pool's can.
    "history.maximumBufferedEventsBatch": 3000,
    "system.forceSearchAttributesCacheRefreshOnRead": False,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    # Its HTTP API would take a cross-origin POST from any web page. The UI does not use it.
    "frontend.httpAllowedHosts": ["none.invalid"],
}
# Its request handlers' stacks are deep, and would be shrunk at each collection and grown again.
GO_RUNTIME = {"GODEBUG": "gcshrinkstackoff=1"}


@dataclass(frozen=True)
class Endpoint:
    pid: int | None
    """None for a cluster that is not the city's own."""
    address: str
    namespace: str
    ui_url: str

    def page_of(self, identity: str, run: str) -> str:
        workflow = quote(names.workflow_id(identity, run), safe="")
        return self.ui_url and f"{self.ui_url}/namespaces/{self.namespace}/workflows/{workflow}"


class Server:
    def __init__(self, directory: Path, cluster: dict[str, Any]) -> None:
        """Given a `[temporal]` table, it starts nothing, and leads to that cluster instead."""
        self.cluster = cluster
        self.process = Process(directory)
        self._ports = directory / "ports.json"

    def endpoint(self) -> Endpoint | None:
        """None unless it is running, or there is a cluster."""
        pid = self.process.pid()
        if pid is None or not self.process.alive():
            return self._of_cluster() if self.cluster else None
        grpc, ui = json.loads(self._ports.read_text())
        return Endpoint(pid, f"{HOST}:{grpc}", NAMESPACE, f"http://{HOST}:{ui}")

    def _of_cluster(self) -> Endpoint:
        namespace, ui_url = self.cluster.get("namespace"), self.cluster.get("ui_url", "")
        return Endpoint(None, self.cluster["address"], namespace or NAMESPACE, ui_url.rstrip("/"))

    def launch(self) -> None:
        """Start it unless it is alive, on the ports that it had before if they are free."""
        from gascity.orchestrator.binary import temporal_binary

        if self.cluster or self.process.alive():
            return
        binary = temporal_binary()
        self.process.reserve()
        try:
            ports = free_ports(
                json.loads(self._ports.read_text()) if self._ports.exists() else [0, 0]
            )
            replace_text(self._ports, json.dumps(ports))
            argv = [str(binary), "server", "start-dev", "--db-filename", DATABASE]
            argv += ["--ip", HOST, "--port", str(ports[0]), "--ui-port", str(ports[1])]
            argv += ["--log-level", "error", "--disable-config-file"]
            argv += [f"--search-attribute={name}=Keyword" for name in names.ATTRIBUTES]
            argv += [f"--sqlite-pragma={pragma}" for pragma in PRAGMAS]
            argv += [f"--dynamic-config-value={k}={json.dumps(v)}" for k, v in SETTINGS.items()]
            env = {"PATH": os.defpath, "HOME": str(self.process.directory)} | GO_RUNTIME
            self.process.spawn(argv, env, self.process.directory, record_exit=False)
        finally:
            self.process.let_go()

    def ready(self) -> Endpoint:
        """Wait until it serves. Another process can take a port first, so it gets further tries."""
        if self.cluster:
            self.stop()  # The one that it had before the cluster was named.
            return self._of_cluster()
        for _ in range(3):
            self.launch()
            deadline = time.monotonic() + PATIENCE
            while self.process.alive() and time.monotonic() < deadline:
                if "Temporal Server:" in tail(self.process.stdout, 4096) and (
                    up := self.endpoint()
                ):
                    return up
                time.sleep(0.01)
            self.stop()
            if DAMAGED.search(tail(self.process.stderr, 4096)):
                self._set_database_aside()
        raise GasCityError(
            f"the Temporal server did not start: {tail(self.process.stderr, 600).strip()}"
        )

    def _set_database_aside(self) -> None:
        """A server that dies while making one never finishes it. Runs go on from the store."""
        for file in self.process.directory.glob(f"{DATABASE}*"):
            file.replace(file.with_name(f"damaged-{file.name}"))

    def stop(self) -> None:
        from gascity.sessions import trees

        trees.end([self.process], grace=0)


def free_ports(preferred: list[int]) -> list[int]:
    ports = []
    with ExitStack() as held:
        for port in preferred:
            probe = held.enter_context(socket.socket())
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            with suppress(OSError):
                probe.bind((HOST, port))
            if not probe.getsockname()[1]:
                probe.bind((HOST, 0))
            ports.append(probe.getsockname()[1])
    return ports
