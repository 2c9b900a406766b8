from gascity.city.orders.triggers.table import TRIGGERS
from gascity.store import beads, orders
from gascity.store.beads import Bead
from gascity.store.orders import FIRINGS, ORDERS, State
from gascity.store.sessions import SESSIONS, Mode, Session
from gascity.work.orders import backlog, conditions, firing, health, outlook, scripts
from gascity.work.orders.standing import set_paused
from tests.unit.orders.support import at

COOLDOWN = 'trigger = "cooldown"\ninterval = "10m"\nexec = "true"\n'
HOURLY = 'trigger = "cron"\nschedule = "0 * * * *"\ntz = "UTC"\nexec = "true"\n'
ON_CLOSE = 'trigger = "event"\non = "bead.closed"\nexec = "true"\n'
NOON = at("2031-05-05T12:00Z")


def wake(desk, order, now, finish=True):
    with desk.city.store.write() as db:
        db.now = now
        fired = firing.fire_if_due(db, order, ORDERS.get(db, order.key))
        if fired and finish:
            firing.end(db, fired.id, State.COMPLETED)
    return fired


def installed(desk, body):
    name = desk.add(body)
    return desk.load()[1].orders[name]


def test_a_manual_run_starts_a_cooldown_over(desk):
    order = installed(desk, COOLDOWN)
    assert wake(desk, order, NOON).cause == "cooldown"
    with desk.city.store.write() as db:
        db.now = NOON + 240
        by_hand = firing.fire_by_hand(db, order, standing := ORDERS.get(db, order.key), {})
        firing.end(db, by_hand.id, State.COMPLETED)
    assert outlook.next_times(order, standing, db.now) == [NOON + 840, NOON + 1440, NOON + 2040]
    assert TRIGGERS["cooldown"].timetable(order, standing.mark).includes(NOON + 840)
    assert [bool(wake(desk, order, NOON + s)) for s in (600, 840, 840)] == [False, True, False]


def test_slots_that_pass_during_a_pause_are_not_made_up_for(desk):
    order = installed(desk, HOURLY)
    with desk.city.store.write() as db:
        set_paused(db, order, ORDERS.get(db, order.key), True, unsent=False)
    assert wake(desk, order, NOON) is None
    with desk.city.store.write() as db:
        db.now = NOON + 60
        set_paused(db, order, ORDERS.get(db, order.key), False, unsent=False)
    assert [bool(wake(desk, order, NOON + s)) for s in (61, 3600)] == [False, True]


def test_a_day_and_a_weekday_must_both_match(desk):
    order = installed(desk, HOURLY.replace("0 * * * *", "0 9 1-7 * mon"))
    assert TRIGGERS["cron"].slot_after(order, NOON) == at("2031-06-02T09:00Z")


def test_skips_in_a_row_share_a_record_and_patrol_reports_the_order_once(desk):
    order = installed(desk, HOURLY)
    catalog = desk.load()[1]
    for hour in range(3):
        wake(desk, order, NOON + 3600 * hour, finish=False)
    assert [(f.state, f.times) for f in desk.firings(order.name)] == [
        ("pending", 1),
        ("skipped", 2),
    ]
    with desk.city.store.write() as db:
        db.now = NOON + 7300
        reports = [health.report_overdue(db, catalog, db.now) for _ in range(2)]
    why = "since 2031-05-05T13:00:00Z it has waited for its run #1"
    assert reports == [[f"order {order.name} is overdue: {why}"], []]
    assert desk.attention() == reports[0]


def test_an_event_order_begins_where_its_file_did_and_keeps_its_place_while_broken(desk):
    desk.emit("bead.closed", "before")
    desk.sql("UPDATE events SET ts = ts - 1")
    name = desk.add(ON_CLOSE)
    desk.emit("bead.closed", "after")
    desk.load()
    desk.add("broken", name)
    desk.load()
    desk.add(ON_CLOSE, name)
    desk.load()
    with desk.city.store.read() as db:
        assert [e.subject for e in orders.backlog(db, ORDERS.get(db, name), 9)] == ["after"]


def test_a_rigs_order_hears_only_of_that_rigs_beads(desk):
    (desk.city.root / "api").mkdir()
    desk.city.configure('[[rigs]]\nname = "api"\npath = "api"')
    name = desk.add(ON_CLOSE + 'scope = "rig"')
    config, catalog = desk.load()
    with desk.city.store.write("human") as db:
        for bead in (Bead(id="mc-1", rig="", title="a"), Bead(id="api-1", rig="api", title="b")):
            beads.insert(db, bead)
            beads.announce(db, "bead.closed", bead)
    backlog.feed(desk.city.store, config, catalog)
    subjects = {event.seq: event.subject for event in desk.city.events()}
    assert [subjects[fired.event] for fired in desk.firings(name)] == ["api-1"]


def test_a_script_that_was_recorded_but_never_spawned_is_offered_again(desk):
    fired = wake(desk, order := installed(desk, COOLDOWN), NOON, finish=False)
    with desk.city.store.write() as db:
        FIRINGS.update(db, fired, state=State.RUNNING)
    scripts.settle(desk.city.layout, desk.city.store, fired)
    assert desk.states(order.name) == ["pending"]


def test_a_check_that_gives_no_answer_is_reported(desk, tmp_path):
    name = desk.add(
        'trigger = "condition"\ncheck = "sleep 60"\ncheck_timeout = "100ms"\nexec = ":"'
    )
    config, catalog = desk.load()
    answer = conditions.ask(config, catalog.orders[name], tmp_path / "check")
    with desk.city.store.write() as db:
        conditions.record(db, catalog.orders[name], answer)
    assert desk.firings(name) == []
    assert desk.standing(name).trouble.startswith("its check timed out after 0.1s")


def test_patrol_frees_the_claims_of_dead_sessions_and_no_others(desk):
    with desk.city.store.write() as db:
        SESSIONS.insert(db, Session(id="s", name="gone-1", pool="gone", mode=Mode.PROGRAM))
        for holder in ("gone-1", "alice"):
            claimed = {"assignee": holder, "status": "in_progress"}
            beads.insert(db, Bead(id=f"mc-{holder}", rig="", title="Work", **claimed))
    report = health.free_claims(desk.city.layout, desk.city.store)
    assert report == ["freed mc-gone-1, whose session had ended"]
    held = [desk.city.bead(bead) for bead in ("mc-gone-1", "mc-alice")]
    assert [(b.status, b.assignee) for b in held] == [("open", ""), ("in_progress", "alice")]
