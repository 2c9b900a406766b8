"""Which events reach an order, and what becomes of them when it cannot act."""

import pytest

from gascity.errors import GasCityError
from gascity.store import orders, sessions
from gascity.store.orders import ORDERS
from gascity.store.runs import STEPS
from gascity.store.sessions import SESSIONS, Mode, Origin, Session
from gascity.work.orders import backlog, by_hand, firing, formulas, lineage, scripts
from tests.unit.orders.support import STEP

ON = 'trigger = "event"\non = "x"\n'
SCRIPT = ON + 'exec = "true"\n'


def waiting(desk, name):
    desk.load()
    with desk.city.store.read() as db:
        return [event.subject for event in orders.backlog(db, ORDERS.get(db, name), 9)]


def run_by_hand(desk, name):
    config, catalog = desk.load()
    with desk.city.store.write() as db:
        return by_hand.run(db, config, catalog.orders[name], {})


def test_an_edit_to_a_stopped_citys_config_drops_no_event_of_a_new_order(desk):
    name = desk.add(SCRIPT)
    desk.emit("x", "before the edit")
    desk.city.configure("# An edit")
    assert waiting(desk, name) == ["before the edit"]


def test_an_order_keeps_its_events_if_its_file_is_soon_back_and_says_so_if_not(desk):
    name = desk.add(SCRIPT)
    desk.load()
    desk.emit("x", "queued")
    desk.sql("UPDATE events SET ts = ts - 1")
    for absence, left in (60, ["queued"]), (7200, []):
        desk.clear()
        desk.load()
        desk.sql("UPDATE orders SET mark = mark - ?", absence)
        desk.add(SCRIPT, name)
        assert waiting(desk, name) == left
    assert [f.reason for f in desk.firings(name)] == ["1 event(s) lapsed while it was away"]


def test_an_order_that_is_turned_on_again_does_not_get_the_events_in_between(desk):
    name = desk.add(SCRIPT)
    desk.load()
    desk.add(SCRIPT + "enabled = false", name)
    desk.load()
    desk.emit("x", "unwanted")
    desk.sql("UPDATE events SET ts = ts - 1")
    desk.add(SCRIPT, name)
    assert waiting(desk, name) == []


def test_an_order_does_not_fire_for_a_sessions_bead(desk):
    name = desk.add('trigger = "event"\non = "bead.closed"\nexec = "true"')
    config, catalog = desk.load()
    with desk.city.store.write() as db:
        SESSIONS.insert(db, Session(id="s", name="s", pool="worker", mode=Mode.EXEC))
    desk.emit("bead.closed", "s"), desk.emit("bead.closed", "task")
    backlog.feed(desk.city.store, config, catalog)
    assert [f.event for f in desk.firings(name)] == [desk.city.events("bead.closed")[1].seq]


@pytest.mark.parametrize(("pool", "held"), [("worker", False), ("nobody", True)])
def test_an_event_waits_only_if_the_fault_is_not_its_own(desk, pool, held):
    formula = desk.city.formula(STEP + '[vars.event_subject]\nenum = ["good"]')
    name = desk.add(ON + f'formula = "{formula}"\npool = "{pool}"')
    config, catalog = desk.load()
    desk.emit("x", "bad")
    backlog.feed(desk.city.store, config, catalog)
    with pytest.raises(GasCityError) as raised:
        formulas.launch(desk.city.store, config, catalog.orders[name], desk.firings(name)[0].id)
    assert isinstance(raised.value, firing.NotReadyError) is held


def test_a_standing_session_is_its_own_again_soon_after_an_orders_step_has_ended(desk):
    name = desk.add(ON + f'formula = "{desk.city.formula(STEP)}"\npool = "worker"')
    fired, _ = run_by_hand(desk, name)
    step = desk.city.steps(fired.run)["work"]
    with desk.city.store.write() as db:
        boss = Session(id="s", name="s", pool="worker", mode=Mode.PROGRAM, origin=Origin.FLOOR)
        SESSIONS.insert(db, boss)
        sessions.record_claim(db, "s", step.id, fired.run)
        STEPS.update(db, step, ended_at=db.now + 100)
        behind = [lineage.behind_actor(db, "s", "s", db.now + later) for later in (50, 101, 113)]
    assert [each and each.id for each in behind] == [fired.id, fired.id, None]


def test_an_order_needs_no_pool_if_each_step_names_its_agent(desk):
    routed = STEP + 'metadata = { "gc.run_target" = "worker" }\n'
    whole = desk.add(ON + f'formula = "{desk.city.formula(routed)}"')
    fired, agent = run_by_hand(desk, whole)
    assert (agent, desk.city.bead(fired.run, "work").text("gc.routed_to")) == ("worker", "worker")
    formula = desk.city.formula(routed + '[[steps]]\nid = "stray"\ntitle = "Stray"')
    with pytest.raises(GasCityError, match='pool is required, since step "stray" has no'):
        run_by_hand(desk, desk.add(ON + f'formula = "{formula}"'))


def test_a_packs_state_is_kept_under_its_name_and_not_its_directorys(desk):
    desk.place("482736ca/pack.toml", '[pack]\nname = "sweeper"\nschema = 2\n')
    desk.place("482736ca/orders/sweep.toml", "[order]\n" + SCRIPT)
    desk.city.configure('[imports.s]\nsource = "./482736ca"')
    config, catalog = desk.load()
    env = scripts.environment_for(config, catalog.orders["sweep"])
    assert env["GC_PACK_NAME"] == "sweeper" and env["GC_PACK_STATE_DIR"].endswith("/packs/sweeper")
