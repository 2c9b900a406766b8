import json
import subprocess
import sys

from tests.harness import until
from tests.models import CLOSE, Crew, Model, program, step

PULL = """
    until [ -e "$NOTES/go" ]; do sleep 0.05; done
    gc hook > "$NOTES/listed"
    while :; do
        said=$(gc hook --claim --json); echo "$? $said" >> "$NOTES/claims"
        bead=$(echo "$said" | sed -n 's/.*"bead_id":"\\([^"]*\\)".*/\\1/p')
        [ -n "$bead" ] && bd close "$bead" || break
    done
    gc hook > "$NOTES/empty"; echo $? >> "$NOTES/empty"
    said=$(gc hook --claim --drain-ack --json); echo "$? $said" >> "$NOTES/claims"
"""
POLL = 'while :; do bead=$(gc hook --claim) && bd close "$bead" || sleep 0.3; done'


def route(city, crew, *options):
    metadata = json.dumps({"gc.routed_to": crew.name})
    bead = city.json("bd", "create", "Task", "--metadata", metadata, *options)["id"]
    until(lambda: city.steps(bead), "the orchestrator to learn of the agent")
    return bead


def on_offer(city, bead):
    until(lambda: city.steps(bead)[bead].state == "released")


def test_a_program_pulls_its_work_through_the_hook_in_the_shapes_that_packs_read(town):
    crew = program(town, PULL, "max_active_sessions = 1")
    first = route(town, crew)
    (session,) = until(crew.live)
    second = route(town, crew)
    on_offer(town, second)
    assert [b["id"] for b in json.loads(town.gc("hook", crew.name).stdout)] == [second]
    crew.allow("go")
    assert len(crew.settled()) == 1

    head = '{"schema_version":"1","ok":true,"command":"hook","action":'
    whose = f'"assignee":"{session.name}","route":"{crew.name}"}}'
    assert crew.lines("claims") == [
        f'0 {head}"work","reason":"existing_assignment","bead_id":"{first}",{whose}',
        f'0 {head}"work","reason":"claimed","bead_id":"{second}",{whose}',
        f'1 {head}"drain","reason":"no_work"}}',
        f'0 {head}"drain","reason":"no_work","drain_acknowledged":true}}',
    ]
    assert [b["id"] for b in json.loads((crew.notes / "listed").read_text())] == [first]
    assert crew.lines("empty") == ["[]", "1"]


def test_the_hook_loads_neither_the_configuration_nor_any_heavy_library(town):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules));"
        "from gascity.cli.main import gc; gc()"
    )
    crew = program(town, f'{sys.executable} -c "{code}" hook --claim > $NOTES/out; {POLL}')
    bead = route(town, crew)
    assert town.outcome(bead) == "pass"
    crew.retire()
    claimed, *loaded = (crew.notes / "out").read_text().split()
    assert claimed == bead
    assert not {"pydantic", "psutil", "rich", "temporalio", "gascity.city.load"} & set(loaded)


def test_a_replaced_sessions_late_close_is_refused(town):
    crew = Crew(town)
    bead = crew.sling("$ await go")
    (old,) = until(crew.live)
    town.gc("session", "kill", old.id)
    until(lambda: [session for session in crew.live() if session.id != old.id])

    as_old = {"GC_SESSION_ID": old.id, "BEADS_ACTOR": old.name}
    assert "was revoked (killed)" in town.bd("close", bead, env=as_old, code=1).stderr
    assert town.json("hook", "--claim", env=as_old, code=1)["reason"] == "stale_session"
    assert town.bead(bead).status == "in_progress"
    town.allow(bead, "go")
    assert town.outcome(bead) == "pass"


def test_higher_priority_goes_first_across_runs(town):
    crew = Crew(town, "max_active_sessions = 1")
    first = crew.sling("$ await go")
    until(crew.live)
    priority = {route(town, crew, "--priority", p): p for p in (3, 4, 1, 2, 0)}
    for bead in priority:
        on_offer(town, bead)
    town.allow(first, "go")
    assert {town.outcome(bead) for bead in priority} == {"pass"}
    assert [priority[session.step] for session in crew.sessions()[1:]] == [0, 1, 2, 3, 4]


def test_pre_start_work_dir_and_env_shape_the_session(town):
    crew = Crew(
        town,
        """
        work_dir = "desks/{{.AgentBase}}"
        pre_start = ["echo {{.Agent}} > made", "echo $NOTES >> made"]
        """,
    )
    bead = crew.sling("$ pwd | cat made - > $NOTES/seen")
    assert town.outcome(bead) == "pass"
    (session,) = crew.sessions()
    desk = town.root / "desks" / session.name
    assert crew.lines("seen") == [session.name, str(crew.notes), str(desk)]


def test_a_replacement_goes_on_in_the_directory_that_was_named_after_the_first(town):
    model = Model(town, 'work_dir = "desks/{{.AgentBase}}"')
    bead = model.sling("$ [ -e half-done ] || { touch half-done; kill -9 $PPID; exit; }", CLOSE)
    assert town.outcome(bead) == "pass"
    assert len(model.sessions()) == 2
    assert len({turn["cwd"] for turn in model.turns()}) == 1


def test_a_pre_start_that_always_fails_stops_after_its_cap_across_a_restart(city):
    failing = 'pre_start = ["echo try >> $NOTES/tries; exit 1"]'
    worker = Crew(city, failing)
    standing = program(city, "touch $NOTES/ran", failing, named="always")
    bead = worker.sling("Never begun")
    city.gc("start")
    until(lambda: len(worker.lines("tries")) >= 2 and len(standing.lines("tries")) >= 2)
    city.gc("restart")

    assert city.outcome(bead) == "fail"
    assert "failed in pre_start" in city.bead(bead).metadata["gc.failure_reason"]
    assert (len(worker.lines("tries")), city.launches(bead)) == (4, [])
    (quarantine,) = until(lambda: standing.events("session.quarantined"))
    assert f"gc session wake {standing.name}" in quarantine.message
    assert quarantine.message in city.gc("doctor").stdout
    assert len(standing.lines("tries")) == 5
    assert not (standing.notes / "ran").exists()

    city.gc("session", "wake", standing.name, code=None)
    until(lambda: len(standing.lines("tries")) > 5)


def test_the_floor_is_kept_and_a_standing_program_is_given_work_before_another_is_launched(town):
    crew = program(town, POLL, "min_active_sessions = 1")
    (first,) = until(crew.live)
    assert town.outcome(route(town, crew)) == "pass"
    assert [session.id for session in crew.sessions()] == [first.id]

    town.gc("session", "kill", first.id)
    (second,) = until(crew.live)
    assert (second.origin, second.id != first.id) == ("min_active_sessions", True)
    crew.retire()


def test_a_scale_check_adds_sessions_up_to_the_cap_and_idle_ones_are_retired(town):
    crew = program(
        town,
        "exec sleep 600",
        'scale_check = "mkdir $NOTES/asked && echo 5 || echo 0"\n'
        'max_active_sessions = 2\nidle_timeout = "1s"',
    )
    until(lambda: len(crew.sessions()) == 2)
    assert [(s.origin, s.ending) for s in crew.settled()] == [("scale_check", "idle")] * 2
    crew.retire()


def test_a_scale_check_that_prints_no_number_is_reported_and_starts_nothing(town):
    crew = program(town, "exec sleep 600", 'scale_check = "echo plenty"')
    (event,) = until(lambda: crew.events("session.scale_check_failed"))
    assert "must print a whole number, and printed 'plenty'" in event.message
    assert crew.sessions() == []
    crew.retire()


def test_a_named_agent_on_an_exec_provider_is_a_pool_of_one(town):
    crew = Crew(town, named="always")
    alone = "$ mkdir $NOTES/busy || exit 1; echo $GC_ALIAS >> $NOTES/who; rmdir $NOTES/busy"
    root = town.run(step("a", alone) + step("b", alone), agent=crew.name)
    assert town.outcome(root) == "pass"
    assert crew.lines("who") == [crew.name] * 2
    assert [session.mode for session in crew.settled()] == ["exec"] * 2


def test_a_standing_program_in_a_git_rig_has_its_own_worktree_and_gives_way_to_a_run(
    town, tmp_path
):
    rig = tmp_path / "pools-rig"
    rig.mkdir()
    for command in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Begin"]):
        subprocess.run(["git", *command], cwd=rig, env=town.env, check=True)
    town.gc("rig", "add", rig)
    body = "git branch --show-current >> $NOTES/branches; until gc runtime drain-check; do"
    body += ' bead=$(gc hook --claim) && bd close "$bead" || sleep 0.2; done'
    crew = program(town, body, named="always", rig=rig.name)
    until(lambda: crew.lines("branches"))

    bead = crew.sling("Work")
    assert town.outcome(bead) == "pass"
    home, in_run, *_ = crew.lines("branches")
    assert (home, bead in in_run) == (f"gc-agent/{crew.name}", True)
    assert [session.mode for session in crew.sessions()[:2]] == ["program"] * 2
    assert str(rig) not in [session.work_dir for session in crew.sessions()]
    crew.retire()
