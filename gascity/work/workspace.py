"""Where a session works."""

from dataclasses import dataclass
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.model import Agent, City
from gascity.city.prompts import SessionContext, render_setting
from gascity.city.scripts import link_scripts
from gascity.errors import GasCityError
from gascity.store.database import Store
from gascity.store.runs import Run


@dataclass(frozen=True)
class Workspace:
    path: Path
    confined: bool = False
    """It is its run's own worktree."""


def isolates(city: City, agent: Agent) -> bool:
    """Whether this agent works in its runs' worktrees."""
    return False


def locate(city: City, run: Run, agent: Agent | None, session: str) -> Workspace:
    """Where a session of `agent`, or else a check or command, belongs. This creates nothing."""
    if agent and agent.work_dir:
        rendered = render_setting(agent.work_dir, city, agent, SessionContext(session))
        return Workspace(city.layout.root / Path(rendered).expanduser())
    return Workspace(city.rigs[run.rig].path)


def prepare(city: City, store: Store, run: Run, workspace: Workspace) -> tuple[Path, ...]:
    """Make it exist. Returns the other directories that work there has to write to."""
    rig = city.rigs[run.rig]
    if not rig.path.is_dir():
        raise GasCityError(rig.problem or f'{rig.path}, the directory of "{rig.name}", is missing')
    workspace.path.mkdir(parents=True, exist_ok=True)
    link_scripts(city, run.rig, workspace.path)
    return ()


def tidy(layout: Layout, store: Store, run: Run) -> None:
    """Clear up after a run that has ended, once its last session has."""
