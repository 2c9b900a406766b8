"""The entry points. A command's module is imported only when that command is run."""

# ruff: noqa: E402

import gc as collector
import sys

# Before the imports, since those are most of a short command's life: Ctrl-C prints no traceback.
sys.excepthook = lambda kind, error, trace: (
    None if kind is KeyboardInterrupt else sys.__excepthook__(kind, error, trace)
)
# Nearly all that a command makes lives until it exits, so looking for garbage often finds none.
collector.set_threshold(100_000)

import importlib
import io
import os
from pathlib import Path
from typing import Any

import typer
from typer._click.exceptions import NoArgsIsHelpError, UsageError
from typer.core import TyperGroup

from gascity.cli import place, upstream
from gascity.cli.output import note, print_failure, print_misuse, say
from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.work.access import open_store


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
        _conform(command)
        if ctx and ctx.resilient_parsing:  # A shell is asking what may come next.
            from gascity.cli.gc.completion import offer_names

            offer_names(cmd_name, command)
        return command

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        known = self.list_commands(ctx)
        if args[0] not in known and not ctx.resilient_parsing:
            if self.package == "gc" and not args[0].startswith("-"):
                known += _try_pack_command(args[0], args[1:])
            if args[0] in upstream.COMMANDS.get(self.package, ()):
                raise upstream.lacking(self.package, args[0])
            raise NotFoundError(f'unknown command "{args[0]}"' + did_you_mean(args[0], known))
        name, command, rest = super().resolve_command(ctx, args)
        under = getattr(command, "commands", None) if rest and not ctx.resilient_parsing else None
        if under and rest[0] not in under and upstream.has_subcommand(self.package, *args[:2]):
            raise upstream.lacking(self.package, " ".join(args[:2]))
        return name, command, rest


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


def _conform(command: Any) -> None:
    """Give a command, and those under it, `--city`, `--rig` and plain help."""
    taken = {flag for parameter in command.params for flag in parameter.opts}
    command.params += [option for option in place.options() if option.opts[0] not in taken]
    # Rich would colour the help, and take the `[order]` in a sentence for markup.
    command.rich_markup_mode = None
    text = command.help or ""
    command.short_help = text.partition("\n\n")[0].partition(". ")[0].rstrip(".") + "."
    command.help = text.replace("\nExample:", "\n\b\nExample:")  # Which keeps it on one line.
    for parameter in command.params:
        if parameter.param_type_name == "argument" and not parameter.metavar:
            parameter.metavar = parameter.name.upper() + "..." * (parameter.nargs != 1)
    for child in getattr(command, "commands", {}).values():
        _conform(child)


def group(package: str, summary: str) -> typer.Typer:
    """The app whose commands are the modules of `gascity.cli.<package>`."""
    app = typer.Typer(
        cls=type("Commands", (Commands,), {"package": package}),
        add_completion=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(help=summary)(lambda: None)
    return app


def program(name: str) -> Any:
    """The parser of `gc`, `bd` or `gt`."""
    command = typer.main.get_command(group(name, SUMMARIES[name]))
    _conform(command)
    return command


def _run(name: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if f"_{name.upper()}_COMPLETE" in os.environ:
        from typer._completion_classes import completion_init

        completion_init()
    status = 1
    try:
        status = _status(name)
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        if status == 0 and not isinstance(error, BrokenPipeError):
            note(f"{name}: {error}")
        # Python flushes once more on its way out, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    _wind_up()
    sys.exit(status)


def _wind_up() -> None:
    """Spare Python from taking apart every module and class on its way out."""
    # A store's connections close when it is collected, and the last to close folds in the WAL.
    open_store.cache_clear()
    collector.collect()
    collector.freeze()


def _status(name: str) -> int:
    try:
        status = program(name)(prog_name=name, standalone_mode=False)
    except NoArgsIsHelpError as error:
        say(error.format_message())
        return error.exit_code
    except UsageError as error:
        print_misuse(name, error.ctx.command_path if error.ctx else name, error.format_message())
        return error.exit_code
    except typer.Abort:
        return 1
    except (GasCityError, OSError) as error:
        print_failure(name, error)
        return 1
    return status if isinstance(status, int) else 0


GC_SUMMARY = """Run formulas on fleets of coding agents.

Example: gc sling web/claude "Fix the login test" --budget 5 --wait"""
BD_SUMMARY = "Read and write beads.\n\nExample: bd ready --json"
GT_SUMMARY = """Gas Town's commands for agents: hooks, patrols and handing work in.

Example: gt prime"""
SUMMARIES = {"gc": GC_SUMMARY, "bd": BD_SUMMARY, "gt": GT_SUMMARY}


def gc() -> None:
    _run("gc")


def bd() -> None:
    _run("bd")


def gt() -> None:
    _run("gt")
