"""The largest runs take minutes, and are in benchmarks/size.py. These try the same mechanisms."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from itertools import groupby

import psutil
import pytest
from temporalio.api.enums.v1 import EventType
from temporalio.client import Client, WorkflowFailureError
from temporalio.service import RPCError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities import names
from activities.mirror import Mirror
from gascity.orchestrator.control import server_of
from gascity.store import beads, runs, settings
from gascity.work import edit, mirror
from tests.formulas import body, check, member, step, steps
from workflows import run as run_workflow
from workflows.payloads import CONVERTER

MEGABYTE = 1 << 20


@asynccontextmanager
async def driving(city, town, root):
    """The workflow of a run of the stopped `city`, on the server of `town`. No step is launched."""
    with city.store.read() as db:
        identity = settings.identity(db)
    address = server_of(town.layout).endpoint().address
    client = await Client.connect(address, data_converter=CONVERTER)
    queue, kind = names.run_queue(identity), run_workflow.RunWorkflow
    async with Worker(
        client,
        task_queue=queue,
        workflows=[kind],
        activities=[Mirror(city.store, identity, lambda pools: None).look],
        workflow_runner=UnsandboxedWorkflowRunner(),
    ):
        yield await client.start_workflow(
            kind.run, root, id=names.workflow_id(identity, root), task_queue=queue
        )


async def activities_of(handle):
    while not (await handle.describe()).raw_description.pending_activities:
        await asyncio.sleep(0.01)


def test_a_run_loads_in_pages_and_continues_as_new_without_losing_its_place(
    city, town, monkeypatch
):
    monkeypatch.setattr(run_workflow, "LONGEST_HISTORY", 20)
    monkeypatch.setattr(run_workflow, "HEAVIEST_TASK", 4)
    monkeypatch.setattr(mirror, "PAGE", 4)
    chain = steps(*(step(f"s{n}", "", *([f"s{n - 1}"] if n else [])) for n in range(10)))
    root = city.json("formula", "cook", city.formula(chain))["root_id"]

    async def work_by_hand():
        async with driving(city, town, root) as handle:
            for n in range(10):
                while city.steps(root)[f"s{n}"].state != "released":
                    await asyncio.sleep(0.01)
                with city.store.write() as db:
                    edit.close(db, beads.get(db, city_step(db, n)))
                with suppress(RPCError):  # It may have seen the last one closed by itself.
                    await handle.signal("look")
            return await handle.result(), (
                await handle.describe()
            ).run_id != handle.first_execution_run_id

    def city_step(db, n):
        return runs.steps_of(db, root)[n].id

    assert asyncio.run(work_by_hand()) == ("pass", True)


def test_a_page_of_steps_that_need_many_others_stays_far_below_temporals_limit(city):
    first = [f"a{n}" for n in range(200)]
    dense = steps(*map(step, first), *(step(f"b{n}", "", *first) for n in range(200)))
    root = city.json("formula", "cook", city.formula(dense))["root_id"]
    pages = [mirror.exchange(city.store, mirror.Look(root))]
    while pages[-1].more:
        pages.append(mirror.exchange(city.store, mirror.Look(root, 0, pages[-1].revision)))
    assert [node.id for page in pages for node in page.nodes] == [
        row.id for row in city.steps(root).values()
    ]
    sizes = [CONVERTER.payload_converter.to_payloads([page])[0].ByteSize() for page in pages]
    assert max(sizes) < 256 * 1024 < sum(sizes)


def test_a_workflow_task_ends_although_steps_keep_ending_before_their_activities_return(
    city, town, monkeypatch
):
    wide = steps(*(step(f"s{n}") for n in range(100)))
    root = city.sling(city.formula(wide))
    waiting, ending = [city.steps(root)[f"s{n}"].id for n in range(100)], []

    def exchange_once_more_have_ended(store, look):
        with store.write() as db:
            for bead in ending[:10]:
                edit.close(db, beads.get(db, bead))
        del ending[:10]
        return mirror.exchange(store, look)

    monkeypatch.setattr("activities.mirror.exchange", exchange_once_more_have_ended)

    async def history():
        async with driving(city, town, root) as handle:
            await activities_of(handle)
            ending.extend(waiting)
            await handle.signal("look")
            assert await handle.result() == "pass"
            return [event.event_type for event in (await handle.fetch_history()).events]

    # Each step that ends can leave the server an event to hold back until the task is over, and a
    # cluster fails the task at a hundred.
    tasks = groupby(asyncio.run(history()), EventType.EVENT_TYPE_WORKFLOW_TASK_COMPLETED.__eq__)
    dropped = EventType.EVENT_TYPE_ACTIVITY_TASK_CANCEL_REQUESTED
    assert max(list(kinds).count(dropped) for _, kinds in tasks) == 10


def test_a_step_that_a_failure_withdraws_is_not_started_when_many_others_end_with_it(city, town):
    inside = member("scope") | {"gc.continuation_group": "one"}
    others = [f"s{n}" for n in range(20)]
    formula = steps(
        *(step(name, metadata=inside) for name in "ab"), body("scope", "a", "b"), *map(step, others)
    )
    root = city.sling(city.formula(formula))
    ids = {name: row.id for name, row in city.steps(root).items()}

    async def started():
        async with driving(city, town, root) as handle:
            await activities_of(handle)
            city.bd("close", *(ids[name] for name in others))
            city.bd("update", ids["a"], "--set-metadata", "gc.outcome=fail", "--status", "closed")
            await handle.signal("look")
            with pytest.raises(WorkflowFailureError):
                await handle.result()
            return [
                json.loads(payload.data)
                for event in (await handle.fetch_history()).events
                for payload in event.activity_task_scheduled_event_attributes.input.payloads
            ]

    assert sorted(asyncio.run(started())) == sorted(ids[name] for name in ("a", *others))
    assert city.outcomes(root)["b"] == "skipped"


def test_a_megabyte_of_text_and_a_gigabyte_of_log_pass_through_in_bounded_memory(town):
    big = json.dumps({"text": "x" * MEGABYTE})
    town.write("big.json", json.dumps({"gc.output_json": big}))
    # A sparse file costs no disk, and is one endless line to whoever reads it.
    noisy = "truncate -s 1G $GC_PROCESS/stdout $GC_PROCESS/stderr"
    formula = town.formula(
        steps(
            step(
                "make", f"bd update $GC_BEAD_ID --metadata @big.json; {noisy}", notes="n" * MEGABYTE
            ),
            step(
                "use",
                "",
                "make",
                description="{{steps.make.output.text}}",
                check=check(town.script(f"{noisy}; exit 1")),
            ),
        )
    )
    orchestrator = psutil.Process(town.json("status")["orchestrator"]["pid"])
    before = orchestrator.memory_info().rss
    root = town.sling(formula)
    assert town.outcome(root) == "fail"
    assert town.launches(root) == ["make", "use", "use"]
    assert MEGABYTE < len(town.prompt(root, "use", 2)) < 2 * MEGABYTE
    assert len(town.gc("run", "show", root).stdout) < MEGABYTE
    assert len(town.gc("session", "peek", town.sessions(root)[0].id).stdout) < 8 * MEGABYTE
    assert orchestrator.memory_info().rss - before < 200 * MEGABYTE
