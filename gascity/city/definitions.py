"""Agents as their files define them, and the patches that alter them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gascity.city import keys, names
from gascity.city.reader import Reader
from gascity.city.settings import Document, Settings
from gascity.errors import did_you_mean

AGENT_FILE = "agent.toml"
PROMPT_FILES = ("prompt.template.md", "prompt.md.tmpl", "prompt.md")

_POOL_KEYS = {"min": "min_active_sessions", "max": "max_active_sessions", "check": "scale_check"}
# The Go Gas City's system packs define these; the built-ins need no such agents.
_SYSTEM_AGENTS = {"control-dispatcher", "core.control-dispatcher", "bd.dog", "dolt.dog"}


class Definition(NamedTuple):
    name: str
    source: Path
    pack: Path
    settings: Settings
    binding: str = ""
    rig: str = ""
    implicit: bool = False

    @property
    def qualified(self) -> str:
        return names.qualify(self.rig, self.binding, self.name)

    @property
    def scope(self) -> str:
        return str(self.settings.get("scope"))

    @property
    def short_names(self) -> tuple[str, str]:
        return self.name, f"{self.binding}.{self.name}"

    def patched(self, patch: Document) -> "Definition":
        return self._replace(settings=self.settings.overlaid(patch))


def agent_layer(reader: Reader, document: Document, base: Path, *dropped: str) -> Document:
    """An agent's table or a patch, with older spellings replaced and its prompt's path resolved."""
    table = document.without("name", "agent", "pool", *dropped).table
    for key, value in document.section("pool").table.items():
        table.setdefault(_POOL_KEYS[key], value)
    prompt = table.get("prompt_template")
    # `PACK//path` names a file of another pack, and waits until all packs are known.
    if prompt and not prompt.find("//") > 0:
        table["prompt_template"] = str(reader.path(prompt, base))
    return Document(document.file, table)


def read_definitions(reader: Reader, pack: Path, inline: list[Document]) -> list[Definition]:
    """A pack's `[[agent]]` tables, and the directories in `agents/` that those do not shadow."""
    definitions = []
    for document in inline:
        name, base = document.table["name"], document.file.parent
        layers = (_own_prompt(pack / "agents" / name), agent_layer(reader, document, base))
        definitions.append(Definition(name, base, pack, Settings().overlaid(*layers)))
    shadowed = {definition.name for definition in definitions}
    agents = pack / "agents"
    reader.sources.append(agents)
    for directory in sorted(agents.iterdir()) if agents.is_dir() else ():
        name = directory.name
        if name.startswith((".", "_")) or name in shadowed or not directory.is_dir():
            continue
        if fault := names.AGENT.fault(name):
            reader.fault(directory, fault)
            continue
        reader.sources.append(directory)
        document = reader.read(directory / AGENT_FILE, keys.AGENT_FILE)
        layers = (_own_prompt(directory), agent_layer(reader, document, pack))
        definitions.append(Definition(name, directory, pack, Settings().overlaid(*layers)))
    return definitions


def _own_prompt(directory: Path) -> Document:
    for name in PROMPT_FILES:
        if os.path.lexists(file := directory / name):
            return Document(file, {"prompt_template": str(file)})
    return Document(directory, {})


def find_targets(
    reader: Reader, agents: list[Definition], name: str, rig: str, file: Path, key: str
) -> list[int]:
    """The positions of the agents in `rig` that `name` means: its exact owner, else namesakes."""
    wanted = names.qualify(rig, "", name)
    found = [i for i, agent in enumerate(agents) if agent.qualified == wanted] or [
        i for i, agent in enumerate(agents) if agent.rig == rig and name in agent.short_names
    ]
    if not found:
        report_missing(reader, wanted, (agent.qualified for agent in agents), file, key)
    return found


def report_missing(reader: Reader, name: str, known: Iterable[str], file: Path, key: str) -> None:
    if name.rpartition("/")[2] in _SYSTEM_AGENTS:
        reader.ignored.append((file, f'{key} for "{name}"', True))
    else:
        reader.fault(file, f'{key}: unknown agent "{name}"' + did_you_mean(name, known))
