"""Loads a pack together with everything that it imports."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gascity.city import keys
from gascity.city.definitions import Definition, agent_layer, find_targets, read_definitions
from gascity.city.layout import PACK_FILE
from gascity.city.reader import Reader
from gascity.city.remotes import Pin, is_system_pack, parse_remote, pins_in
from gascity.city.settings import Document, Settings

NOT_INSTALLED = "run `gc import install`"


class Import(NamedTuple):
    binding: str
    """Empty for an entry of the older `includes` lists."""
    source: str
    version: str
    file: Path
    key: str
    transitive: bool = True


class NamedSession(NamedTuple):
    document: Document
    binding: str = ""


class Manifest(NamedTuple):
    name: str
    directory: Path
    document: Document
    binding: str = ""


@dataclass
class Contents:
    """What some packs contribute, lowest priority first."""

    manifests: list[Manifest] = field(default_factory=list)
    agents: list[Definition] = field(default_factory=list)
    sessions: list[NamedSession] = field(default_factory=list)
    providers: dict[str, Document] = field(default_factory=dict)
    complete: bool = True
    """False once a thorough reader has gone past an import that it could not load."""

    def add(self, other: "Contents", binding: str = "") -> None:
        """Take in `other` under `binding`, which replaces the bindings of its own imports."""
        self.manifests += [m._replace(binding=binding or m.binding) for m in other.manifests]
        self.agents += [a._replace(binding=binding or a.binding) for a in other.agents]
        self.sessions += [s._replace(binding=binding or s.binding) for s in other.sessions]
        self.providers = other.providers | self.providers
        self.complete &= other.complete


def imports_in(document: Document, includes: list[str], where: str = "") -> list[Import]:
    """The imports of a table that has an `imports` key, after `includes`, by binding."""
    found = [Import("", source, "", document.file, f"{where}includes") for source in includes]
    for binding, entry in sorted(document.section("imports").table.items()):
        key, version = f"{where}imports.{binding}", entry.get("version", "")
        transitive = entry.get("transitive", True)
        found.append(Import(binding, entry["source"], version, document.file, key, transitive))
    return found


def manifest_imports(manifest: Document) -> list[Import]:
    return imports_in(manifest, manifest.section("pack").table.get("includes", []))


def providers_in(document: Document) -> dict[str, Document]:
    return {
        name: document.section("providers", name) for name in document.table.get("providers", {})
    }


class PackLoader:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._loaded: dict[Path, Contents] = {}
        self._importing = [reader.layout.root]

    @cached_property
    def pins(self) -> dict[str, Pin]:
        return pins_in(self.reader.read(self.reader.layout.lock, keys.LOCK_FILE))

    def gather(self, imports: list[Import]) -> Contents:
        contents = Contents()
        for entry in imports:
            if is_system_pack(entry.source):
                continue
            directory = self.locate(entry)
            if directory is None:
                contents.complete = False
            elif directory in self._importing:
                chain = " → ".join(map(str, [*self._importing, directory]))
                self.reader.fault(entry.file, f"{entry.key}: the imports form a cycle: {chain}")
            else:
                pack = self.load(directory)
                contents.add(pack if entry.transitive else _own_part(pack), entry.binding)
        return contents

    def locate(self, entry: Import) -> Path | None:
        """The directory of the pack that `entry` imports."""
        reader, about = self.reader, f'{entry.key}: "{entry.source}"'
        remote = parse_remote(entry.source)
        if remote is None:
            directory = reader.path(entry.source, entry.file.parent)
        else:
            pin = self.pins.get(entry.source)
            checkout = reader.layout.pack_cache / pin.commit if pin else None
            if not (pin and checkout and pin.satisfies(entry.version) and reader.exists(checkout)):
                version = f" at version {entry.version}" if entry.version else ""
                reader.fault(entry.file, f"{about} is not installed{version}; {NOT_INSTALLED}")
                return None
            directory = reader.path(f"./{remote.subdirectory}", checkout)
            if not directory.is_relative_to(checkout.resolve()):
                reader.fault(entry.file, f"{about} leads out of its repository")
                return None
        if not reader.exists(directory / PACK_FILE):
            reader.fault(entry.file, f"{about} is not a pack: there is no {directory / PACK_FILE}")
            return None
        return directory

    def manifest(self, directory: Path) -> Manifest:
        document = self.reader.read(directory / PACK_FILE, keys.PACK_FILE)
        name = document.section("pack").table.get("name", directory.name)
        return Manifest(name, directory, document)

    def load(self, directory: Path) -> Contents:
        if directory not in self._loaded:
            self._importing.append(directory)
            self._loaded[directory] = self._compose(self.manifest(directory))
            self._importing.pop()
        return self._loaded[directory]

    def _compose(self, manifest: Manifest) -> Contents:
        reader, directory, document = self.reader, manifest.directory, manifest.document
        if "pack" not in document.table and document.file not in dict(reader.faults):
            reader.fault(document.file, "a [pack] table with name and schema is required")
        pack = self.gather(manifest_imports(document))
        pack.manifests.append(manifest)
        pack.agents += read_definitions(reader, directory, document.tables("agent"))
        pack.sessions += map(NamedSession, document.tables("named_session"))
        pack.providers |= providers_in(document)
        self.apply_patches(pack, document)
        defaults = Settings().overlaid(document.section("agent_defaults"))
        pack.agents = [with_defaults(agent, defaults) for agent in pack.agents]
        return pack

    def apply_patches(self, pack: Contents, manifest: Document) -> None:
        """A pack cannot know the rigs that will import it, so its patches match by name alone."""
        for patch in manifest.tables("patches", "agent") if pack.complete else ():
            layer = agent_layer(self.reader, patch, patch.file.parent, "dir")
            name = patch.table["name"]
            for i in find_targets(self.reader, pack.agents, name, "", patch.file, "patches.agent"):
                pack.agents[i] = pack.agents[i].patched(layer)


def with_defaults(agent: Definition, defaults: Settings) -> Definition:
    """Defaults fill blanks, except that their fragments are added to the agent's own."""
    settings = agent.settings.over(defaults)
    if agent.settings.get("append_fragments") and (more := defaults.get("append_fragments")):
        file = defaults.file("append_fragments")
        settings = settings.overlaid(Document(file, {"append_fragments_append": more}))
    return agent._replace(settings=settings)


def _own_part(pack: Contents) -> Contents:
    own = pack.manifests[-1]
    return Contents(
        [own],
        [agent for agent in pack.agents if agent.pack == own.directory],
        [session for session in pack.sessions if session.document.file == own.document.file],
        providers_in(own.document),
    )
