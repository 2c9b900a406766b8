"""An orchestrator, and two workers in network namespaces of their own."""

from contextlib import ExitStack

import pytest

from gascity.sessions.environment import process_of
from gascity.store import hosts
from gascity.store.sessions import SESSIONS
from tests import repos
from tests.cluster.machines import HUB, Host, copied
from tests.formulas import check, step, steps
from tests.harness import City, until

pytestmark = pytest.mark.skipif(not HUB, reason="needs the network that tests/cluster/run makes")

COMMIT = "git add -A && git commit -qm"
FORMULAS = {
    "quick": steps(step("work", "true")),
    "broken": steps(step("work", "echo it broke >&2; exit 1")),
    "slow": steps(step("work", "echo hello from $GC_CITY; await go; echo goodbye")),
    "chain": steps(
        step("one", f"touch one && {COMMIT} one"),
        step("two", "test -e one && touch two", "one", check=check("verify.sh", 1)),
        step("three", "test -e two && await go", "two"),
    ),
}


class Fleet:
    def __init__(self, city, workers):
        self.city, self.workers = city, workers

    def holder(self, root, label, *, other_than=""):
        """Waits for a step's session to be under way; returns it and its worker."""

        def launched():
            name = self.city.steps(root)[label].holder
            with self.city.store.read() as db:
                session = SESSIONS.find(db, name) if name != other_than else None
            worker = session and {w.name: w for w in self.workers}[session.host]
            return worker and label in worker.city.launches(root) and (session, worker)

        return until(launched, f"{label} to be launched")

    def await_state(self, worker, state):
        def reached():
            with self.city.store.read() as db:
                return hosts.HOSTS.get(db, worker.name).state == state

        until(reached, f"{worker.name} to be {state}")


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, temporal, cluster):
    city = City(tmp_path_factory.mktemp("fleet"), temporal)
    repos.repository(city.root / "web", {"verify.sh": "#!/bin/sh\ntest -e two\n"})
    city.write("agents/far/agent.toml", 'scope = "city"\n')
    city.configure(
        f'{cluster.table}[[rigs]]\nname = "web"\npath = "web"\n'
        '[workers]\npools = ["far", "web/script"]\nlease = "10s"\n'
    )
    for name, body in FORMULAS.items():
        head = f'formula = "{name}"\nrequires = {{ formula_compiler = ">=2.0.0" }}\n'
        city.write(f"formulas/{name}.toml", head + body)
    with ExitStack() as running:
        running.callback(city.close)
        city.gc("start")
        early = city.sling("quick", agent="far")
        until(lambda: "gc worker --pool far" in city.gc("why", early).stdout)
        unserved = city.gc("status").stdout
        workers = []
        for number in (1, 2):
            workers.append(Host(city, number, "far", "web/script"))
            running.callback(workers[-1].close)
        for worker in workers:
            worker.await_ready()
        made = Fleet(city, workers)
        made.early, made.unserved = early, unserved
        yield made


def test_a_workers_pool_waits_for_a_worker_and_the_others_stay_with_the_orchestrator(fleet):
    city = fleet.city
    assert "no worker serves far" in fleet.unserved
    assert city.outcome(fleet.early) == "pass"
    assert city.launches(fleet.early) == []
    assert [step for w in fleet.workers for step in w.city.launches(fleet.early)] == ["work"]

    near = city.sling("quick")
    assert (city.outcome(near), city.launches(near)) == ("pass", ["work"])
    listed = {host["name"]: host["pools"] for host in city.json("status")["hosts"]}
    assert [listed[worker.name] for worker in fleet.workers] == [["far", "web/script"]] * 2


def test_a_city_has_one_orchestrator_and_a_worker_takes_only_the_pools_given_to_workers(fleet):
    desk = copied(fleet.city, fleet.city.root.with_name("desk"), with_runtime=False)
    assert "running already" in desk.gc("start").stdout
    assert "stop it there" in desk.gc("stop", code=1).stderr
    assert "not among the [workers] pools" in desk.gc("worker", "--pool", "worker", code=1).stderr


def test_peek_logs_and_cancel_reach_a_session_on_another_host(fleet):
    city, root = fleet.city, fleet.city.sling("slow", agent="far")
    session, worker = fleet.holder(root, "work")
    hello = f"hello from {worker.city.root}\n"
    until(lambda: city.gc("session", "peek", session.id).stdout == hello)

    city.gc("run", "cancel", root)
    assert city.outcome(root) == "canceled"
    assert city.gc("session", "logs", session.id, "--follow").stdout.startswith(hello)
    assert not process_of(worker.city.layout, session.id).alive()


def test_a_failed_run_shows_the_last_output_from_its_worker(fleet):
    root = fleet.city.sling("broken", agent="far")
    assert fleet.city.outcome(root) == "fail"
    until(lambda: "The last output of work:\nit broke" in fleet.city.gc("run", "show", root).stdout)


def test_the_step_of_a_host_that_is_cut_off_moves_once_its_session_is_fenced(fleet):
    city, root = fleet.city, fleet.city.sling("slow", agent="far")
    first, lost = fleet.holder(root, "work")
    lost.cut_off()
    second, other = fleet.holder(root, "work", other_than=first.id)

    assert other is not lost
    assert not process_of(lost.city.layout, first.id).alive()
    assert [(s.revoked, s.ending) for s in city.sessions(root)] == [
        (True, f"was lost with host {lost.name}"),
        (False, ""),
    ]
    lost.reconnect()
    fleet.await_state(lost, "up")
    as_first = {"GC_SESSION_ID": first.id, "GC_PROCESS": f"{lost.city.layout.runtime}/late"}
    late = lost.city.bd("close", city.bead(root, "work").id, env=as_first, code=1)
    assert "was revoked" in late.stderr

    other.city.allow(root, "go")
    assert city.outcome(root) == "pass"
    assert city.gc("session", "logs", second.id).stdout.endswith("goodbye\n")


def test_a_run_stays_with_its_worktree_and_says_so_when_that_host_is_lost(fleet):
    city, root = fleet.city, fleet.city.sling("chain", agent="web/script")
    first, home = fleet.holder(root, "three")
    home.cut_off()
    fleet.await_state(home, "lost")

    told = f"the worktree of run {root} is on host {home.name}, which is lost"
    until(lambda: told in city.gc("why", root).stdout)
    assert f"host {home.name} is lost, with the worktrees of {root}" in city.gc("status").stdout

    home.city.allow(root, "go")
    home.reconnect()
    assert city.outcome(root) == "pass"
    assert {session.host for session in city.sessions(root)} == {first.host}
    assert [session.mode for session in city.sessions(root)].count("check") == 1
    assert f"is on host {home.name}" in city.gc("run", "land", root, code=1).stderr
    home.city.gc("run", "land", root)
    assert (home.city.root / "web" / "two").exists()


def test_stopping_the_city_ends_the_workers_sessions_until_it_is_started_again(fleet):
    city, root = fleet.city, fleet.city.sling("slow", agent="far")
    first, worker = fleet.holder(root, "work")
    city.gc("stop")
    until(lambda: not city.steps(root)["work"].holder, "the step to be freed")
    assert not process_of(worker.city.layout, first.id).alive()

    for each in fleet.workers:
        each.city.allow(root, "go")
    city.gc("start")
    assert city.outcome(root) == "pass"
    _, second = city.sessions(root)
    assert second.started_at >= city.events("city.host_joined")[-1].ts
