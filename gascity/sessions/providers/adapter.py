"""What the session runtime asks of an agent CLI, and what it hears back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gascity.city.model import Provider

Ending = Literal[
    "running",
    "finished",
    "rate_limited",
    "unauthorized",
    "over_budget",
    "unknown_conversation",
    "failed",
]


@dataclass(frozen=True)
class Turn:
    """One start of a CLI."""

    provider: Provider
    options: Mapping[str, str]
    """`option_defaults`, overlaid by the step's `opt_*` without that prefix."""
    env: Mapping[str, str]
    """The environment that the session will get."""
    work_dir: Path
    writable: tuple[Path, ...]
    """Directories besides `work_dir` that the agent's commands may write to."""
    scratch: Path
    """An existing directory, private to the session and outside `writable`."""
    resume: str = ""
    """The conversation to continue."""
    budget: float | None = None
    """Dollars left."""


@dataclass(frozen=True)
class Invocation:
    argv: list[str]
    env: dict[str, str] = field(default_factory=dict)
    """To lay over the turn's environment."""


@dataclass(frozen=True)
class Usage:
    input: int = 0
    """Tokens sent, other than those read from the cache."""
    cached: int = 0
    output: int = 0
    cost: float | None = None
    """Dollars; None if the CLI does not say."""


@dataclass(frozen=True)
class Report:
    conversation: str = ""
    ending: Ending = "running"
    """It can be `rate_limited` or `unauthorized` while the CLI still runs: stop it then."""
    detail: str = ""
    retry_at: float | None = None
    """When a rate limit lifts, in seconds since the epoch, if the CLI says."""
    usage: Usage | None = None
    last_text: str = ""


class Reader(ABC):
    """Follows the stdout of one headless turn."""

    @abstractmethod
    def feed(self, line: str) -> None:
        """Take one whole line. What is not an event is ignored."""

    @abstractmethod
    def report(self, exit_code: int | None, stderr_tail: str) -> Report:
        """How things stand. `exit_code` is None while the CLI runs."""


class Adapter(ABC):
    @abstractmethod
    def headless(self, turn: Turn) -> Invocation:
        """A command that takes its prompt on stdin, does one turn and exits."""

    @abstractmethod
    def interactive(self, turn: Turn) -> Invocation:
        """A command for a terminal, which comes up at its prompt without a dialog."""

    @abstractmethod
    def reader(self, scratch: Path | None = None) -> Reader:
        """With the turn's `scratch` it can count tokens that a killed CLI had not yet printed."""

    @abstractmethod
    def render(self, line: str) -> str:
        """A line of the headless stream as short text; empty if it is not worth showing."""

    @abstractmethod
    def diagnose(self, provider: Provider, env: Mapping[str, str]) -> list[tuple[bool, str]]:
        """Findings for `gc doctor`, each with whether it is fine. It does not run the CLI."""

    @abstractmethod
    def idle(self, screen: str, scratch: Path) -> bool:
        """Whether an interactive session that shows `screen` is waiting for a prompt."""

    @abstractmethod
    def recall(self, scratch: Path) -> Report:
        """An interactive session's conversation and all that it has used, earlier starts included.

        The conversation is empty until there is something to resume.
        """

    def rebuff(self, screen: str, scratch: Path) -> Report:
        """Whether an idle terminal's last turn ended `rate_limited` or `unauthorized`."""
        return Report()

    def spent(self, usage: Usage, earlier: Usage) -> Usage:
        """A headless turn's own usage, given the sum of its conversation's earlier turns.

        `earlier.cost` is the sum of those costs that are known.
        """
        return usage
