"""A city's configuration once packs, patches and defaults have all been applied."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from gascity.city.layout import Layout
from gascity.city.settings import Settings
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
    display_name: str = ""
    instructions_file: str = ""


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
    problem: str = ""
    """Why it can be neither slung to nor launched, as a whole message. Empty if it can."""
    binding: str = ""
    config_dir: Path | None = None
    """The pack, or the city, that defines it."""
    prompt: Path | None = None
    fragments: tuple[str, ...] = ()
    """Appended to its prompt, after the city's `global_fragments`."""


@dataclass(frozen=True, kw_only=True)
class Pack:
    """One layer of definitions: the built-ins, an imported pack, or the city's own directory."""

    name: str
    binding: str
    """The outermost import's. Empty for the built-ins, the city itself and `includes`."""
    directory: Path
    imported_by: Literal["city", "rig"]


@dataclass(frozen=True)
class IgnoredKey:
    file: Path
    key: str
    known: bool = True
    """Whether the Go Gas City is known to have this key."""

    @property
    def message(self) -> str:
        return f"{self.key} has no effect" + ("" if self.known else ": it is not a known key")


@dataclass(frozen=True, kw_only=True)
class Rig:
    """A project, or the city itself, whose `name` is empty."""

    name: str
    path: Path
    prefix: str
    formula_layers: tuple[Path, ...] = ()
    """Lowest priority first, the built-in formulas included."""
    suspended: bool = False
    packs: tuple[Pack, ...] = ()
    """Lowest priority first: the built-ins, the city's imports, the city, the rig's imports."""
    default_branch: str = ""
    formula_vars: dict[str, str] = field(default_factory=dict)
    """Values for formulas cooked here, below `--var` and above a formula's defaults."""
    problem: str = ""
    """Set if it has no directory on this machine, in which case `path` does not exist."""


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
    ignored_keys: tuple[IgnoredKey, ...] = ()
    global_fragments: tuple[str, ...] = ()
    timezone: str = ""
    orders: dict[str, Any] = field(default_factory=dict)
    """The `[orders]` table, unchecked."""
    services: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The `[store]` and `[temporal]` tables."""
    worker_pools: frozenset[str] = frozenset()
    """The agents whose steps are for `gc worker` to serve."""
    lease: float = 60
    """Seconds without a word from a host after which it counts as lost."""
    settings: dict[str, Settings] = field(default_factory=dict, compare=False, repr=False)
    """What the files set, and which file, by section: `workspace`, `agents.NAME`, ..."""

    def agent(self, name: str, rig: str = "") -> Agent:
        """The agent that `name` means to someone in `rig`."""
        for qualified in (f"{rig}/{name}", name):
            if qualified in self.agents:
                return self.agents[qualified]
        raise NotFoundError(
            f'unknown agent "{name}" (agents are defined in {self.layout.root / "agents"})'
            + did_you_mean(name, self.agents)
        )
