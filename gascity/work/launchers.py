"""What to run for a session, by its mode."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.model import Agent, City
from gascity.city.prompts import SessionContext, render_prompt, render_setting
from gascity.errors import GasCityError
from gascity.formula.recipe import Command
from gascity.sessions import environment
from gascity.sessions.process import MARK, Process
from gascity.sessions.providers.adapter import Turn
from gascity.sessions.providers.table import adapter_for
from gascity.sessions.terminal import Terminal
from gascity.store import definitions, keys, sessions
from gascity.store.database import Store
from gascity.store.runs import SNAPSHOTS, Run, StepRow
from gascity.store.sessions import Mode, Session
from gascity.work import briefing, checks, limits, mail, waiting

UNSTARTED = "never started"
PRE_START_FAILED = "pre-start-failed"
TRUSTED_OPTIONS = ("permission_mode",)
"""Options that only a file may set. Any agent can write a bead's metadata."""


@dataclass(frozen=True)
class Job:
    city: City
    store: Store
    session: Session
    writable: tuple[Path, ...]
    work: tuple[Run, StepRow] | None = None
    """None for a standing session."""

    @property
    def run(self) -> Run:
        assert self.work is not None
        return self.work[0]

    @property
    def step(self) -> StepRow:
        assert self.work is not None
        return self.work[1]

    @property
    def agent(self) -> Agent:
        return self.city.agents[self.session.pool]

    @property
    def directory(self) -> Path:
        return Path(self.session.work_dir)

    @property
    def context(self) -> SessionContext:
        return SessionContext(self.session.name, self.directory)


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    prompt: str = ""


def mode_of(agent: Agent, *, standing: bool = False) -> Mode:
    """Raises if the agent has nothing to run."""
    if agent.problem:
        raise GasCityError(agent.problem)
    if agent.start_command:
        return Mode.PROGRAM
    assert agent.provider is not None
    if agent.provider.base == "exec":
        return Mode.EXEC
    adapter_for(agent.provider)
    return Mode.INTERACTIVE if standing or agent.named else Mode.HEADLESS


def spawn(job: Job, process: Process) -> None:
    launch = launch_for(job)
    if job.session.mode is Mode.INTERACTIVE:
        terminal = Terminal(job.city.layout, job.session.id)
        terminal.spawn(process, launch.argv, launch.env, job.directory)
    else:
        process.spawn(launch.argv, launch.env, job.directory, launch.prompt)


def launch_for(job: Job) -> Launch:
    launch = LAUNCHERS[job.session.mode](job)
    program = find_program(job.city.layout, launch.argv[0], launch.env, job.session.provider)
    argv = [program, *launch.argv[1:]]
    if job.session.mode not in (Mode.CHECK, Mode.COMMAND):
        for setting in reversed(job.agent.pre_start):
            script = render_setting(setting, job.city, job.agent, job.context)
            # The directory is entered afresh, since a pre_start often replaces it with a worktree.
            guard = (
                f'/bin/sh -c "$0" </dev/null >&2 || {{ : >"${MARK}/{PRE_START_FAILED}";'
                ' exit 1; }; cd "$GC_DIR" && exec "$@"'
            )
            argv = ["/bin/sh", "-c", guard, script, *argv]
    return Launch(argv, launch.env, launch.prompt)


def find_program(layout: Layout, name: str, env: dict[str, str], provider: str) -> str:
    """A path with a slash is relative to the city, as it is written in the city's files."""
    if "/" in name:
        name = str(layout.root / Path(name).expanduser())
    if found := shutil.which(name, path=env.get("PATH")):
        return found
    raise GasCityError(
        f'the command "{name}" of provider {provider} is not '
        + ("an executable file" if "/" in name else "on PATH")
    )


def _step_variables(job: Job) -> dict[str, str]:
    return {
        "GC_BEAD_ID": job.step.id,
        "GC_ROOT_BEAD_ID": job.run.id,
        "GC_STEP_ID": job.step.name,
        "GC_ATTEMPT": str(job.step.round or 1),
    }


def _exec(job: Job) -> Launch:
    provider = job.agent.provider
    assert provider is not None
    with job.store.read() as db:
        step = briefing.for_step(db, job.city.layout, job.step)
        unread = mail.for_prompt(db, [job.agent.name])
    return Launch(
        [provider.command, *provider.args],
        environment.for_session(job.city, job.agent, job.session) | _step_variables(job),
        briefing.join(render_prompt(job.city, job.agent, job.context), step, unread),
    )


def _start_command(job: Job) -> Launch:
    script = render_setting(job.agent.start_command, job.city, job.agent, job.context)
    env = environment.for_session(job.city, job.agent, job.session)
    trigger = {"GC_TRIGGER_BEAD_ID": job.step.id} if job.work else {}
    return Launch(["/bin/sh", "-c", script], env | trigger)


def _headless(job: Job) -> Launch:
    agent, session, layout = job.agent, job.session, job.city.layout
    with job.store.read() as db:
        held_before = [s for s in sessions.of_step(db, job.step.id) if s.id != session.id]
        budget = limits.dollars_left(db, job.run)
        left_open = job.step.reminded and held_before and held_before[-1].ending == "finished"
        if session.conversation and left_open and not waiting.news_for(db, job.step):
            prompt = briefing.reminder(job.step)
        else:
            prompt = briefing.join(
                "" if session.conversation else render_prompt(job.city, agent, job.context),
                briefing.INTERRUPTED if held_before else "",
                briefing.for_step(db, layout, job.step),
                waiting.news_for(db, job.step),
                mail.for_prompt(db, [agent.name]),
                briefing.closing(job.step),
            )
    turn = _turn(job, budget)
    invocation = adapter_for(turn.provider).headless(turn)
    return Launch(invocation.argv, {**turn.env, **invocation.env}, prompt)


def _interactive(job: Job) -> Launch:
    # Its prompt is typed with its first message, but a fault in it should stop the launch.
    render_prompt(job.city, job.agent, job.context)
    turn = _turn(job)
    invocation = adapter_for(turn.provider).interactive(turn)
    return Launch(invocation.argv, {**turn.env, **invocation.env})


def _turn(job: Job, budget: float | None = None) -> Turn:
    agent, session, layout = job.agent, job.session, job.city.layout
    assert agent.provider is not None
    with job.store.read() as db:
        defined = definitions.find(db, session.step)
    options = agent.option_defaults | {
        name: value
        for name, value in session.options.items()
        if name not in TRUSTED_OPTIONS
        or (defined and defined.metadata.get(keys.OPTION_PREFIX + name) == value)
    }
    return Turn(
        provider=agent.provider,
        options=options,
        env=environment.for_session(job.city, agent, session),
        work_dir=job.directory,
        writable=(layout.store, *job.writable),
        scratch=environment.process_of(layout, session.id).directory,
        resume=session.conversation,
        budget=budget,
    )


def _command(job: Job) -> Launch:
    with job.store.read() as db:
        command = definitions.get(db, job.step.id).control
        variables = SNAPSHOTS.get(db, job.run.id).variables
    assert isinstance(command, Command)
    env = environment.inherited() | environment.for_rig(job.city, job.run.rig)
    env |= _step_variables(job) | {
        "GC_SESSION_ID": job.session.id,
        "BEADS_ACTOR": job.session.name,
        "GC_DIR": job.session.work_dir,
    }
    for name, value in (variables | command.env).items():
        env["GC_VAR_" + re.sub(r"\W", "_", name).upper()] = value
    return Launch(["/bin/sh", "-c", command.text], environment.with_commands(job.city.layout, env))


def _check(job: Job) -> Launch:
    with job.store.read() as db:
        check = checks.check_of(db, job.step)
        env = checks.environment_for(db, job.city, job.run, job.step, job.directory)
    script = checks.trusted_script(job.city, job.store, job.run, check, job.directory)
    return Launch([str(script)], env)


LAUNCHERS: dict[Mode, Callable[[Job], Launch]] = {
    Mode.EXEC: _exec,
    Mode.PROGRAM: _start_command,
    Mode.HEADLESS: _headless,
    Mode.INTERACTIVE: _interactive,
    Mode.COMMAND: _command,
    Mode.CHECK: _check,
}
