"""The entry points. A command's module is imported only when that command is run."""

import importlib
import io
import sys
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from gascity.cli import place, upstream
from gascity.cli.output import print_failure, say
from gascity.errors import GasCityError, NotFoundError, did_you_mean


class Commands(TyperGroup):
    """Finds `NAME` as the `app` of the module of that name in `package`."""

    package: str

    def list_commands(self, ctx: Any) -> list[str]:
        directory = Path(__file__).with_name(self.package)
        return sorted(p.stem.rstrip("_").replace("_", "-") for p in directory.glob("[!_]*.py"))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = cmd_name.replace("-", "_") + ("_" if cmd_name == "import" else "")
        app = importlib.import_module(f"gascity.cli.{self.package}.{module}").app
        command = typer.main.get_command(app)
        command.name = cmd_name
        _accept_place(command)
        return command

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        known = self.list_commands(ctx)
        if args[0] not in known and not ctx.resilient_parsing:
            if self.package == "gc" and not args[0].startswith("-"):
                known += _try_pack_command(args[0], args[1:])
            if args[0] in upstream.COMMANDS.get(self.package, ()):
                raise upstream.lacking(self.package, args[0])
            raise NotFoundError(f'unknown command "{args[0]}"' + did_you_mean(args[0], known))
        return super().resolve_command(ctx, args)


def _try_pack_command(binding: str, args: list[str]) -> list[str]:
    """Run `gc BINDING ...`. Returns only if no pack has that binding, with those that exist."""
    from gascity.city import commands

    try:
        place.layout()
    except GasCityError:
        return []
    try:
        offered = commands.commands_by_binding(city := place.city(), place.scope().rig)
    except GasCityError as error:
        raise GasCityError(
            f'"{binding}" is not built in, and packs cannot be read: {error}'
        ) from None
    if binding not in offered:
        return list(offered)
    command, rest = commands.choose(binding, offered[binding], args)
    if command and rest not in (["-h"], ["--help"]):
        commands.become(command, city, rest)
    say(commands.describe(binding, offered[binding], args[: len(args) - len(rest)]))
    raise typer.Exit


def _accept_place(command: Any) -> None:
    """Give a command, and those under it, `--city` and `--rig`."""
    taken = {flag for parameter in command.params for flag in parameter.opts}
    command.params += [option for option in place.options() if option.opts[0] not in taken]
    for child in getattr(command, "commands", {}).values():
        _accept_place(child)


def group(package: str, summary: str) -> typer.Typer:
    """The app whose commands are the modules of `gascity.cli.<package>`."""
    app = typer.Typer(
        cls=type("Commands", (Commands,), {"package": package}),
        add_completion=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help=summary)(lambda: None)
    return app


def _run(name: str, app: typer.Typer) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    command = typer.main.get_command(app)
    _accept_place(command)
    try:
        command(prog_name=name)
    except (GasCityError, OSError) as error:
        print_failure(name, error)
        sys.exit(1)


BD_SUMMARY = "Read and write beads."
GT_SUMMARY = "Gas Town's commands for agents: hooks, patrols and handing work in."


def gc() -> None:
    _run("gc", group("gc", "Run formulas on fleets of coding agents."))


def bd() -> None:
    _run("bd", group("bd", BD_SUMMARY))


def gt() -> None:
    _run("gt", group("gt", GT_SUMMARY))
