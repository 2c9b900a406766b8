"""The environment of the processes that a city starts."""

import os
import shlex
import site
import sys

from gascity.city.layout import Layout
from gascity.city.model import Agent, City
from gascity.files import replace_text
from gascity.sessions.process import MARK, Process
from gascity.store.sessions import Session

COMMANDS = ("gc", "bd", "gt")

# What a session or a check is told about itself, which must not pass to a city that it starts.
_PERSONAL = (
    MARK,
    "BEADS_ACTOR",
    "GC_AGENT",
    "GC_ALIAS",
    "GC_ATTEMPT",
    "GC_BEAD_ID",
    "GC_DIR",
    "GC_RIG",
    "GC_ROOT_BEAD_ID",
    "GC_SESSION_",
    "GC_STEP_ID",
    "GC_TEMPLATE",
    "GC_TRIGGER_BEAD_ID",
    "GC_VAR_",
    # Set inside git's hooks; they would point every worktree at the user's checkout.
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
)


def process_of(layout: Layout, session_id: str) -> Process:
    return Process(layout.sessions / session_id)


def inherited() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_PERSONAL)}


def install_commands(layout: Layout) -> None:
    """Give agents this installation's `gc` and `bd`, but not the `python` that lies beside them."""
    directory = layout.bin
    directory.mkdir(exist_ok=True)
    # A check's HOME is the city, which would hide an installation made with `pip install --user`.
    user = f"PYTHONUSERBASE={shlex.quote(site.getuserbase())} " if site.ENABLE_USER_SITE else ""
    for name in COMMANDS:
        entry = f"from gascity.cli.main import {name}; {name}()"
        command = shlex.join([sys.executable, "-P", "-c", entry])
        replace_text(directory / name, f'#!/bin/sh\n{user}exec {command} "$@"\n')
        (directory / name).chmod(0o755)


def for_rig(city: City, rig: str) -> dict[str, str]:
    """What every process is told about where it is."""
    root, scope = str(city.layout.root), city.rigs[rig]
    return {
        "GC_CITY": root,
        "GC_CITY_PATH": root,
        "GC_CITY_RUNTIME_DIR": str(city.layout.runtime),
        "GC_BIN": f"{city.layout.bin}/gc",
        "GC_RIG": rig,
        "GC_RIG_ROOT": str(scope.path) if rig else "",
        "BEADS_DIR": str(scope.path / ".beads"),
    }


def with_commands(layout: Layout, env: dict[str, str]) -> dict[str, str]:
    path = env.get("PATH", os.defpath)
    return env | {"PATH": f"{layout.bin}{os.pathsep}{path}"}


def for_agent(city: City, agent: Agent) -> dict[str, str]:
    env = inherited()
    for table in (agent.provider.env if agent.provider else {}, agent.env):
        env |= {name: os.path.expandvars(value) for name, value in table.items()}
    env |= for_rig(city, agent.rig) | {
        "GC_TEMPLATE": agent.name,
        "GC_BEADS": "bd",
        "GT_ROOT": str(city.layout.root),
    }
    return with_commands(city.layout, env)


def for_session(city: City, agent: Agent, session: Session) -> dict[str, str]:
    return for_agent(city, agent) | {
        "GC_SESSION_ID": session.id,
        "GC_SESSION_NAME": session.name,
        "GC_ALIAS": session.alias,
        "GC_AGENT": session.name,
        "BEADS_ACTOR": session.name,
        "GC_DIR": session.work_dir,
    }
