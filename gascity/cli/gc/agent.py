from pathlib import Path
from typing import Annotated

import typer

from gascity.city.load import load_city
from gascity.city.model import Agent
from gascity.city.scopes import current_scope, read_scopes
from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, note, print_result, print_table, say

app = command_app("Add and list agents.\n\nExample: gc agent add --name worker")


@app.command()
def add(
    name: Annotated[str, typer.Option(help="NAME, or RIG/NAME.")],
    rig: Annotated[str, typer.Option("--dir", metavar="RIG", help="The rig it works in.")] = "",
    provider: Annotated[str, typer.Option(metavar="NAME", help="If not the city's.")] = "",
    prompt_template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A prompt to copy.")
    ] = None,
) -> None:
    """Create agents/NAME/ with a prompt to edit.

    Example: gc agent add --name reviewer --dir web --provider codex
    """
    from gascity.city.scaffold import add_agent

    rig = rig or place.rig_flag() or ""
    add_agent(place.layout(), name, rig=rig, provider=provider, prompt=prompt_template)
    say(f"Scaffolded agent '{name.rpartition('/')[2]}'")


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the agents that work can be slung to.

    Example: gc agent list --rig web
    """
    city = load_city(place.layout())
    agents = sorted(city.agents.values(), key=lambda agent: (agent.rig, agent.name))
    if place.rig_flag() is not None:
        rig = current_scope(read_scopes(city.layout), place.rig_flag()).rig
        agents = [agent for agent in agents if agent.rig == rig]
    if as_json:
        described = [_described(agent) for agent in agents]
        print_result(city_path=str(city.layout.root), city_name=city.name, agents=described)
        return
    print_table(("NAME", "PROVIDER", "SESSIONS", "STATUS"), map(_row, agents))
    for problem in dict.fromkeys(agent.problem for agent in agents if agent.problem):
        note(problem)


def _row(agent: Agent) -> tuple[str, ...]:
    return (
        agent.name,
        agent.provider.name if agent.provider else "-",
        f"{agent.min_active_sessions}-{agent.max_active_sessions}",
        "unusable" if agent.problem else "suspended" if agent.suspended else "active",
    )


def _described(agent: Agent) -> dict[str, object]:
    return {
        "name": agent.name.rpartition("/")[2].removeprefix(f"{agent.binding}."),
        "qualified_name": agent.name,
        "dir": agent.rig,
        "scope": "rig" if agent.rig else "city",
        "description": agent.description,
        "provider": agent.provider.name if agent.provider else "",
        "work_dir": agent.work_dir,
        "suspended": agent.suspended,
        "pool": {"min": agent.min_active_sessions, "max": agent.max_active_sessions},
        "problem": agent.problem,
    }
