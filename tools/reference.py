"""The command reference, from the parsers themselves."""

import inspect
from collections.abc import Iterator
from typing import Any

from gascity.cli import main, place

ALIASES = {"gc bd": "bd", "gc gt": "gt", "gt mail": "gc mail"}
"""Groups that are another one under a second name."""

PREFACE = """\
# Commands

<!-- Made by `make docs` from the commands' help. Edit that, not this page. -->

- Every command takes `-h` or `--help`, and [`--city DIR` and `--rig NAME`](config.md).
- The exit status is 0, 1 for a failure, 2 for a missing or malformed flag or argument, and 130
  after Ctrl-C, unless a command says otherwise.
- With `--json`, `gc` prints one object with `"ok": true` or with an `error`, and `bd` prints the
  bead or an array. Streams are JSON Lines.
- Only the [live graph](watching.md#terminal) uses colour, and `NO_COLOR` turns that off.
- [`gc completion`](#gc-completion) completes commands, flags, agents, formulas, orders, rigs, gates
  and the latest runs.
"""


def commands() -> dict[str, Any]:
    """Each command and group, by the words that call it, parents first."""
    return dict(found for name in main.SUMMARIES for found in _walk(name, main.program(name)))


def _walk(words: str, command: Any) -> Iterator[tuple[str, Any]]:
    yield words, command
    if is_group(command) and words not in ALIASES:
        for name in command.list_commands(None):
            if not (child := command.get_command(None, name)).hidden:
                yield from _walk(f"{words} {name}", child)


def is_group(command: Any) -> bool:
    return hasattr(command, "list_commands")


def read_help(command: Any) -> tuple[list[str], list[str]]:
    """Its paragraphs, and its examples."""
    text = inspect.cleandoc(command.help).replace("\b", "")
    prose, *examples = text.split("Example:")
    paragraphs = [" ".join(part.split()) for part in prose.split("\n\n") if part.strip()]
    return paragraphs, [" ".join(example.split()) for example in examples]


def page() -> str:
    every = commands()
    parts = [PREFACE.rstrip()]
    for words, command in every.items():
        if words in main.SUMMARIES:
            tops = [w for w in every if w.rpartition(" ")[0] == words]
            links = ", ".join(f"[{w.split()[1]}](#{w.replace(' ', '-')})" for w in tops)
            parts += [f"## {words}", *read_help(command)[0], links]
            continue
        if words.count(" ") == 1:
            parts.append(f"### {words}")
        if words in ALIASES:
            parts.append(f"The same as [`{ALIASES[words]}`](#{ALIASES[words].replace(' ', '-')}).")
        elif not is_group(command):
            parts += _entry(words, command)
    return "\n\n".join(parts) + "\n"


def _entry(words: str, command: Any) -> list[str]:
    paragraphs, examples = read_help(command)
    own = [p for p in command.params if not p.hidden and p not in place.options()]
    usage, rows = [words], []
    for parameter in own:
        name = _spelling(parameter)
        optional = not parameter.required and not name.startswith("[")
        if parameter.param_type_name == "argument" or parameter.required:
            usage.append(f"[{name}]" if optional else name)
        if parameter.opts == ["--json"]:
            usage.append("[--json]")
        elif parameter.help or parameter.param_type_name == "option":
            rows.append(f"- `{name}` {_meaning(parameter)}".rstrip())
    example = "Example: " + ", or ".join(f"`{line}`" for line in examples)
    head = f"**`{' '.join(usage)}`** " + " ".join([*paragraphs, example])
    return [head, "\n".join(rows)] if rows else [head]


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return flags
    choices = "|".join(map(str, getattr(parameter.type, "choices", ())))
    kind = {"int": "N", "float": "N", "pat": "PATH"}
    value = next((v for k, v in kind.items() if parameter.type.name.startswith(k)), "TEXT")
    return f"{flags} {parameter.metavar or choices or value}"


def _meaning(parameter: Any) -> str:
    default = parameter.default
    shown = default and not isinstance(default, bool) and not callable(default)
    return str(parameter.help or "") + (f" Default: `{default}`." if shown else "")
