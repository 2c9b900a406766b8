"""A city's configuration once packs, patches and defaults have all been applied."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gascity.city.layout import Layout
from gascity.errors import NotFoundError, did_you_mean


@dataclass(frozen=True, kw_only=True)
class Provider:
    name: str
    base: str
    """The built-in that it derives from, without `builtin:`: exec, claude, codex, ..."""
    command: str
    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    option_defaults: dict[str, str] = field(default_factory=dict)
    """`model`, `permission_mode` and the like."""
    prices: dict[str, float] = field(default_factory=dict)
    """Dollars per million `input`, `cached` and `output` tokens, for a CLI that reports no cost."""


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    """Qualified: `[rig/][binding.]agent`. It is also the name of the agent's pool."""
    rig: str = ""
    source: Path
    """The directory that defines it."""
    description: str = ""
    provider: Provider | None = None
    """None if neither it nor the city names one."""
    option_defaults: dict[str, str] = field(default_factory=dict)
    """The provider's, overridden by its own."""
    env: dict[str, str] = field(default_factory=dict)
    work_dir: str = ""
    start_command: str = ""
    pre_start: tuple[str, ...] = ()
    scale_check: str = ""
    nudge: str = ""
    min_active_sessions: int = 0
    max_active_sessions: int = 8
    idle_timeout: float | None = None
    hang_timeout: float = 7200
    """Seconds without output after which a session that holds work counts as hung."""
    wake_mode: Literal["resume", "fresh"] = "resume"
    named: Literal["always", "on_demand"] | None = None
    """The mode of its named session, if it has one."""
    default_sling_formula: str = ""
    suspended: bool = False
    """It, or its rig, is suspended."""


@dataclass(frozen=True, kw_only=True)
class Rig:
    """A project, or the city itself, whose `name` is empty."""

    name: str
    path: Path
    prefix: str
    formula_layers: tuple[Path, ...] = ()
    """Lowest priority first, the built-in formulas included."""
    suspended: bool = False


@dataclass(frozen=True, kw_only=True)
class City:
    layout: Layout
    name: str
    rigs: dict[str, Rig]
    """By name; the city's own scope is under the empty name."""
    agents: dict[str, Agent]
    providers: dict[str, Provider]
    daily_budget: float | None = None
    continue_on_fail: frozenset[str] = frozenset()
    """Formulas whose failed steps do not skip their dependents."""
    sources: tuple[Path, ...] = ()
    """Every file and directory whose change, or appearance, could change this configuration."""

    def agent(self, name: str, rig: str = "") -> Agent:
        """The agent that `name` means to someone in `rig`."""
        for qualified in (f"{rig}/{name}", name):
            if qualified in self.agents:
                return self.agents[qualified]
        raise NotFoundError(
            f'unknown agent "{name}" (agents are defined in {self.layout.root / "agents"})'
            + did_you_mean(name, self.agents)
        )
