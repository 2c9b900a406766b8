"""Walks a city's imports without loading what they define."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gascity.city.deployment import Deployment, read_deployment
from gascity.city.layout import BUILTIN, Layout
from gascity.city.load import city_imports, rig_imports
from gascity.city.packs import Import, PackLoader, imports_in, manifest_imports
from gascity.city.reader import Reader
from gascity.city.remotes import Pin, is_system_pack, parse_remote


class FoundImport(NamedTuple):
    entry: Import
    importer: str
    """`city`, `rig NAME`, `new rigs` or `pack NAME`."""
    directory: Path | None
    pin: Pin | None

    @property
    def status(self) -> str:
        if self.directory == BUILTIN:
            return "built in"
        if parse_remote(self.entry.source):
            return "installed" if self.directory else "not installed"
        return "local" if self.directory else "missing"


def list_imports(layout: Layout) -> list[FoundImport]:
    """Every import, whether or not it can be loaded."""
    read_deployment(Reader(layout))
    return list(walk_imports(PackLoader(Reader(layout, thorough=True))))


def default_rig_imports(deployment: Deployment) -> list[Import]:
    """What `gc rig add` gives a new rig."""
    return [
        entry
        for document in deployment.documents
        for entry in imports_in(
            document.section("defaults", "rig"),
            document.section("workspace").table.get("default_rig_includes", []),
            "defaults.rig.",
        )
    ]


def walk_imports(loader: PackLoader) -> Iterator[FoundImport]:
    deployment = read_deployment(loader.reader)
    seen = {loader.reader.layout.root}

    def visit(entries: list[Import], importer: str) -> Iterator[FoundImport]:
        for entry in entries:
            if is_system_pack(entry.source):
                yield FoundImport(entry, importer, BUILTIN, None)
                continue
            directory = loader.locate(entry)
            yield FoundImport(entry, importer, directory, loader.pins.get(entry.source))
            if directory and directory not in seen:
                seen.add(directory)
                manifest = loader.manifest(directory)
                yield from visit(manifest_imports(manifest.document), f"pack {manifest.name}")

    yield from visit(city_imports(loader, deployment), "city")
    for rig in deployment.rigs:
        yield from visit(rig_imports(loader.reader, rig), f"rig {rig.name}")
    yield from visit(default_rig_imports(deployment), "new rigs")
