import os
import sys
from pathlib import Path
from typing import Annotated, TextIO

from typer import Option

from gascity.cli import place
from gascity.cli.output import command_app, json_line, note
from gascity.errors import GasCityError
from gascity.store import archive

app = command_app()


@app.command()
def export(
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write this file, not standard output.")
    ] = None,
    everywhere: Annotated[bool, Option("--all", help="The beads of every rig.")] = False,
    _: Annotated[bool, Option("--json", help="An export is always JSON Lines.")] = False,
) -> None:
    """Write this rig's beads as JSON Lines, without wisps, sessions and mail.

    Example: bd export -o beads.jsonl
    """
    rig = None if everywhere else place.scope().rig
    if output is None or str(output) == "-":
        _write(rig, sys.stdout)
        return
    try:
        count = _write_file(rig, output)
    except OSError as error:
        raise GasCityError(f"{output}: {error.strerror}") from None
    note(f"Exported {count} bead(s) to {output}")


def _write_file(rig: str | None, path: Path) -> int:
    """An export that fails leaves the last one whole. A pipe or a device cannot be replaced."""
    if path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8") as stream:
            return _write(rig, stream)
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with draft.open("w", encoding="utf-8") as stream:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            count = _write(rig, stream)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return count


def _write(rig: str | None, stream: TextIO) -> int:
    count = 0
    with place.reading() as db:
        for record in archive.records(db, rig):
            stream.write(json_line(record))
            count += 1
    return count
