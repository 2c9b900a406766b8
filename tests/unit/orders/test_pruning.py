import time

from gascity.sessions.environment import process_of
from gascity.store import beads, orders
from gascity.store.beads import Bead
from gascity.store.orders import Firing, State
from gascity.store.runs import RUNS, Run
from gascity.store.sessions import SESSIONS, Mode, Session
from gascity.work.orders import prune, scripts

LONG_AGO = time.time() - 30 * 86400


def pruned(desk):
    city = desk.city
    return prune.prune(city.layout, city.store, desk.load()[1], city.layout.runtime / "o.log")


def closed(bead_id, **more):
    fields = {"status": "closed", "closed_at": LONG_AGO} | more
    return Bead(id=bead_id, rig="", title=bead_id, **fields)


def remaining(desk):
    with desk.city.store.read() as db:
        return set(db.column("SELECT id FROM beads"))


def old_firing(db, **more):
    firing = Firing(key="o", name="o", cause="manual", state=State.COMPLETED, **more)
    firing.ended_at = LONG_AGO
    orders.insert(db, firing)
    return firing


def test_a_city_with_nothing_old_has_nothing_to_report(desk):
    desk.emit("one"), desk.emit("two")
    assert pruned(desk) == []


def test_old_events_go_but_not_those_that_an_order_has_yet_to_handle(desk):
    name = desk.add('trigger = "event"\non = "wanted"\nexec = "true"')
    desk.load()
    for kind in ("wanted", "other", "wanted", "other", "last"):
        desk.emit(kind)
    desk.sql("UPDATE events SET ts = ?", LONG_AGO)
    desk.sql("UPDATE orders SET cursor = 1, paused = TRUE WHERE key = ?", name)
    assert pruned(desk) == ["removed events: 3"]
    assert [(e.seq, e.type) for e in desk.city.events()] == [(3, "wanted"), (5, "last")]


def test_closed_wisps_expire_and_nothing_of_the_users_does(desk):
    with desk.city.store.write() as db:
        beads.insert(
            db,
            closed("expired", ephemeral=True),
            closed("users"),
            closed("recent", ephemeral=True, closed_at=db.now - 3600),
            closed("open", ephemeral=True, status="open", closed_at=None),
            closed("kept", ephemeral=True, labels=["keep"]),
            closed("discussed", ephemeral=True),
            closed("running", ephemeral=True),
        )
        db.run("INSERT INTO comments (bead, comment) VALUES ('discussed', '{}')")
        RUNS.insert(db, Run(id="running", rig=""))
    assert pruned(desk) == ["removed wisps: 1"]
    assert remaining(desk) == {"users", "recent", "open", "kept", "discussed", "running"}


def test_old_sessions_go_with_their_directories_unless_their_run_is_open(desk):
    with desk.city.store.write() as db:
        beads.insert(db, Bead(id="run", rig="", title="run"))
        RUNS.insert(db, Run(id="run", rig=""))
        for name, run in (("old", ""), ("needed", "run")):
            beads.insert(db, closed(name, type="session", ephemeral=True))
            ended = {"mode": Mode.EXEC, "run": run, "ended_at": LONG_AGO}
            SESSIONS.insert(db, Session(id=name, name=name, pool="worker", **ended))
            process_of(desk.city.layout, name).directory.mkdir(parents=True)
    assert pruned(desk) == ["removed sessions: 1"]
    assert remaining(desk) == {"run", "needed"}
    assert [path.name for path in (desk.city.layout.runtime / "sessions").iterdir()] == ["needed"]


def test_old_history_goes_with_its_output_but_for_the_last_ten(desk):
    with desk.city.store.write() as db:
        for _ in range(12):
            scripts.process_of(desk.city.layout, old_firing(db).id).directory.mkdir(parents=True)
    assert pruned(desk) == ["removed firings: 2"]
    kept = sorted(int(path.name) for path in scripts.directory(desk.city.layout).iterdir())
    assert kept == [firing.id for firing in desk.firings("o")] == [*range(3, 13)]


def test_a_long_log_is_cut_down_under_its_writer(desk, monkeypatch):
    monkeypatch.setattr(prune, "LARGEST_LOG", 8)
    log = desk.city.layout.runtime / "o.log"
    with log.open("ab", buffering=0) as writer:
        writer.write(b"0123456789")
        pruned(desk)
        writer.write(b"new")
    assert (log.read_text(), log.with_name("o.log.1").read_text()) == ("new", "6789")


def test_a_wisp_that_nobody_took_expires_and_an_orders_run_with_notes_does_not(desk):
    untaken = {"ephemeral": True, "status": "open", "closed_at": None}
    with desk.city.store.write() as db:
        beads.insert(
            db,
            closed("untaken", **untaken),
            closed("kept", labels=["keep"], **untaken),
            closed("assigned", assignee="me", **untaken),
            closed("report", notes="Findings"),
            closed("silent"),
        )
        for run in "report", "silent":
            RUNS.insert(db, Run(id=run, rig="", outcome="pass", tidy=True, ended_at=LONG_AGO))
            old_firing(db, run=run)
        db.run("UPDATE beads SET updated_at = ?", LONG_AGO)
    pruned(desk)
    assert remaining(desk) == {"kept", "assigned", "report"}
