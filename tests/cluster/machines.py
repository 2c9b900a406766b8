"""A Temporal server that belongs to no city, and hosts in network namespaces."""

import copy
import json
import os
import shutil
import subprocess

from gascity.city.layout import Layout
from gascity.orchestrator.server import SETTINGS, free_ports
from gascity.work.access import open_store
from tests.harness import unique, until

HUB = os.environ.get("GC_TEST_HUB", "")
"""The address of the bridge that tests/cluster/run makes."""


class TemporalCluster:
    def __init__(self, binary, directory, *options):
        ip, port = HUB or "127.0.0.1", free_ports([0])[0]
        self.address, self.namespace = f"{ip}:{port}", "cities"
        self.table = f'[temporal]\naddress = "{self.address}"\nnamespace = "{self.namespace}"\n'
        self._binary, self._env = binary, {"HOME": str(directory)}
        # Its parts reach each other on loopback. With a hub, there is no other network.
        argv = [binary, "server", "start-dev", "--headless", "--port", str(port)]
        argv += ["--ip", "0.0.0.0" if HUB else ip]
        argv += [f"--dynamic-config-value={k}={json.dumps(v)}" for k, v in SETTINGS.items()]
        log = directory / "temporal.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*argv, "--namespace", self.namespace, *options],
                env=self._env,
                stdout=output,
                stderr=output,
            )
        until(lambda: "Temporal Server:" in log.read_text(), "the cluster")

    def ask(self, *argv):
        where = ["--address", self.address, "--namespace", self.namespace, "-o", "json"]
        return json.loads(subprocess.check_output([self._binary, *argv, *where], env=self._env))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def copied(city, root, *, with_runtime):
    """The harness's view of a copy of a city's directory."""
    other = copy.copy(city)
    other.root, other.layout = root, Layout(root)
    root.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cp", "-a", city.root, root], check=True)
    if not with_runtime:
        shutil.rmtree(other.layout.runtime)
    other.store = open_store(other.layout)
    return other


def ip(command, *, inside=()):
    subprocess.run([*inside, "ip", *command.split()], check=True)


class Host:
    """`gc worker` in a network namespace and a copy of the city, both its own."""

    def __init__(self, city, number, *pools):
        self.city = copied(city, city.root.parent / f"host{number}" / "city", with_runtime=False)
        # The namespace lasts as long as this process, which ends with the test's.
        self._holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._holder.stdout.readline()
        self.inside = ["nsenter", f"--net=/proc/{self._holder.pid}/ns/net"]
        self._cable = unique("v")
        ip(f"link add {self._cable} type veth peer name eth0 netns {self._holder.pid}")
        ip(f"link set {self._cable} up master hub")
        ip(f"address add {HUB.rpartition('.')[0]}.{10 + number}/24 dev eth0", inside=self.inside)
        ip("link set eth0 up", inside=self.inside)
        self.city.layout.prepare()
        with (self.city.layout.runtime / "orchestrator.log").open("w") as log:
            self.process = subprocess.Popen(
                [*self.inside, "gc", "worker", *(f"--pool={pool}" for pool in pools)],
                cwd=self.city.root,
                env=self.city.env,
                stdout=log,
                stderr=log,
            )

    def await_ready(self):
        until(lambda: "ready;" in self.city.log() or self.process.poll() is not None, "a worker")
        assert self.process.poll() is None, self.city.log()
        with self.city.store.read() as db:
            self.name = db.host

    def cut_off(self):
        """Packets vanish, as they do when a switch fails."""
        ip(f"link set {self._cable} nomaster")

    def reconnect(self):
        ip(f"link set {self._cable} master hub")

    def close(self):
        self.reconnect()
        self.city.gc("stop")
        self.process.wait()
        ip(f"link delete {self._cable}")
        self._holder.communicate()
