"""The store's own promises: in SQLite, and with GC_TEST_POSTGRES also there and through the hatch."""

import gc
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from select import select

import psutil
import pytest

from gascity.city.layout import Layout
from gascity.errors import GasCityError
from gascity.store import beads, database, events, pruning, settings, spending
from gascity.store.beads import Bead
from gascity.store.bell import Listener
from gascity.store.selection import Selection
from gascity.store.shared import SharedStore
from gascity.store.spending import SPENDING, Spend
from gascity.work.access import open_store
from tests.harness import POSTGRES, store_table

DIRECT = ["sqlite", *(["postgres"] if POSTGRES else [])]
direct_only = pytest.mark.parametrize("kind", DIRECT)


@pytest.fixture(params=[*DIRECT, *(["hatch"] if POSTGRES else [])])
def kind(request):
    return request.param


@pytest.fixture
def reopen(kind, tmp_path):
    """Opens the same store each time, as another process would."""
    (tmp_path / "city.toml").write_text("" if kind == "sqlite" else store_table())

    def opened():
        return open_store.__wrapped__(Layout(tmp_path))

    if kind != "hatch":
        return opened
    (host := opened()).serve()
    return lambda: SharedStore(host.directory, host.location, in_session=True)


@pytest.fixture
def migrations(tmp_path, monkeypatch):
    copy = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(database, "MIGRATIONS", copy)
    return copy


def add(store, *ids):
    with store.write() as db:
        beads.insert(db, *(Bead(id=name, rig="", title=name) for name in ids))


def stored(store):
    with store.read() as db:
        return [bead.id for bead in beads.select(db, "ORDER BY position")]


def sequence(store):
    with store.read() as db:
        return [event.seq for event in events.after(db, 0)]


def test_a_transaction_that_raises_leaves_nothing_and_no_gap_in_the_events(reopen):
    store = reopen()
    add(store, "a")
    with pytest.raises(ZeroDivisionError), store.write() as db:
        beads.insert(db, Bead(id="lost", rig="", title="lost"))
        raise ZeroDivisionError
    add(store, "b")
    assert (stored(reopen()), sequence(store)) == (["a", "b"], [1, 2])


def test_a_savepoint_undoes_only_its_own_part(reopen):
    with reopen().write() as db:
        beads.insert(db, Bead(id="a", rig="", title="a"))
        with pytest.raises(GasCityError), db.savepoint():
            beads.insert(db, Bead(id="lost", rig="", title="lost"))
            beads.get(db, "missing")
        beads.insert(db, Bead(id="b", rig="", title="b"))
    assert (stored(reopen()), sequence(reopen())) == (["a", "b"], [1, 2])


def test_a_reader_sees_one_moment_and_nothing_uncommitted(reopen):
    add(reopen(), "a")
    with reopen().read() as reading:
        assert events.head(reading) == 1
        with reopen().write() as db:
            events.emit(db, "later")
            assert sequence(reopen()) == [1]
        assert events.head(reading) == 1
    assert sequence(reopen()) == [1, 2]


def test_racing_creators_make_one_store_and_racing_writers_lose_no_update(reopen):
    def count(_):
        store = reopen()
        for _ in range(10):
            with store.write(durable=False) as db:
                settings.put(db, "count", settings.get(db, "count", 0) + 1)
                events.emit(db, "counted")
        with store.read() as db:
            return settings.identity(db)

    with ThreadPoolExecutor(6) as threads:
        identities = set(threads.map(count, range(6)))
    with reopen().read() as db:
        assert (len(identities), settings.get(db, "count")) == (1, 60)
    assert sequence(reopen()) == list(range(1, 61))


def test_only_a_commit_that_changed_something_wakes_readers(reopen):
    store = reopen()
    with store.write() as db:
        settings.put(db, "same", 1)
    with Listener(store.directory) as listener:
        with store.write() as db:
            settings.put(db, "same", 1)
        assert not select([listener.fd], [], [], 0)[0]
        add(store, "a")
        assert select([listener.fd], [], [], 0)[0]


def test_values_come_back_as_they_went_in(reopen):
    bead = Bead(
        id="a",
        rig="",
        title='it\'s 100% ? $1 \\ "é" 🙂',
        ephemeral=True,
        created_at=1_700_000_000.123456,
        description="x" * 1_000_000,
        extra={"z": [1, None], "a": {"b": 2**60}},
        metadata={"n": 3, "s": "3"},
    )
    with reopen().write() as db:
        beads.insert(db, bead)
        SPENDING.insert(
            db, *(Spend(**SPEND, input=2**33, cached=0, output=1, cost=c) for c in (0.5, None))
        )
    with reopen().read() as db:
        assert beads.get(db, "a") == bead
        assert list(beads.get(db, "a").extra) == ["z", "a"]
        ((day, total),) = spending.totals(db, spending.GROUPINGS["day"], "at > ?", 0).items()
    assert (day, total.input, total.dollars, total.unpriced) == ("2023-11-15", 2**34, 0.5, 1)
    assert type(total.input) is int


SPEND = dict.fromkeys(("session", "pool", "conversation", "step", "run", "top_run"), "x")
SPEND["at"] = 1_700_046_000


def test_text_sorts_by_its_bytes_and_is_searched_in_any_case(reopen):
    add(reopen(), "a.2", "B", "a", "a.10", "a-1", 'q"\\')
    with reopen().read() as db:
        ordered = [bead.id for bead in Selection("").fetch(db, order="id")]
        assert ordered == ["B", "a", "a-1", "a.10", "a.2", 'q"\\']
        assert beads.child_id(db, "a") == "a.11"
        assert [bead.id for bead in Selection("").containing("b", "title").fetch(db)] == ["B"]
        assert Selection("").among([]).fetch(db) == []
        assert [pruning.all_ephemeral(db, ids) for ids in ([], ['q"\\'])] == [True, False]


def test_text_that_is_not_unicode_is_refused(reopen):
    with pytest.raises(GasCityError, match="not valid UTF-8"):
        add(reopen(), "\udcff")
    assert stored(reopen()) == []


@direct_only
def test_an_older_store_is_migrated_with_its_data(reopen, migrations):
    add(reopen(), "a")
    (migrations / "9998_next.sql").write_text(
        "ALTER TABLE beads ADD COLUMN weight REAL NOT NULL DEFAULT 1.5;\n"
    )
    with reopen().read() as db:
        assert db.rows("SELECT id, weight FROM beads") == [("a", 1.5)]


@direct_only
def test_a_migration_that_fails_changes_nothing(reopen, migrations):
    add(reopen(), "a")
    broken = migrations / "9998_next.sql"
    broken.write_text("DELETE FROM beads;\nDELETE FROM no_such_table;\n")
    with pytest.raises(GasCityError, match="no_such_table"):
        stored(reopen())
    broken.unlink()
    assert stored(reopen()) == ["a"]


@direct_only
def test_a_newer_store_is_refused_untouched(reopen, migrations):
    newer = migrations / "9998_next.sql"
    newer.write_text("CREATE TABLE novel (id TEXT);\n")
    add(reopen(), "a")
    aside = newer.rename(migrations.with_name("aside"))
    with pytest.raises(GasCityError, match="upgrade gascity"):
        add(reopen(), "b")
    aside.rename(newer)
    assert stored(reopen()) == ["a"]


def bd(root, *argv, prelude=""):
    program = f"import sys; {prelude}\nfrom gascity.cli.main import bd\nbd()"
    command = [sys.executable, "-c", program, "--city", root, *argv]
    return subprocess.run(command, capture_output=True, text=True, env={})


def test_bd_imports_nothing_of_a_shared_store_in_a_city_that_has_none(tmp_path):
    (tmp_path / "city.toml").write_text('[workspace]\nname = "book-store"\n')
    bd(tmp_path, "list")
    report = "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    imported = set(bd(tmp_path, "list", prelude=report).stderr.split())
    assert "gascity.store.database" in imported
    assert not imported & {"psycopg", "tomli", "gascity.store.shared", "gascity.store.location"}


def test_a_command_closes_the_store_and_so_leaves_it_in_one_file(tmp_path):
    (tmp_path / "city.toml").write_text('[workspace]\nname = "book-store"\n')
    assert bd(tmp_path, "create", "Shelve").returncode == 0
    assert [path.name for path in Layout(tmp_path).store.glob("city.db*")] == ["city.db"]


URL = 'url = "postgresql://me@127.0.0.1:1/db"'


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (URL, "install gascity with its `postgres` extra"),
        ('url = "postgresql://me:hunter2@127.0.0.1/db"', "must hold no password"),
        ('url = "postgresql://me@127.0.0.1/db?password=hunter2"', "must hold no password"),
        ('url = "mysql://me:hunter2@127.0.0.1/db"', "must look like postgresql://"),
        (f'{URL}\npassword = "hunter2"', "set GC_STORE_PASSWORD"),
        (f'{URL}\nschema = "a b"', "not a valid schema"),
    ],
)
def test_a_store_that_cannot_be_used_gets_one_message_without_the_password(
    tmp_path, table, message, monkeypatch
):
    (tmp_path / "city.toml").write_text(f"[store]\n{table}\n")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "gascity.store.postgres", raising=False)
    with pytest.raises(GasCityError) as refusal:
        stored(open_store(Layout(tmp_path)))
    assert message in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_a_thread_that_ends_leaves_no_connection_open(tmp_path):
    store = database.Store(tmp_path)

    def read():
        with store.read() as db:
            return events.head(db)

    def open_after(threads):
        for _ in range(threads):
            with ThreadPoolExecutor(1) as pool:
                assert pool.submit(read).result() == 0
        return sum(str(tmp_path) in file.path for file in psutil.Process().open_files())

    gc.disable()
    try:
        assert open_after(1) == open_after(20)
    finally:
        gc.enable()


def test_a_promise_is_flushed_when_the_database_is_a_link_to_another_disk(tmp_path, monkeypatch):
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    with database.Store(tmp_path / "there").read():
        (tmp_path / "here/city.db").symlink_to(tmp_path / "there/city.db")
    store, synced = database.Store(tmp_path / "here"), []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    with store.promise() as db:
        events.emit(db, "ping")
    store.flush()
    assert synced == [(tmp_path / "there/city.db-wal").stat().st_ino]
