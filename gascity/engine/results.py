"""What a closed bead says about its step."""

from dataclasses import dataclass
from enum import StrEnum

from gascity.engine.node import Result


class Contract(StrEnum):
    """How much a worker must say for its step to pass."""

    PLAIN = "plain"
    STRICT = "strict"  # A member that aborts its scope.
    ATTEMPT = "attempt"  # An attempt of a retry.


@dataclass(frozen=True, slots=True)
class Closing:
    outcome: str = ""
    failure_class: str = ""
    failure_reason: str = ""
    undelivered: str = ""
    """Why the output or artifact that the step had to leave is no good, if it is not."""


FAILURES = {"transient": Result.TRANSIENT, "hard": Result.HARD, "": Result.HARD}


def classify(closing: Closing, contract: Contract) -> tuple[Result, str]:
    """The result, and the reason for any but a pass."""
    reason = closing.failure_reason or "unspecified"
    attempt = contract is Contract.ATTEMPT
    match closing.outcome:
        case "" if contract is not Contract.PLAIN:
            return Result.TRANSIENT, "missing_outcome"
        case "pass" if attempt and (closing.failure_class or closing.failure_reason):
            return Result.TRANSIENT, "pass_with_failure_metadata"
        case "pass" | "" if closing.undelivered:
            return Result.TRANSIENT, closing.undelivered
        case "pass" | "":
            return Result.PASS, ""
        case "fail" if closing.failure_class in FAILURES:
            return FAILURES[closing.failure_class], reason
        case "fail":
            return Result.TRANSIENT, "unknown_failure_class"
        case "canceled":
            return Result.CANCELED, "canceled"
        case "skipped" if not attempt:
            return Result.WAIVED, ""
    return Result.TRANSIENT, "invalid_outcome_value"
