import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import IO, Annotated

from typer import Argument, Option

from gascity.city.scopes import read_scopes
from gascity.cli import place, rehearsal
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.errors import GasCityError
from gascity.work.interchange import Import, Report

app = command_app()


@app.command()
def import_beads(
    file: Annotated[str | None, Argument(metavar="FILE", help="Or - for standard input.")] = None,
    named: Annotated[str | None, Option("--input", "-i", help="The same as FILE.")] = None,
    dry_run: rehearsal.DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Read beads from a JSON Lines file: all of them, or none.

    Example: bd import .beads/issues.jsonl --dry-run
    """
    if not (name := file or named) or (file and named):
        raise GasCityError("name one file to import, or - for standard input")
    scopes, home, agents = read_scopes(place.layout()), place.scope(), place.city().agents
    with _open(name) as lines, rehearsal.writing(dry_run) as db:
        source = "standard input" if name == "-" else name
        report = Import(db, scopes, home, agents).run(source, lines)
    if as_json:
        print_json(asdict(report) | {"dry_run": dry_run})
    else:
        say("\n".join(_sentences(report, dry_run)))


def _open(name: str) -> IO[bytes]:
    if name == "-":
        # Read to the end first, so that a slow writer cannot keep the store locked.
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(sys.stdin.buffer, spool)
        spool.seek(0)
        return spool
    try:
        return Path(name).open("rb")
    except OSError as error:
        raise GasCityError(f"{name}: {error.strerror}") from None


def _sentences(report: Report, dry_run: bool) -> list[str]:
    def some(ids: list[str]) -> str:
        return ", ".join(ids[:10]) + (", ..." if len(ids) > 10 else "")

    said = [
        f"{'Would import' if dry_run else 'Imported'} {report.created} new bead(s); "
        f"{report.updated} updated, {report.unchanged} unchanged.",
        f"{len(report.ready)} ready for agents to start on"
        + (f": {some(report.ready)}" if report.ready else "."),
    ]
    if report.left_alone:
        said.append(
            f"{len(report.left_alone)} addressed to agents but in progress or deferred, "
            f"and not started by this import: {some(report.left_alone)}"
        )
    if report.dangling:
        said.append(f"{report.dangling} dependency(s) on beads that are not here hold nothing up.")
    if report.skipped:
        said.append(f"{report.skipped} record(s) skipped: memories, tombstones or the like.")
    return said
