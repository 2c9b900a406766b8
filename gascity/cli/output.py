"""How commands print."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

from gascity.errors import GasCityError

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_compact = json.JSONEncoder(separators=(",", ":")).encode


def command_app(summary: str | None = None) -> typer.Typer:
    """The `app` of a command's module. Give a summary if it has subcommands."""
    app = typer.Typer(add_completion=False, no_args_is_help=summary is not None)
    if summary:
        app.callback(help=summary)(lambda: None)
    return app


def inert(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    print(inert(text), flush=True)


def note(text: str) -> None:
    """Say something that is not the command's result."""
    print(inert(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    """Print as `bd` does."""
    print(json.dumps(value, indent=2))


def json_line(value: Any) -> str:
    return _compact(value) + "\n"


def print_lines(*values: Any) -> None:
    """Print as JSON Lines."""
    print("".join(map(json_line, values)), end="", flush=True)


def print_result(**fields: Any) -> None:
    """Print as `gc` does: one compact object in the common envelope."""
    print_lines({"schema_version": "1", "ok": True, **fields})


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(header), *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def print_failure(program: str, error: GasCityError | OSError) -> None:
    note(f"{program}: {error}")
    code = error.code if isinstance(error, GasCityError) else "io_error"
    _print_error(program, code, str(error), 1)


def print_misuse(program: str, command: str, message: str) -> None:
    """Say in one line what is wrong with a command's flags or arguments."""
    message = " ".join(message.split())
    stop = "" if message.endswith((".", "?")) else "."
    note(f"{program}: {message}{stop} See `{command} --help`.")
    _print_error(program, "usage", message, 2)


def _print_error(program: str, code: str, message: str, status: int) -> None:
    if program == "gc" and "--json" in sys.argv and "bd" not in sys.argv[1:4]:
        print_result(ok=False, error={"code": code, "message": message, "exit_code": status})
