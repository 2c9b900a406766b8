"""Orders as Schedules on the real server."""

import os
import shutil
import signal
import time
from datetime import UTC, datetime, timedelta

import pytest
from temporalio.api.workflowservice.v1 import ListScheduleMatchingTimesRequest
from temporalio.client import ScheduleBackfill, ScheduleSpec, ScheduleUpdate, WorkflowFailureError

from activities import names
from activities.order import Call
from gascity.city.orders.model import Order
from gascity.city.orders.triggers.table import TRIGGERS
from gascity.city.orders.triggers.trigger import Timetable
from gascity.orchestrator import control
from gascity.orchestrator.orders.schedules import schedule_for
from gascity.store.orders import ORDERS, Standing
from gascity.work.orders import firing
from tests.harness import unique, until
from tests.unit.orders.support import WAITING_STEP, Desk, at

MANUAL = 'trigger = "manual"\n'


@pytest.fixture
def desk(town):
    made = Desk(town)
    yield made
    made.clear()


def daily(hours_ago=2):
    """A daily order whose last slot has just passed."""
    hour = (datetime.now(UTC) - timedelta(hours=hours_ago)).hour
    return f'trigger = "cron"\nschedule = "0 {hour} * * *"\ntz = "UTC"\nexec = "true"\n'


async def results(client, schedule):
    """What each workflow that a Schedule has started returns."""
    started = (await client.get_schedule_handle(schedule).describe()).info.recent_actions
    return [await client.get_workflow_handle(s.action.workflow_id).result() for s in started]


def test_a_schedule_follows_its_file_and_fires_for_no_slot_that_has_passed(desk):
    foreign = unique("order:theirs") + "@elsewhere"
    theirs = schedule_for("elsewhere", "theirs", Timetable(), False)
    desk.temporal(lambda client: client.create_schedule(foreign, theirs))
    name = desk.add(daily())
    first = until(lambda: desk.schedule(name)).schedule.spec
    assert name in desk.schedule(name).id and desk.identity in desk.schedule(name).id
    shown = desk.city.json("order", "show", name)["order"]["next"]
    coming = desk.schedule(name).info.next_action_times[:3]
    assert [at(text) for text in shown] == [moment.timestamp() for moment in coming]

    desk.add(daily(hours_ago=3), name)
    until(lambda: desk.schedule(name).schedule.spec != first)
    now = datetime.now(UTC)
    desk.on_schedule(name, lambda s: s.backfill(ScheduleBackfill(now - timedelta(days=3), now)))
    until(lambda: desk.schedule(name).info.num_actions == 3)
    assert desk.temporal(lambda c: results(c, desk.schedule_id(name))) == ["not due"] * 3
    assert desk.firings(name) == []

    desk.clear()
    until(lambda: desk.schedule(name) is None)
    assert desk.temporal(lambda c: c.get_schedule_handle(foreign).describe()).id == foreign


def test_a_pause_or_trigger_in_temporal_counts_but_an_edit_there_is_undone(desk):
    name = desk.add(daily())
    spec = until(lambda: desk.schedule(name)).schedule.spec

    def blank(now):
        now.description.schedule.spec = ScheduleSpec()
        now.description.schedule.state.paused = True
        return ScheduleUpdate(now.description.schedule)

    desk.on_schedule(name, lambda handle: handle.update(blank))
    until(lambda: desk.standing(name).paused and desk.schedule(name).schedule.spec == spec)
    assert desk.schedule(name).schedule.state.paused

    desk.on_schedule(name, lambda handle: handle.trigger())
    assert [(f.cause, f.state) for f in desk.ended(name)] == [("manual", "completed")]
    desk.city.gc("order", "resume", name)
    until(lambda: not desk.schedule(name).schedule.state.paused)


@pytest.mark.parametrize(
    ("schedule", "day", "expected"),
    [
        ("30 2 * * *", "2031-03-09T00:00-05:00", "2031-03-09T03:00-04:00"),
        ("30 1 * * *", "2031-11-02T00:00-04:00", "2031-11-02T01:30-04:00"),
    ],
)
def test_a_daily_order_fires_once_on_a_day_when_the_clocks_change(desk, schedule, day, expected):
    order = Order(
        name=unique("daily"),
        source=desk.city.root,
        trigger="cron",
        schedule=schedule,
        tz="America/New_York",
        action="exec",
        body="true",
        may_overlap=True,
    )
    timetable = TRIGGERS["cron"].timetable(order, at(day))

    async def matching_times(client):
        made = await client.create_schedule(
            order.name, schedule_for("elsewhere", order.key, timetable, True)
        )
        request = ListScheduleMatchingTimesRequest(namespace="default", schedule_id=order.name)
        request.start_time.FromSeconds(int(at(day)))
        request.end_time.FromSeconds(int(at(day)) + 22 * 3600)
        found = await client.workflow_service.list_schedule_matching_times(request)
        await made.delete()
        return [moment.ToSeconds() for moment in found.start_time]

    wakeups, fired = desk.temporal(matching_times), []
    with pytest.raises(InterruptedError), desk.city.store.write() as db:
        ORDERS.insert(db, standing := Standing(key=order.key, mark=at(day)))
        for db.now in wakeups:
            assert timetable.includes(db.now), "it would be taken for a user's trigger"
            fired += [db.now] if firing.fire_if_due(db, order, standing) else []
        raise InterruptedError  # None of this is for the running city to see.
    assert fired == [at(expected)]


def test_a_cooldown_fires_at_once_then_by_its_schedule_and_is_skipped_while_its_run_is_open(desk):
    town = desk.city
    formula = town.formula(WAITING_STEP)
    name = desk.add(
        f'trigger = "cooldown"\ninterval = "1s"\nformula = "{formula}"\npool = "worker"'
    )
    skipped = desk.ended(name)[0]
    root = desk.firings(name)[0].run
    assert (skipped.state, skipped.cause) == ("skipped", "cooldown")
    assert skipped.workflow.startswith(desk.schedule_id(name))
    assert f"its last run, {root}, is still open" in town.gc("order", "history", name).stdout

    town.gc("order", "pause", name)
    town.allow(root, "go")
    until(lambda: desk.states(name) == ["completed", "skipped"])
    told = [event.type for event in town.events("order.") if event.subject == name]
    assert told == ["order.fired", "order.paused", "order.completed"]


def test_no_command_or_variable_reaches_temporal_and_a_forged_start_runs_nothing(desk):
    name = desk.add(MANUAL + 'exec = "echo secret-$WORD; exit 3"\nparams.WORD.required = true')
    done = desk.city.gc("order", "run", name, "--var", "WORD=sauce", code=1)
    assert (done.stdout, done.stderr) == (
        "secret-sauce\n",
        f'gc: order "{name}" failed: exit status 3\n',
    )
    workflow = f"{desk.schedule_id(name)}-{desk.firings(name)[0].id}"
    with pytest.raises(WorkflowFailureError):
        desk.on_workflow(workflow, lambda handle: handle.result())
    history = desk.on_workflow(workflow, lambda handle: handle.fetch_history())
    raw = b"".join(event.SerializeToString() for event in history.events)
    assert name.encode() in raw and b"secret" not in raw and b"sauce" not in raw

    queue = names.run_queue(desk.identity)
    forged = desk.temporal(
        lambda c: c.execute_workflow("Order", Call(name), id=unique("forged"), task_queue=queue)
    )
    assert (forged, len(desk.firings(name))) == ("not due", 1)


def test_after_losing_temporal_for_three_slots_an_order_catches_up_once_and_a_pause_holds(city):
    desk = Desk(city)
    missed, paused = desk.add(daily()), desk.add(daily())
    city.gc("start")
    until(lambda: desk.schedule(paused) and desk.schedule(missed))
    desk.on_schedule(paused, lambda handle: handle.pause())
    until(lambda: desk.standing(paused).paused)
    os.kill(control.Seat(city.layout).holder()[0], signal.SIGKILL)
    city.gc("stop")
    shutil.rmtree(city.layout.runtime / "temporal")
    desk.sql("UPDATE orders SET mark = ? WHERE timing LIKE 'cron%'", time.time() - 3 * 86400)

    city.gc("start")
    assert desk.ended(missed)[0].cause.startswith("cron, catching up ")
    assert until(lambda: desk.schedule(paused)).schedule.state.paused
    until(lambda: desk.schedule(missed))
    now = datetime.now(UTC)
    desk.on_schedule(missed, lambda s: s.backfill(ScheduleBackfill(now - timedelta(days=3), now)))
    until(lambda: desk.schedule(missed).info.num_actions == 3)
    assert desk.temporal(lambda c: results(c, desk.schedule_id(missed))) == ["not due"] * 3
    assert (desk.states(missed), desk.states(paused)) == (["completed"], [])
    assert {e.subject for e in city.events("order.")} == {missed, paused}, "built-ins are quiet"
