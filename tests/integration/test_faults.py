"""The moments at which the fault harness, or reading its results, showed work to be lost."""

import errno
import os
import subprocess
import time

import pytest

from gascity.city.load import load_city
from gascity.git import checkout, merging
from gascity.orchestrator.control import server_of
from gascity.sessions.environment import process_of
from gascity.sessions.process import Process
from gascity.store.orders import ORDERS
from gascity.store.sessions import SESSIONS, Mode, Session, Stop
from gascity.work import watchdog
from gascity.work.orders import firing, scripts
from tests.formulas import step, steps
from tests.harness import until
from tests.repos import commit, git, repository
from tests.unit.orders.support import Desk


def test_a_city_starts_though_its_server_died_while_making_its_database(city):
    directory = server_of(city.layout).process.directory
    directory.mkdir()
    (directory / "temporal.db").touch()
    city.gc("start")
    assert city.outcome(city.sling(city.formula(steps(step("a"))))) == "pass"
    assert (directory / "damaged-temporal.db").exists()


def test_an_exit_status_is_written_into_room_that_was_set_aside(tmp_path):
    process = Process(tmp_path / "session")
    process.reserve()
    reserved = (process.directory / "exit").stat().st_size
    assert reserved and (process.pid(), process.exit_code()) == (None, None)
    process.spawn(["sh", "-c", "exit 75"], {"PATH": os.defpath}, tmp_path)
    until(lambda: not process.alive())
    assert (process.exit_code(), (process.directory / "exit").stat().st_size) == (75, reserved)


def test_an_orders_script_that_had_no_room_to_start_is_offered_again(city, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    desk = Desk(city)
    name = desk.add('trigger = "manual"\nexec = "true"')
    config, catalog = desk.load()
    with city.store.write() as db:
        fired = firing.fire_by_hand(db, catalog.orders[name], ORDERS.get(db, name), {})
    monkeypatch.setattr(Process, "spawn", full)
    with pytest.raises(OSError, match="No space"):
        scripts.launch(city.store, config, catalog.orders[name], fired.id)
    scripts.settle(city.layout, city.store, fired)
    assert desk.states(name) == ["pending"]


def test_a_check_whose_time_ran_out_during_a_suspend_gets_its_grace(city, monkeypatch):
    def stop_after_a_round():
        dog.inspect(config)
        with city.store.read() as db:
            return SESSIONS.get(db, check.id).stop

    check = Session(id="check", name="check", pool="checks", mode=Mode.CHECK)
    check.started_at, check.deadline = time.time() - 7200, time.time() - 3600
    with city.store.write() as db:
        SESSIONS.insert(db, check)
    config, dog = load_city(city.layout), watchdog.Watchdog(city.layout, city.store)
    (process := process_of(city.layout, check.id)).reserve()
    assert stop_after_a_round() is Stop.NONE
    monkeypatch.setattr(watchdog, "GRACE_AFTER_GAP", 0)
    until(lambda: stop_after_a_round() is Stop.TIMEOUT)
    process.let_go()


def test_git_on_a_full_disk_is_no_verdict(tmp_path):
    tree = checkout.around(repository(tmp_path / "repo"))
    full = "alias.fill=!echo 'error: No space left on device' >&2; false"
    with pytest.raises(OSError) as raised:
        tree.git("-c", full, "fill")
    assert raised.value.errno == errno.ENOSPC


def test_a_merge_that_was_cut_short_is_finished_and_other_changes_stay(tmp_path):
    repo = repository(tmp_path / "repo", {"a.txt": "one\n", "old": "x\n", "mine": "x\n"})
    tree, head = checkout.around(repo), git(repo, "rev-parse", "HEAD")
    git(repo, "rm", "-q", "old")
    merged = commit(repo, {"a.txt": "two\n", "new": "whole\n"})
    git(repo, "reset", "-q", "--hard", head)
    (tree.git_dir / merging.ADVANCING).write_text(f"{head} {merged}\n")
    for name, text in {"a.txt": "tw", "new": "", "mine": "edited\n"}.items():
        (repo / name).write_text(text)

    merging.finish_advance(tree)
    assert (git(repo, "rev-parse", "HEAD"), git(repo, "status", "--short")) == (merged, "M mine")
    assert (repo / "new").read_text() == "whole\n"


def test_a_runs_lock_is_removed_only_when_no_git_could_own_it(tmp_path, monkeypatch):
    monkeypatch.setattr(checkout, "LOCK_PATIENCE", 0)
    repo = repository(tmp_path / "repo")
    tree, heads = checkout.around(repo), repo / ".git/refs/heads"
    (heads / "gc").mkdir()
    for branch in ("gc/run", "users"):
        (heads / f"{branch}.lock").touch()
    os.utime(heads / "users.lock", (0, 0))
    with subprocess.Popen(["git", "cat-file", "--batch"], cwd=repo, stdin=subprocess.PIPE):
        os.utime(heads / "gc/run.lock", (time.time(), time.time()))
        assert tree.attempt("update-ref", "refs/heads/gc/run", "HEAD")[0] != 0
        os.utime(heads / "gc/run.lock", (0, 0))
        assert tree.attempt("update-ref", "refs/heads/gc/run", "HEAD")[0] == 0
        assert tree.attempt("update-ref", "refs/heads/users", "HEAD")[0] != 0
