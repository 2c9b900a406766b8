"""What the engine knows of a step, and what it can decide about one.

These values cross Temporal's history, so they hold ids and verdicts, never a user's text.
"""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    WORK = "work"  # Done by an agent, a command or a person.
    CHECK = "check"
    RETRY = "retry"
    UNTIL = "until"
    FANOUT = "fanout"
    DRAIN = "drain"
    ITEM = "item"  # One member of a drain, done by a run of its own.
    TALLY = "tally"
    GATE = "gate"
    SCOPE = "scope"
    RECORD = "record"  # A spec or scope-check bead: it closes with the step that it is about.
    FINALIZE = "finalize"


class State(StrEnum):
    WAITING = "waiting"
    RELEASED = "released"
    DONE = "done"


class Result(StrEnum):
    """What the world outside the engine reported about a step."""

    NONE = ""
    PASS = "pass"
    TRANSIENT = "transient"
    HARD = "hard"
    WAIVED = "waived"  # Its worker found it unnecessary.
    CANCELED = "canceled"
    WITHDRAWN = "withdrawn"  # Taken back before anyone finished it.


class Outcome(StrEnum):
    """What the engine made of a step or a run."""

    NONE = ""
    PASS = "pass"
    FAIL = "fail"
    SKIPPED = "skipped"
    CANCELED = "canceled"


class Halt(StrEnum):
    """How much of a run its user has called off."""

    NONE = ""
    WORK = "work"
    ALL = "all"  # Its teardown too.


@dataclass(slots=True, kw_only=True)
class Node:
    id: str
    kind: Kind = Kind.WORK
    label: str = ""
    needs: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """Steps that it waits for, whatever comes of them."""
    owner: str = ""
    """The control that it is part of. Its failure is that control's business, not the run's."""
    round: int = 0
    scope: str = ""
    teardown: bool = False
    tolerant: bool = False
    """Its failure does not hold back its dependents."""
    budget: int = 1
    soft: bool = False
    """It passes although its last round failed."""
    lane: str = ""
    """Steps of one lane run one at a time."""

    state: State = State.WAITING
    rounds: int = 0
    outcome: Outcome = Outcome.NONE
    blocks: bool = False
    """It is done, and its dependents must not run."""

    result: Result = Result.NONE
    pool: str = ""
    """The pool that could work it now, if released."""
    priority: int = 2


class Action(StrEnum):
    RELEASE = "release"  # Offer it to its pool, or start whatever gives its result.
    SPAWN = "spawn"  # Make its next round.
    WITHDRAW = "withdraw"  # Take it back, unless someone holds it.
    FINISH = "finish"
    END = "end"  # The run is over.


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action
    node: str = ""
    outcome: Outcome = Outcome.NONE
    blocks: bool = False
    cause: str = ""
    """The step that explains it: a failed need, or the deciding step of the last round."""


def item_of(parent: str, child: str) -> str:
    """The id of the step that stands for run `child` in run `parent`."""
    return f"{parent}#{child}"


def child_of(item: str) -> str:
    return item.partition("#")[2]
