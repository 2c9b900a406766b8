"""The baseline: a plain workflow of empty activities, with a plain worker."""

import asyncio
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from gascity.orchestrator.binary import temporal_binary
from gascity.orchestrator.server import HOST, Server, free_ports


@activity.defn
async def nothing() -> None:
    pass


@workflow.defn(sandboxed=False)
class Chain:
    @workflow.run
    async def run(self, length: int) -> None:
        for _ in range(length):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(minutes=5))


@contextmanager
def stock_server() -> Iterator[str]:
    """`temporal server start-dev --db-filename`, with nothing else set but its ports."""
    port, ui_port = free_ports([0, 0])
    with tempfile.TemporaryDirectory(prefix="gc-bench-") as directory:
        argv = [str(temporal_binary()), "server", "start-dev", "--db-filename", "temporal.db"]
        argv += ["--ip", HOST, "--port", str(port), "--ui-port", str(ui_port)]
        with subprocess.Popen(
            argv,
            cwd=directory,
            env={"HOME": directory},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            try:
                assert server.stdout and any("Temporal Server:" in line for line in server.stdout)
                yield f"{HOST}:{port}"
            finally:
                server.kill()


@contextmanager
def tuned_server() -> Iterator[str]:
    """The server as `gc start` runs it."""
    with tempfile.TemporaryDirectory(prefix="gc-bench-") as directory:
        server = Server(Path(directory), None)
        try:
            yield server.ready().address
        finally:
            server.stop()


def seconds_for_chains(address: str, length: int, count: int = 1) -> float:
    async def measure() -> float:
        client, queue = await Client.connect(address), uuid.uuid4().hex

        async def chains(length: int, count: int) -> None:
            await asyncio.gather(
                *(
                    client.execute_workflow(
                        Chain.run, length, id=uuid.uuid4().hex, task_queue=queue
                    )
                    for _ in range(count)
                )
            )

        async with Worker(
            client,
            task_queue=queue,
            workflows=[Chain],
            activities=[nothing],
            workflow_runner=UnsandboxedWorkflowRunner(),
        ):
            await chains(3, 1)
            start = time.perf_counter()
            await chains(length, count)
            return time.perf_counter() - start

    return asyncio.run(measure())
