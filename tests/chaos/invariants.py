"""What must hold after a recovery. Each check yields its violations, or waits and raises."""

import asyncio
import time
from collections import Counter, defaultdict
from contextlib import suppress

import psutil
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from activities import names
from activities.order import schedule_id
from gascity.orchestrator.control import server_of
from tests.chaos.workload import EVENT_OF, EXPECTED


def work_ends(site, errands_at_work):
    def outstanding():
        return [
            *errands_at_work(),
            *site.query(
                "SELECT subject FROM events WHERE type LIKE 'chaos.%' AND seq NOT IN"
                " (SELECT event FROM firings WHERE ended_at IS NOT NULL)"
            ),
            *site.query("SELECT id, formula, revision, epoch FROM runs WHERE outcome = ''"),
            *site.query("SELECT id FROM sessions WHERE ended_at IS NULL"),
        ]

    site.await_none(outstanding, "work stopped moving")


def the_clock_order_goes_on(site, since):
    def outstanding():
        sql = "SELECT id FROM firings WHERE key = 'clock' AND state = 'completed' AND fired_at > ?"
        stuck = site.query(
            "SELECT id, key, state FROM firings WHERE ended_at IS NULL AND fired_at < ?", since
        )
        return stuck or ([] if site.query(sql, since) else ["no firing"])

    site.await_none(outstanding, "orders stopped firing")


def commands_took_effect(site, errands):
    yield from site.complaints
    for errand in errands:
        for command, sql, values in errand.promises:
            made = len(site.query(sql, *values))
            if made > 1 or (command.acknowledged and not made):
                yield f"`{' '.join(command.argv)}` took effect {made} times"


def runs_ended_rightly(site, errands):
    notes = site.noted()
    for errand in errands:
        roots = errand.roots()
        if errand.kind == "ordered" and len(roots) != len(
            site.query(EVENT_OF, "chaos.run", errand.token)
        ):
            yield f"the event {errand.token} started {len(roots)} runs"
        for root in roots:
            expected = EXPECTED[errand.kind]
            ((outcome, reason),) = site.query("SELECT outcome, reason FROM runs WHERE id = ?", root)
            if outcome != expected.outcome:
                yield f"{errand.kind} run {root} ended as {outcome} ({reason})"
            else:
                family = site.column("SELECT id FROM runs WHERE ? IN (id, parent)", root)
                own = [n for n in notes if n.run in family]
                yield from (
                    f"{errand.kind} run {root} {wrong}" for wrong in _wrong_effects(own, expected)
                )
    for run, ends, marked in site.query(
        "SELECT id, (SELECT count(*) FROM events WHERE type = 'run.ended' AND subject = runs.id),"
        " (SELECT value = json_quote(outcome) FROM metadata WHERE bead = id AND key = 'gc.outcome')"
        " FROM runs"
    ):
        if ends != 1 or not marked:
            yield f"run {run} ended {ends} times, and its bead {'agrees' if marked else 'disagrees'}"
    for (step,) in site.query(
        "SELECT id FROM steps JOIN beads USING (id) WHERE status != 'closed'"
    ):
        yield f"step {step} is still open"


def _wrong_effects(notes, expected):
    stages = [stage.split() for stage in expected.stages.split("|")]
    done = {n.key: n.label for n in notes if n.what in ("effect", "closed")}
    # An agent that is killed just after its `bd close` has done its step without noting that.
    done |= {n.key: n.label for n in notes if n.what == "closing"}
    if Counter(done.values()) != Counter(label for stage in stages for label in stage):
        yield f"had the effects {sorted(done.values())}"
    rank = {label: number for number, stage in enumerate(stages) for label in stage}
    order = [rank.get(n.label, -1) for n in notes if n.what == "launch"]
    if expected.stages and order != sorted(order):
        yield f"launched {[n.label for n in notes if n.what == 'launch']}"


def agents_were_neither_doubled_nor_killed(site):
    notes = site.noted()
    killed = {n.session for n in notes if n.what == "killed"}
    finished = {n.session for n in notes if n.what == "effect"}
    cancelled = set(site.column("SELECT id FROM runs WHERE formula = 'cancelled'"))
    launches, closed = defaultdict(list), set()
    for note in notes:
        if note.what == "double":
            yield f"{note.key} had two live holders, the second being {note.session}"
        elif note.what == "garbled":
            yield f"{note.session} was given a broken prompt"
        elif note.what == "closed":
            closed.add(note.key)
        elif note.what == "launch":
            earlier = launches[note.key]
            # An order's script is never run again, even if it was killed.
            if note.key in closed or (
                earlier and (note.label == "order" or earlier[-1] not in killed)
            ):
                yield f"{note.key} ran again, in {note.session} after {earlier[-1]}"
            earlier.append(note.session)
            lives = note.key.startswith("firing-") or note.run in cancelled
            if not lives and note.session not in finished | killed:
                yield f"{note.session} was ended in the middle of {note.key}"
    for session, ending in site.query("SELECT 'sessions/' || id, ending FROM sessions"):
        if session not in killed and not ending.startswith(("exited", "never started", "canceled")):
            yield f"{session} is said to have ended: {ending}"
    for firing, event, state, reason in site.query(
        "SELECT 'orders/' || id, event, state, reason FROM firings"
        " WHERE key IN ('script', 'clock') AND ended_at IS NOT NULL AND state != 'skipped'"
    ):
        ran = (
            firing in {n.session for n in site.noted() if n.what == "effect"}
            if firing not in finished
            else True
        )
        if firing not in killed and not (state == "completed" and ran):
            yield f"{firing} (event {event}) is {state}, and its script {'ran' if ran else 'did not run'}: {reason}"


def events_are_in_sequence(site, seen):
    """`seen` is the log as it was last time, and is brought up to date."""
    log = site.query("SELECT seq, type, subject, ts FROM events ORDER BY seq")
    if [row[0] for row in log] != list(range(1, len(log) + 1)):
        yield "the event sequence has a gap"
    if log[: len(seen)] != seen:
        yield "events that had been read have changed"
    seen[:] = log
    once = Counter(row[1:3] for row in log if row[1] in ("bead.created", "bead.closed"))
    yield from (
        f"{what} is in the log {n} times for {bead}" for (what, bead), n in once.items() if n > 1
    )
    if (verdict := site.column("PRAGMA integrity_check")) != ["ok"]:
        yield f"the store is damaged: {verdict}"


def temporal_agrees(site, since, forgot):
    """Once every run has ended. `forgot` is whether Temporal's database was deleted `since`."""
    (identity,) = site.column("SELECT value ->> '$' FROM settings WHERE name = 'identity'")
    runs = site.query("SELECT id, outcome FROM runs WHERE created_at >= ?", since)

    async def differences():
        endpoint = server_of(site.layout).endpoint()
        if endpoint is None:
            return ["the server is down"]
        client = await Client.connect(endpoint.address, namespace=endpoint.namespace)
        found = []
        for run, outcome in runs:
            status = await _status(client, names.workflow_id(identity, run))
            if status != ("COMPLETED" if outcome == "pass" else "FAILED") and (
                status or not forgot
            ):
                found.append(f"{run} is {outcome}, and its workflow {status or 'missing'}")
        async for listed in client.list_workflows("ExecutionStatus = 'Running'"):
            recent = listed.workflow_type == "Order" and listed.start_time.timestamp() > began
            if not recent and await _status(client, listed.id) == "RUNNING":
                found.append(f"{listed.id} is still running")
        for key in site.column("SELECT key FROM orders WHERE NOT retired"):
            await client.get_schedule_handle(schedule_id(identity, key)).describe()
        return found

    def outstanding():
        try:
            return asyncio.run(differences())
        except (RPCError, RuntimeError) as error:
            return [type(error).__name__, getattr(error, "status", "")]

    began = time.time()
    site.await_none(outstanding, "the store and Temporal disagree")


async def _status(client, workflow):
    try:
        return (await client.get_workflow_handle(workflow).describe()).status.name
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return None


def no_process_is_left(site, *, running):
    """All that is in the city's pid namespace counts, marked or not."""
    me = psutil.Process()
    suspects = set(psutil.process_iter()) - {me, *me.parents()}
    if running:
        suspects -= {*site.orchestrator()[:1], *site.server()[:1]}

    def outstanding():
        found = []
        for process in sorted(suspects, key=lambda process: process.pid):
            with suppress(psutil.Error):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    found.append((process.pid, " ".join(process.cmdline())[:200]))
        return found

    site.await_none(outstanding, "processes are left over")
