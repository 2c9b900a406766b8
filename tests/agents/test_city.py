"""Whole cities whose agents are the real CLIs."""

import re
import time

import pytest
import tomli_w

from gascity.store import sessions
from gascity.store.sessions import SESSIONS
from gascity.work import limits
from tests.agents.clis import SANDBOXED
from tests.agents.endpoint import Hold, Refuse, Shell, Text
from tests.agents.wire import INPUT
from tests.harness import until
from tests.models import step

AGENT = "web/dev"
COMMIT = "echo hello > greeting.txt && git add greeting.txt && git commit -qm Greet"

sandboxed = pytest.mark.parametrize("cli", SANDBOXED, indirect=True)


class Project:
    """A city with a git rig, whose agent `web/dev` is the CLI under test."""

    def __init__(self, city, cli):
        self.city, self.rig = city, city.root.parent / "web"
        self.rig.mkdir()
        self.git("init", "--quiet")
        self.git("commit", "--allow-empty", "--message=Begin")
        city.configure(tomli_w.dumps({"providers": {"real": cli.table}}))
        city.gc("rig", "add", self.rig)
        city.write("agents/dev/agent.toml", 'dir = "web"\nprovider = "real"\n')

    def git(self, *arguments):
        return self.city.command("git", *arguments, cwd=self.rig).stdout.strip()

    def name_the_session(self, mode):
        self.city.configure(f'[[named_session]]\ntemplate = "dev"\ndir = "web"\nmode = "{mode}"\n')

    def sling(self, formula=""):
        self.city.gc("start")
        if formula:
            return self.city.sling(formula, agent=AGENT)
        return self.city.json("sling", AGENT, "Write a greeting.")["bead_id"]

    def sessions(self):
        with self.city.store.read() as db:
            return SESSIONS.select(db, "WHERE pool = ? ORDER BY started_at", AGENT)

    def settle(self):
        def quiet():
            with self.city.store.read() as db:
                return not sessions.live(db)

        until(quiet, "the sessions to end")

    def landed_greeting(self, run):
        assert self.city.outcome(run) == "pass"
        assert not (self.rig / "greeting.txt").exists()
        self.settle()
        self.city.gc("run", "land", run)
        return (self.rig / "greeting.txt").read_text()

    def pause(self):
        with self.city.store.read() as db:
            return limits.pauses(db).get("real")


@pytest.fixture
def project(city, cli):
    return Project(city, cli)


def works(command=COMMIT):
    """A model that runs `command`, closes the bead that its prompt names, and ends its turn."""

    def script(request):
        named = re.findall(r"bd update (\S+) --set-metadata", request.prompt)
        if request.outputs or not named:
            return Text("Finished.")
        close = f"bd update {named[-1]} --set-metadata gc.outcome=pass --status closed"
        return Shell(f"{command} && {close} | cat")

    return script


def test_an_agent_edits_a_file_commits_and_closes_its_bead(project, city, cli, endpoint):
    outside = city.root / "outside"
    endpoint.script = works(f"touch {outside}; gc hook | grep -q in_progress && {COMMIT}")
    run = project.sling()

    assert project.landed_greeting(run) == "hello\n"
    assert outside.exists() == (cli.name not in SANDBOXED)
    assert [session.ending for session in project.sessions()] == ["finished"]
    usage = city.json("run", "show", run)["usage"]
    assert usage["input_tokens"] == 2 * INPUT
    assert (usage["cost_usd"] is None) == (cli.name in ("codex", "gemini"))
    assert "git commit -qm Greet" in city.gc("session", "logs", AGENT).stdout


@sandboxed
def test_a_failed_checks_feedback_reaches_the_next_attempt(project, city, endpoint):
    script = city.script('grep -q hello greeting.txt || { echo "Say hello, not hi" >&2; exit 1; }')
    check = f'{{ mode = "exec", path = "{city.root / script}" }}'
    formula = city.formula(
        step("greet", "Greet.", more=f"check = {{ max_attempts = 2, check = {check} }}")
    )
    wrong = works(COMMIT.replace("hello", "hi"))
    endpoint.script = lambda r: (works() if "Say hello, not hi" in r.prompt else wrong)(r)

    assert project.landed_greeting(project.sling(formula)) == "hello\n"
    assert len(project.sessions()) == 2


@sandboxed
def test_a_429_and_a_401_each_pause_the_provider_and_use_no_attempt(project, city, endpoint):
    endpoint.script = lambda _: Refuse(429, retry_after=120)
    formula = city.formula(step("greet", "Greet.", more="retry = { max_attempts = 1 }"))
    run = project.sling(formula)
    pause = until(project.pause)
    assert "rate limited" in pause.why
    assert pause.until > time.time() + 30
    project.settle()
    assert len(endpoint.requests) == 1

    endpoint.script = lambda _: Refuse(401)
    city.gc("provider", "resume", "real")
    assert until(project.pause).until is None
    project.settle()
    assert "login" in [concern["kind"] for concern in city.json("status")["attention"]]

    endpoint.script = works()
    city.gc("provider", "resume", "real")
    assert project.landed_greeting(run) == "hello\n"
    assert not any(each.crashes for each in city.steps(run).values())


@sandboxed
def test_a_session_is_adopted_when_its_orchestrator_is_killed(project, city, endpoint):
    holds = []

    def hesitates(request):
        if holds:
            return works()(request)
        holds.append(Hold(works()(request)))
        return holds[0]

    endpoint.script = hesitates
    run = project.sling()
    until(lambda: holds and holds[0].reached.is_set())
    city.command("sh", "-c", f"kill -9 {city.json('status')['orchestrator']['pid']}")
    city.gc("start")
    holds[0].release()

    assert project.landed_greeting(run) == "hello\n"
    assert (len(project.sessions()), len(endpoint.requests)) == (1, 2)


@sandboxed
def test_a_named_session_works_in_tmux_is_nudged_from_its_sandbox_and_resumes(
    project, city, endpoint
):
    city.write(
        "agents/dev/agent.toml", 'dir = "web"\nprovider = "real"\nwork_dir = "desks/{{.Rig}}"\n'
    )
    project.git("worktree", "add", "--quiet", "-b", "desk", city.root / "desks/web")
    project.name_the_session("always")
    city.gc("start")
    until(project.sessions)
    endpoint.script = works(f"{COMMIT} && gc session nudge {AGENT} --delivery queue Well done")
    run = project.sling()
    assert city.outcome(run) == "pass"
    assert project.git("show", "desk:greeting.txt") == "hello"
    until(lambda: city.events("session.nudge_delivered"))
    until(lambda: len(city.events("session.idle")) == 2)
    assert endpoint.requests[-1].prompt.strip() == "Well done"
    assert city.json("run", "show", run)["usage"]["input_tokens"] == 2 * INPUT

    city.gc("restart")
    assert "Finished." in city.gc("session", "peek", AGENT).stdout
    assert len(project.sessions()) == 1
    city.gc("stop")
    city.gc("start")
    assert city.json("session", "nudge", AGENT, "Still there?")["outcome"] == "delivered"
    until(lambda: len(city.events("session.idle")) == 3)
    first, *_, last = endpoint.requests[-1].prompts
    assert "Write a greeting." in first and last.strip() == "Still there?"
    assert city.json("costs")["total"]["input_tokens"] == 4 * INPUT


@sandboxed
def test_a_named_session_follows_its_run_into_the_worktree_past_a_429_and_a_401(
    project, city, endpoint
):
    project.name_the_session("on_demand")
    endpoint.script = lambda _: Refuse(429, retry_after=200_000)
    run = project.sling()
    assert "rate limited" in until(project.pause).why
    project.settle()

    endpoint.script = lambda _: Refuse(401)
    city.gc("provider", "resume", "real")
    assert "refused its login" in until(project.pause).why
    project.settle()

    endpoint.script = works()
    city.gc("provider", "resume", "real")
    assert project.landed_greeting(run) == "hello\n"
    assert {session.mode for session in project.sessions()} == {"interactive"}
    assert not city.steps(run)[run].reminded
