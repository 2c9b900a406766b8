from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from gascity.city.layout import CITY_FILE, PACK_FILE, Layout, find_city
from gascity.city.orders.lint import lint_orders
from gascity.cli.output import JsonFlag, command_app, print_result, say
from gascity.errors import GasCityError

app = command_app()

Finding = tuple[Path, str, str]
"""A file, "error" or "note", and a message."""


def _configuration(pack: Path) -> list[Finding]:
    from gascity.city.lint import lint_pack

    return lint_pack(pack) if any((pack / name).exists() for name in (PACK_FILE, CITY_FILE)) else []


def _formulas(pack: Path) -> list[Finding]:
    from gascity.formula.library import BUILTIN_FORMULAS
    from gascity.formula.lint import lint_formulas

    if _is_bare(pack):
        return lint_formulas(pack, [BUILTIN_FORMULAS])
    own = pack / "formulas"
    below = [layer for layer in _drawn_on(pack) if layer != own]
    return lint_formulas(own, [BUILTIN_FORMULAS, *below])


LINTERS: tuple[Callable[[Path], Iterable[Finding]], ...] = (
    _configuration,
    _formulas,
    lint_orders,
)


@app.command()
def lint(
    directory: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="A pack, a city or a directory of formulas.")
    ] = Path(),
    as_json: JsonFlag = False,
) -> None:
    """Report every problem in a pack. Errors exit 1; notes do not.

    Example: gc lint packs/review
    """
    pack = directory.resolve()
    if not pack.is_dir():
        raise GasCityError(f"{directory}: no such directory")
    if _is_bare(pack) and not any([*pack.glob("*.toml"), *pack.glob("*.formula.json")]):
        raise GasCityError(f"{pack} has no {PACK_FILE}, {CITY_FILE} or formulas; name a pack")
    findings = sorted(
        dict.fromkeys(found for linter in LINTERS for found in linter(pack)),
        key=lambda found: found[:2],
    )
    errors = sum(severity == "error" for _, severity, _ in findings)
    notes = len(findings) - errors
    if as_json:
        rows = [{"path": str(f), "severity": level, "message": text} for f, level, text in findings]
        print_result(ok=not errors, path=str(pack), errors=errors, notes=notes, findings=rows)
    else:
        for file, severity, message in findings:
            shown = directory / file.relative_to(pack) if file.is_relative_to(pack) else file
            say(f"{shown}: {severity}: {message}")
        say(f"{_count(errors, 'error')}, {_count(notes, 'note')}" if findings else "No problems.")
    if errors:
        raise typer.Exit(1)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _is_bare(directory: Path) -> bool:
    return not any((directory / name).exists() for name in (PACK_FILE, CITY_FILE, "formulas"))


def _drawn_on(pack: Path) -> list[Path]:
    """The formula layers around a pack: those of a city that uses it, else those it imports."""
    from gascity.city.load import compose_city
    from gascity.city.packs import PackLoader
    from gascity.city.reader import Reader

    try:
        layout = Layout(pack) if (pack / CITY_FILE).exists() else find_city()
    except GasCityError:
        layout = Layout(pack)
    try:
        if layout.config.exists():
            for rig in compose_city(Reader(layout, thorough=True)).rigs.values():
                if pack / "formulas" in rig.formula_layers:
                    return list(rig.formula_layers)
        imported = PackLoader(Reader(layout, thorough=True)).load(pack).manifests
    except GasCityError:
        return []  # Broken configuration is for another linter to report.
    return [manifest.directory / "formulas" for manifest in imported]
