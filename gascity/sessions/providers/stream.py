"""Reads the JSON lines that CLIs print and store, whose shapes can change with any release."""

import contextlib
import json
import math
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gascity.sessions.providers.adapter import Ending, Reader, Report, Usage

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
BY_STATUS: dict[int, Ending] = {401: "unauthorized", 429: "rate_limited"}


@dataclass(frozen=True)
class Json:
    """A value in which whatever is missing, or of another type, reads as empty."""

    value: object = None

    @staticmethod
    def parse(line: str) -> "Json":
        try:
            return Json(json.loads(line))
        except (ValueError, RecursionError):
            return Json()

    def __getitem__(self, key: str) -> "Json":
        return Json(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Json"]:
        return map(Json, self.value if isinstance(self.value, list) else [])

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def number(self) -> float | None:
        value = self.value
        return value if isinstance(value, int | float) and abs(value) < math.inf else None

    @property
    def count(self) -> int:
        return int(self.number or 0)

    @property
    def time(self) -> float | None:
        try:
            return datetime.fromisoformat(self.text).timestamp()
        except ValueError:
            return None


def records(path: Path) -> Iterator[Json]:
    """The lines of a file that a CLI may not have written yet."""
    with contextlib.suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        yield from map(Json.parse, file)


def total(parts: Iterable[Usage]) -> Usage | None:
    usages = list(parts)
    costs = [usage.cost for usage in usages if usage.cost is not None]
    if not usages:
        return None
    return Usage(
        input=sum(usage.input for usage in usages),
        cached=sum(usage.cached for usage in usages),
        output=sum(usage.output for usage in usages),
        cost=sum(costs) if len(costs) == len(usages) else None,
    )


def brief(text: str, width: int = 300) -> str:
    """One line that is safe to print on a terminal."""
    line = " ".join(ESCAPES.sub("", text).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def tool_call(name: str, arguments: Json) -> str:
    if command := arguments["command"].text:
        return brief(f"$ {command}")
    return brief(f"{name} {json.dumps(arguments.value or {}, ensure_ascii=False)}")


def tool_output(text: str) -> str:
    return f"  {brief(text)}" if text.strip() else ""


def foot(screen: str, lines: int) -> str:
    """Where a CLI shows its state. Higher up, the same words may be the conversation's."""
    return "\n".join([line for line in screen.splitlines() if line.strip()][-lines:])


@dataclass(frozen=True)
class Trouble:
    ending: Ending
    detail: str
    retry_at: float | None = None


class EventReader(Reader):
    """Decides how a turn ended from what a subclass has noted in its events."""

    def __init__(self) -> None:
        self.conversation = ""
        self.last_text = ""
        self.completed = False
        """The CLI said that the turn ended well. Exit codes alone do not tell."""
        self.trouble: Trouble | None = None
        """The latest that the CLI has not got past."""

    @abstractmethod
    def note(self, event: Json) -> None: ...

    @abstractmethod
    def usage(self, exited: bool) -> Usage | None: ...

    def trouble_outside_stream(self, exit_code: int | None, stderr: str) -> Trouble | None:
        return None

    def feed(self, line: str) -> None:
        event = Json.parse(line)
        if event["type"].text:
            self.note(event)

    def report(self, exit_code: int | None, stderr_tail: str) -> Report:
        outside = None if self.completed else self.trouble_outside_stream(exit_code, stderr_tail)
        trouble = outside or self.trouble
        if exit_code is None:
            # A failure is not final until the exit, as the CLI may be retrying.
            stuck = trouble is not None and trouble.ending in BY_STATUS.values()
            state = trouble if trouble and stuck else Trouble("running", "")
        elif self.completed and not trouble:
            state = Trouble("finished", "")
        else:
            said = brief(" ".join(stderr_tail.strip().splitlines()[-3:]))
            exited = f"exited with code {exit_code} before the turn ended"
            state = trouble or Trouble("failed", f"{exited}: {said}" if said else exited)
        return Report(
            conversation=self.conversation,
            ending=state.ending,
            detail=brief(state.detail, 500),
            retry_at=state.retry_at if state.ending == "rate_limited" else None,
            usage=self.usage(exit_code is not None),
            last_text=self.last_text,
        )
