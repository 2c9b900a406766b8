"""Checks what a city needs in order to run. It starts no agent and changes nothing."""

import shutil
import socket
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from gascity.city.layout import Layout
from gascity.city.lint import lint_pack
from gascity.city.load import load_city
from gascity.city.model import Agent, City
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.sessions import environment
from gascity.sessions.providers.table import adapter_for
from gascity.work import attention, launchers, standing
from gascity.work.access import open_store

Status = Literal["ok", "warning", "error"]


@dataclass(frozen=True)
class Finding:
    name: str
    status: Status
    message: str


def examine(layout: Layout) -> list[Finding]:
    try:
        city = load_city(layout)
        found = [*_configuration(layout), *_agents(city), *_tools(city)]
    except GasCityError as error:
        found = [Finding("config", "error", str(error))]
    return list(dict.fromkeys([*found, *_temporal(layout), *_store(layout)]))


def _configuration(layout: Layout) -> Iterator[Finding]:
    problems = lint_pack(layout.root)
    for file, level, message in problems:
        yield Finding("config", "error" if level == "error" else "warning", f"{file}: {message}")
    if all(level != "error" for _, level, _ in problems):
        yield Finding("config", "ok", "the configuration loads, and every prompt renders")


def _agents(city: City) -> Iterator[Finding]:
    examined = set()
    for agent in city.agents.values():
        if agent.problem or agent.start_command or agent.provider is None or agent.suspended:
            continue
        if not standing.can_stand(agent) and (agent.min_active_sessions or agent.scale_check):
            why = "its provider runs one process per bead, so only a start_command could stand by"
            message = f"min_active_sessions and scale_check have no effect on {agent.name}: {why}"
            yield Finding("config", "warning", message)
        setup = agent.provider.name, agent.env.get("PATH")
        if setup not in examined:
            examined.add(setup)
            yield from _provider(city, agent)


def _provider(city: City, agent: Agent) -> Iterator[Finding]:
    provider, env = agent.provider, environment.for_agent(city, agent)
    assert provider is not None
    name = f"provider:{provider.name}"
    try:
        if provider.base == "exec":
            found = launchers.find_program(city.layout, provider.command, env, provider.name)
            yield Finding(name, "ok", f"{provider.command} is at {found}")
            return
        if "/" in provider.command:
            found = launchers.find_program(city.layout, provider.command, env, provider.name)
            provider = replace(provider, command=found)
        for fine, message in adapter_for(provider).diagnose(provider, env):
            yield Finding(name, "ok" if fine else "error", message)
    except GasCityError as error:
        yield Finding(name, "error", str(error))


def _tools(city: City) -> Iterator[Finding]:
    terminals = [
        agent.name
        for agent in city.agents.values()
        if (agent.named or agent.min_active_sessions or agent.scale_check)
        and standing.can_stand(agent)
        and not agent.start_command
    ]
    repositories = [rig.name for rig in city.rigs.values() if (rig.path / ".git").exists()]
    for tool, users, purpose in (
        ("tmux", terminals, "named sessions and `gc session new`"),
        ("git", list(filter(None, repositories)), "rigs that are repositories"),
    ):
        if found := shutil.which(tool):
            yield Finding(tool, "ok", f"{tool} is at {found}")
        elif users:
            yield Finding(tool, "error", f"{tool} is not on PATH; install it for {users[0]}")
        else:
            yield Finding(tool, "warning", f"{tool} is not on PATH; only {purpose} need it")


def _temporal(layout: Layout) -> Iterator[Finding]:
    running, endpoint = control.running(layout), control.server_of(layout).endpoint()
    if endpoint is None and not running:
        found = shutil.which("temporal")
        how = f"there is a server at {found}" if found else "it fetches a server if it has none"
        yield Finding("temporal", "ok", f"the city is stopped; for `gc start`, {how}")
    elif not running and endpoint and endpoint.pid:
        message = "Temporal is running but the orchestrator is not; run `gc start`"
        yield Finding("temporal", "error", message)
    elif endpoint is None:
        message = f"the city has no Temporal server of its own up; see {control.log_path(layout)}"
        yield Finding("temporal", "warning", message)
    else:
        host, _, port = endpoint.address.rpartition(":")
        try:
            socket.create_connection((host, int(port)), timeout=3).close()
            yield Finding("temporal", "ok", f"Temporal answers at {endpoint.address}")
        except OSError as error:
            message = f"Temporal is running, but {endpoint.address} cannot be reached ({error})"
            yield Finding(
                "temporal", "warning", f"{message}; from a sandbox that is as it should be"
            )


def _store(layout: Layout) -> Iterator[Finding]:
    try:
        with open_store(layout).read() as db:
            needs = [c.message for c in attention.concerns(db) if c.kind != "failed_run"]
    except (GasCityError, OSError) as error:
        yield Finding("store", "error", str(error))
        return
    yield Finding("store", "ok", "the store can be read")
    yield from (Finding("attention", "warning", message) for message in needs)
