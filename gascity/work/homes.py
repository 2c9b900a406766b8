"""Where a session stands when it is launched for no step."""

from pathlib import Path

from gascity.city.model import Agent, City
from gascity.errors import GasCityError
from gascity.git import checkout, worktrees
from gascity.store.database import Store
from gascity.store.runs import Run
from gascity.work import workspace
from gascity.work.workspace import Workspace


def locate(city: City, agent: Agent, session: str) -> Path:
    """In a git rig that is a worktree of the agent's own, never the user's checkout."""
    rig = city.rigs[agent.rig].path
    source = checkout.around(rig) if workspace.isolates(city, agent) else None
    if source:
        return _tree(city, agent) / rig.resolve().relative_to(source.top)
    return workspace.locate(city, _no_run(agent), agent, session).path


def prepare(city: City, store: Store, agent: Agent, home: Path) -> tuple[Path, ...]:
    """Make it exist. Returns the other directories that work there has to write to."""
    tree = _tree(city, agent)
    if home.is_relative_to(tree):
        source = checkout.around(city.rigs[agent.rig].path)
        if source is None:
            raise GasCityError(f'rig "{agent.rig}" is no longer a git repository')
        branch = f"gc-agent/{agent.name}"
        with source.locked():
            if not tree.is_dir():
                if not source.resolve(f"refs/heads/{branch}"):
                    source.git("branch", branch, "HEAD")
                worktrees.add(source, source.linked(tree, tree.name), branch)
    return workspace.prepare(city, store, _no_run(agent), Workspace(home))


def _tree(city: City, agent: Agent) -> Path:
    return city.layout.worktrees / agent.rig / ("agent-" + agent.name.replace("/", "-"))


def _no_run(agent: Agent) -> Run:
    return Run(id="", rig=agent.rig)
