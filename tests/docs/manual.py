"""Reads the manual, and tries its command lines on the real parsers without running them."""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import NamedTuple

import typer

from gascity.cli import main, place

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")


class Block(NamedTuple):
    where: str
    language: str
    text: str


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    text = page.read_text()
    return [
        Block(f"{name_of(page)}:{text.count(chr(10), 0, found.start()) + 1}", found[1], found[2])
        for found in FENCE.finditer(text)
    ]


def prose(page):
    return FENCE.sub("", page.read_text())


def calls(script):
    """The arguments of each gc, bd and gt command in some lines of shell."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line.removeprefix("$ "), posix=True, punctuation_chars=True)
        words.whitespace_split = True
        commands = [[]]
        for word in words:
            if word and not word.strip("|&;()<>"):
                commands.append([])
            elif re.fullmatch(r"\$\w+", word):
                commands[-1].append("1")  # Which does for a number as well as for text.
            else:
                commands[-1].append(word.removeprefix(".venv/bin/"))
        yield from (command for command in commands if command and command[0] in main.SUMMARIES)


@cache
def child(command, name):
    """Building a command takes far longer than parsing with it."""
    return command.get_command(None, name)


program = cache(main.program)


def parse(argv):
    """The command that `argv` would run. Raises if its parser refuses it."""
    command, context, (name, *rest) = program(argv[0]), None, argv
    try:
        while True:
            context = command.make_context(name, rest, parent=context)
            if not hasattr(command, "list_commands"):
                return command
            name, *rest = [*context._protected_args, *context.args]
            if found := child(command, name):
                command = found
            else:
                name, command, rest = command.resolve_command(context, [name, *rest])
    except typer.Exit:  # --help
        return command
    finally:
        place._given.clear()
        place.layout.cache_clear()
