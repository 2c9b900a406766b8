"""The commands that packs add to `gc`."""

import os
import signal
import sys
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, NoReturn

from gascity.city import keys
from gascity.city.layout import PACK_FILE
from gascity.city.model import City, Pack
from gascity.city.reader import Reader
from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.files import read_text

_MANIFEST = "command.toml"
_SCRIPT = "run.sh"


class PackCommand(NamedTuple):
    words: tuple[str, ...]
    script: Path
    description: str
    help_file: Path | None
    pack: Pack


Commands = dict[tuple[str, ...], PackCommand]
"""By their words."""


def commands_by_binding(city: City, rig: str) -> dict[str, Commands]:
    """Where a binding has several meanings, `rig`'s comes before other rigs'."""
    packs: dict[str, list[Pack]] = {}
    for scope in city.rigs.values():
        for binding, group in _by_binding(scope.packs).items():
            if scope.name == rig or binding not in packs:
                packs[binding] = group
    reader = Reader(city.layout)
    found = {binding: read_commands(reader, group) for binding, group in packs.items()}
    return {binding: commands for binding, commands in found.items() if commands}


def _by_binding(packs: tuple[Pack, ...]) -> dict[str, list[Pack]]:
    groups: dict[str, list[Pack]] = {}
    for pack in packs:
        groups.setdefault(pack.binding or pack.name, []).append(pack)
    return groups


def choose(
    binding: str, commands: Commands, args: list[str]
) -> tuple[PackCommand | None, list[str]]:
    """The command that `args` start with, and its arguments. None if they only name a group."""
    for length in range(len(args), 0, -1):
        if command := commands.get(tuple(args[:length])):
            return command, args[length:]
    words = tuple(takewhile(lambda word: word not in ("-h", "--help"), args))
    if not any(known[: len(words)] == words for known in commands):
        typed = " ".join(takewhile(lambda word: not word.startswith("-"), args))
        raise NotFoundError(
            f'the pack "{binding}" has no command "{typed}"'
            + did_you_mean(typed, map(" ".join, commands))
        )
    return None, args[len(words) :]


def describe(binding: str, commands: Commands, words: list[str]) -> str:
    """One command's help, or a list of those that start with `words`."""
    command = commands.get(tuple(words))
    if command and command.help_file and command.help_file.is_file():
        return read_text(command.help_file).rstrip()
    return "\n".join(
        f"gc {binding} {' '.join(known):<20} {commands[known].description}".rstrip()
        for known in sorted(commands)
        if list(known[: len(words)]) == words
    )


def read_commands(reader: Reader, packs: list[Pack]) -> Commands:
    """A later pack's commands replace an earlier one's."""
    commands = []
    for pack in packs:
        for table in reader.read(pack.directory / PACK_FILE, keys.PACK_FILE).tables("commands"):
            entry = table.table
            long = entry.get("long_description")
            script, description = pack.directory / entry["script"], entry.get("description", "")
            help_file = pack.directory / long if long else None
            commands.append(PackCommand((entry["name"],), script, description, help_file, pack))
        top = pack.directory / "commands"
        for directory in sorted(
            {p.parent for name in (_SCRIPT, _MANIFEST) for p in top.rglob(name)}
        ):
            words = directory.relative_to(top).parts
            if not words or any(word.startswith((".", "_")) for word in words):
                continue
            entry = reader.read(directory / _MANIFEST, keys.COMMAND_FILE).table
            commands.append(
                PackCommand(
                    tuple(entry.get("command") or words),
                    directory / entry.get("run", _SCRIPT),
                    entry.get("description", ""),
                    directory / "help.md",
                    pack,
                )
            )
    return {command.words: command for command in commands}


def script_fault(command: PackCommand) -> str:
    about = f'the script of the command "{" ".join(command.words)}"'
    if not command.script.is_file():
        return f"{about} does not exist"
    return "" if os.access(command.script, os.X_OK) else f"{about} is not executable; chmod +x it"


def become(command: PackCommand, city: City, arguments: list[str]) -> NoReturn:
    """Replace this process with the command, which thereby gets its signals and exit status."""
    if fault := script_fault(command):
        raise GasCityError(f"{command.script}: {fault}")
    program = Path(sys.argv[0]).absolute()
    env = os.environ | {
        "GC_CITY": str(city.layout.root),
        "GC_CITY_PATH": str(city.layout.root),
        "GC_CITY_RUNTIME_DIR": str(city.layout.runtime),
        "GC_CITY_NAME": city.name,
        "GC_PACK_DIR": str(command.pack.directory),
        "GC_PACK_NAME": command.pack.name,
        "GC_BIN": str(program),
        "PATH": os.pathsep.join([str(program.parent), *os.get_exec_path()]),
    }
    # Python ignores SIGPIPE, and a shell script's pipelines would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execve(command.script, [str(command.script), *arguments], env)
    except OSError as error:
        raise GasCityError(f"{command.script}: {error.strerror}; check its #! line") from None
