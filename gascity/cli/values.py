"""Reads the values of flags that the bead, mail and event commands share."""

import json
import math
import re
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gascity import durations, files
from gascity.errors import GasCityError, did_you_mean
from gascity.store import beads

TYPE_ALIASES = {
    "mr": "merge-request",
    "feat": "feature",
    "enhancement": "feature",
    "mol": "molecule",
    "dec": "decision",
    "adr": "decision",
}
_DAYS = {"d": 1, "w": 7}


def listed(given: Iterable[str] | None) -> list[str]:
    """The values of a flag that may repeat, and may hold several between commas."""
    return [part.strip() for each in given or () for part in each.split(",") if part.strip()]


def bead_type(text: str) -> str:
    if not text.strip():
        raise GasCityError("a bead's type cannot be empty")
    return TYPE_ALIASES.get(text.lower(), text.strip())


def status(text: str) -> str:
    """Whether one that is not ours exists is for the store to say."""
    name = text.strip().lower().replace("-", "_")
    return name if name in beads.STATUSES else text.strip()


def priority(text: str) -> int:
    if not re.fullmatch("[Pp]?[0-4]", text.strip()):
        raise GasCityError(f'"{text}" is not a priority; use 0 (highest) to 4, or P0 to P4')
    return int(text.strip()[-1])


def choice(flag: str, text: str, valid: Iterable[str]) -> str:
    if text not in valid:
        raise GasCityError(f'{flag} cannot be "{text}"' + did_you_mean(text, valid))
    return text


def contents(name: str) -> str:
    """The text of a file, or of standard input if `name` is a dash."""
    if name != "-":
        return files.read_text(Path(name))
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise GasCityError(f"standard input is not UTF-8 text (byte {error.start})") from None


def text_or_file(what: str, text: str | None, file: str | None, stdin: bool = False) -> str | None:
    if (text is not None) + (file is not None) + stdin > 1:
        raise GasCityError(f"the {what} is given more than once; choose one way")
    return contents(file or "-") if file or stdin else text


def pair(flag: str, text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise GasCityError(f'{flag} takes KEY=VALUE, not "{text[:80]}"')
    return key, value


def json_value(flag: str, text: str) -> Any:
    def finite(number: str) -> float:
        if not math.isfinite(float(number)):
            raise ValueError(f"{number} is not a finite number")
        return float(number)

    try:
        return json.loads(text, parse_constant=finite, parse_float=finite)
    except (ValueError, RecursionError) as error:
        raise GasCityError(f"{flag} is not valid JSON: {error}") from None


def metadata(whole: str | None, pairs: Iterable[str] | None) -> dict[str, Any]:
    """What `--metadata` (an object, or `@file`) and then `--set-metadata` ask for."""
    found = {}
    if whole is not None:
        found = json_value("--metadata", contents(whole[1:]) if whole.startswith("@") else whole)
        if not isinstance(found, dict):
            raise GasCityError('--metadata takes a JSON object, like {"key": "value"}')
    return found | {k: _scalar(v) for k, v in (pair("--set-metadata", p) for p in pairs or ())}


def _scalar(text: str) -> Any:
    """A number, boolean or null if it would print the same again: `1.10` and `12e45` stay text."""
    if re.fullmatch(r"true|false|null|-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", text):
        value = json.loads(text)
        if json.dumps(value) == text:
            return value
    return text


def moment(flag: str, text: str | None) -> float | None:
    """A date or time (local unless it names a zone), or a length of time before now."""
    from datetime import datetime

    if text is None:
        return None
    try:
        if days := re.fullmatch(r"-?(\d{1,6})([dw])", text):
            return time.time() - int(days[1]) * _DAYS[days[2]] * 86400
        if re.match(r"\d{4}-", text):
            return datetime.fromisoformat(text).timestamp()
        return time.time() - abs(durations.seconds(text))
    except (ValueError, OverflowError, GasCityError):
        raise GasCityError(
            f'{flag}: "{text}" is not a time; write it like 2026-01-31, 2026-01-31T09:00:00Z or 24h'
        ) from None


def future(flag: str, text: str) -> float:
    """A date or time, or a length of time from now."""
    then = moment(flag, text.removeprefix("+")) or 0
    return then if re.match(r"\d{4}-", text) else 2 * time.time() - then
