"""What a store in PostgreSQL promises beyond tests/integration/test_store.py."""

import json
import os
import subprocess
import sys
from select import select

import pytest

from gascity.errors import GasCityError
from gascity.store import events, hatch, link, postgres
from gascity.store.bell import Listener
from gascity.store.database import BINDING, StoreError
from gascity.store.link import Access
from gascity.store.shared import SharedStore
from tests.cluster.machines import copied
from tests.formulas import check, step, steps
from tests.harness import PASSWORD, PATIENCE, POSTGRES, City, store_table

SECRET = PASSWORD.get("GC_STORE_PASSWORD", "no password is in use")


def titles(city):
    return [bead["title"] for bead in json.loads(city.bd("list", "--json").stdout)]


def types(city):
    return [event.type for event in city.events()]


def emit(store, event_type):
    with store.write() as db:
        events.emit(db, event_type)


def test_cities_on_one_server_do_not_see_each_other(city, tmp_path_factory, temporal):
    other = City(tmp_path_factory.mktemp("other"), temporal)
    city.bd("create", "mine")
    with city.store.write():  # Nor do they wait for each other.
        other.bd("create", "theirs")
    assert (titles(city), titles(other)) == (["mine"], ["theirs"])


def test_a_commit_on_one_host_wakes_readers_on_another(city, tmp_path):
    far = copied(city, tmp_path / "far", with_runtime=False)
    with Listener(far.store.directory) as listener:
        far.store.serve()
        assert select([listener.fd], [], [], PATIENCE)[0]  # It rings once it is listening.
        listener.clear()
        emit(city.store, "news")
        assert select([listener.fd], [], [], PATIENCE)[0]
    assert types(far) == ["news"]


def test_changing_the_url_of_a_city_with_data_is_refused(city):
    config = city.root / "city.toml"
    shared = config.read_text()
    local = shared.replace(city.store_table, "")
    config.write_text(local)
    (city.layout.runtime / BINDING).unlink()
    city.bd("create", "in sqlite")
    config.write_text(shared)
    assert "city.db, which [store] url would hide" in city.bd("list", code=1).stderr

    (city.layout.store / "city.db").rename(city.root / "city.db")
    city.bd("create", "in postgres")
    for text, said in (local, "has no [store] url"), (local + store_table(), "holds no store"):
        config.write_text(text)
        assert said in city.bd("list", code=1).stderr
    config.write_text(shared + "\n= broken")
    assert titles(city) == ["in postgres"]
    config.write_text(shared.replace(POSTGRES, POSTGRES + "?application_name=moved"))
    assert titles(city) == ["in postgres"]


def test_a_role_that_could_reach_the_servers_files_is_refused(city):
    config = city.root / "city.toml"
    config.write_text(config.read_text().replace("//gascity@", "//mighty@"))
    assert "use a role with nothing but LOGIN" in city.bd("list", code=1).stderr


def test_a_wrong_password_gets_one_message(city):
    said = city.bd("list", env={"GC_STORE_PASSWORD": "hunter2"}, code=1).stderr
    assert "set GC_STORE_PASSWORD" in said
    assert "hunter2" not in said and said.count("\n") == 1


@pytest.mark.parametrize(
    "sql",
    ["ALTER ROLE gascity PASSWORD 'x'", "COPY beads TO STDOUT", "COMMIT", "SELECT 1; COMMIT"],
)
def test_the_hatch_takes_nothing_but_single_queries(city, sql):
    city.store.serve()
    client = SharedStore(city.store.directory, city.store.location, in_session=True)
    with pytest.raises(GasCityError, match="only single queries"), client.write() as db:
        db.run(sql)


def test_the_hatch_writes_to_no_file_that_a_client_points_it_at(city):
    city.store.serve()
    target = city.write("precious", "kept")
    for fifo in hatch.fifos("0" * 16):
        (city.layout.store / fifo).symlink_to(target)
    (city.layout.store / hatch.DOOR).write_text("0" * 16 + "\n")
    emit(SharedStore(city.store.directory, city.store.location, in_session=True), "served")
    assert (target.read_text(), types(city)) == ("kept", ["served"])


WRITER = """
import sys
from gascity.city.layout import find_city
from gascity.store import events
from gascity.work.access import open_store
with open_store(find_city()).write() as db:
    events.emit(db, "half done")
    print(flush=True)
    sys.stdin.read()
"""


def test_a_client_that_dies_in_a_transaction_does_not_keep_the_writers_turn(city, monkeypatch):
    for module in (link, postgres):
        monkeypatch.setattr(module, "STALL", 10 * PATIENCE)
    city.store.serve()
    with subprocess.Popen(
        [sys.executable, "-c", WRITER],
        env={"GC_CITY": str(city.root), "GC_PROCESS": f"{city.layout.runtime}/x"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as writer:
        assert writer.stdout.readline() == b"\n"
        writer.kill()
    emit(city.store, "next")
    assert [(event.seq, event.type) for event in city.events()] == [(1, "next")]


@pytest.mark.parametrize("way", [link, postgres], ids=["hatch", "direct"])
def test_a_client_that_stalls_in_a_transaction_loses_it(city, monkeypatch, way):
    city.store.serve()
    emit(city.store, "first")
    with monkeypatch.context() as patch:
        patch.setattr(way, "STALL", 1.0)
        directory, place = city.store.directory, city.store.location
        stalled = hatch.Relayed(directory) if way is link else postgres.Direct(directory, place)
        stalled.begin(Access.WRITE)
    emit(city.store, "next")
    with pytest.raises(StoreError):
        stalled.execute("DELETE FROM events", ())
    stalled.close()
    assert types(city) == ["first", "next"]


def test_a_sandboxed_agent_and_a_check_reach_the_store_without_network_or_password(city):
    inside = city.script(
        """
        env > "$GC_CITY/.gc/store/agent.env"
        touch "$GC_CITY/escaped"
        cat /proc/net/dev > "$GC_CITY/.gc/store/interfaces"
        bd update "$GC_BEAD_ID" --set-metadata said=hello && gc bd close "$GC_BEAD_ID" --reason inside
        """
    )
    store = city.layout.store
    sandbox = f"bwrap --ro-bind / / --dev /dev --proc /proc --bind {store} {store} --unshare-all"
    verify = city.script('bd show "$GC_BEAD_ID" --json | grep hello')
    city.gc("start")
    root = city.run(steps(step("work", f"{sandbox} {city.root / inside}", check=check(verify, 1))))

    assert city.outcome(root) == "pass"
    assert city.bead(root, "work.iteration.1").close_reason == "inside"
    interfaces = (store / "interfaces").read_text()
    assert "lo:" in interfaces and "hub:" not in interfaces and "eth0:" not in interfaces
    assert not (city.root / "escaped").exists()

    shown = city.gc("config", "show").stdout
    assert POSTGRES in shown
    told = [shown, city.gc("status", "--json").stdout, repr(city.events())]
    for directory, _, names in os.walk(city.root):
        files = (city.root / directory / name for name in names)
        told += [file.read_text(errors="replace") for file in files if file.is_file()]
    assert "GC_SESSION_ID" in (store / "agent.env").read_text()
    assert not [text for text in told if SECRET in text]
