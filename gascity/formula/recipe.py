"""A compiled formula: the flat graph of steps that a run is made from.

Everything that decides what a run executes is a typed field here. Metadata repeats some of it,
for packs' scripts, and is never read back.
"""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Check:
    """Repeats its round until a script passes."""

    max_attempts: int
    path: str
    timeout: str = ""
    kind: Literal["check"] = "check"


@dataclass(frozen=True, slots=True)
class Retry:
    """Repeats its one attempt while that fails transiently."""

    max_attempts: int
    soft_fail: bool = False
    kind: Literal["retry"] = "retry"


@dataclass(frozen=True, slots=True)
class Until:
    """Repeats its round until a condition holds."""

    condition: str
    max_attempts: int
    kind: Literal["until"] = "until"


@dataclass(frozen=True, slots=True)
class Command:
    """A shell command, run with no agent. Variables are never substituted into it."""

    text: str
    timeout: str = ""
    kind: Literal["command"] = "command"
    env: dict[str, str] = field(default_factory=dict)
    """Variables of the loops, expansions and fan-out around it, by name. They hide the run's."""


@dataclass(frozen=True, slots=True)
class Gate:
    """Waits for something outside the run."""

    type: str
    id: str = ""
    timeout: str = ""
    kind: Literal["gate"] = "gate"


@dataclass(frozen=True, slots=True)
class WaitsFor:
    """Waits for the children of `spawner`: all of them, or the first."""

    spawner: str
    any_child: bool = False
    kind: Literal["waits-for"] = "waits-for"


@dataclass(frozen=True, slots=True)
class Guard:
    """A `compose.gate`: waits until a condition on other steps holds."""

    condition: str
    kind: Literal["guard"] = "guard"


@dataclass(frozen=True, slots=True)
class Drain:
    """Runs a formula for each member of the input convoy."""

    formula: str
    shared: bool = False
    exclusive: bool = False
    max_units: int = 100
    skip_remaining: bool = False
    continuation_group: str = ""
    kind: Literal["drain"] = "drain"


@dataclass(frozen=True, slots=True)
class Fanout:
    """Splices in an expansion for each item of the output of the step `source`."""

    source: str
    for_each: str
    bond: str
    vars: dict[str, str] = field(default_factory=dict)
    sequential: bool = False
    kind: Literal["fanout"] = "fanout"
    title: str = ""
    description: str = ""
    """The title and description of `source`, which the bond's template may quote."""


@dataclass(frozen=True, slots=True)
class Tally:
    """Counts the votes of the sinks of the step `fanout`."""

    fanout: str
    mode: str = "majority"
    vote_field: str = ""
    kind: Literal["tally"] = "tally"


@dataclass(frozen=True, slots=True)
class Marker:
    """A step that nobody works: a scope's body, or a record of the step `subject`."""

    kind: Literal["scope", "scope-check", "spec", "finalize"]
    subject: str = ""


Control = (
    Check | Retry | Until | Command | Gate | WaitsFor | Guard | Drain | Fanout | Tally | Marker
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One step. Every reference to another step is that step's full `id`."""

    id: str
    name: str
    """The id as authored; a generated step has that of the step it was made from."""
    title: str
    description: str = ""
    notes: str = ""
    type: str = "task"
    priority: int | None = None
    labels: tuple[str, ...] = ()
    assignee: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    parent: str = ""
    """The step that this one is an authored child of, unless that one is a check."""
    control: Control | None = None
    """What the orchestrator does with the step. None: an agent works it."""
    round_of: str = ""
    """The innermost check, retry, until loop or fan-out that this step is a part of."""
    scope: str = ""
    """The body of the scope that this step is a member or the teardown of."""
    teardown: bool = False
    reads: dict[str, str] = field(default_factory=dict)
    """The steps whose output its text quotes: the id as written there, and the full id."""
    shielded: dict[str, str] = field(default_factory=dict)
    """Those of its `outputs.quoting_texts` in which a value has braces, which quote nothing."""
    ref: str = ""
    """The end of `id`, without the names of the formula and of the steps it is a child of."""


@dataclass(frozen=True, slots=True)
class Variable:
    description: str = ""
    default: str | None = None
    required: bool = False
    enum: tuple[str, ...] = ()
    pattern: str = ""
    type: str = ""
    required_unless: tuple[str, ...] = ()
    """Required unless one of these variables has a value."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    name: str
    description: str
    source: str
    """The path of the formula's file, for messages."""
    root: Step
    steps: tuple[Step, ...]
    """In the order that `gc formula show` prints, without the root."""
    hidden: tuple[Step, ...] = ()
    """Steps with no bead, which only the engine sees: `Until`, `WaitsFor` and `Guard`.

    An until loop's body names it in `round_of`; the others hold up the step that is their `parent`.
    """
    variables: dict[str, Variable] = field(default_factory=dict)
    graph: bool = True
    """Whether the formula follows the v2 contract."""
    root_only: bool = False
    pour: bool = False
    phase: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    """The formula's own `[metadata]` table."""
    consulted: tuple[str, ...] = ()
    """Variables that compiling read, in conditions, ranges and the like."""
