"""city.toml, the files that it includes and .gc/site.toml: the city's identity and its rigs."""

from pathlib import Path
from typing import NamedTuple

from gascity.city import keys, services
from gascity.city.names import derive_prefix
from gascity.city.reader import Reader
from gascity.city.settings import Document, Settings
from gascity.errors import did_you_mean


class RigEntry(NamedTuple):
    name: str
    prefix: str
    path: Path
    bound: bool
    """False if no file says where it is on this machine; `path` is then a placeholder."""
    settings: Settings
    document: Document


class Deployment(NamedTuple):
    name: str
    prefix: str
    workspace: Settings
    rigs: list[RigEntry]
    documents: list[Document]
    """city.toml, then the files that it includes."""

    def tables(self, *path: str) -> list[Document]:
        return [table for document in self.documents for table in document.tables(*path)]

    def merged(self, *path: str) -> Settings:
        return Settings().overlaid(*(document.section(*path) for document in self.documents))


def read_deployment(reader: Reader) -> Deployment:
    layout = reader.layout
    site = reader.read(layout.site, keys.SITE_FILE)
    documents = _documents(reader)
    identity = {key: site.table.get(f"workspace_{key}") for key in ("name", "prefix")}
    workspace = Settings().overlaid(
        *(document.section("workspace") for document in documents),
        Document(site.file, {key: value for key, value in identity.items() if value}),
    )
    name = workspace.get("name") or layout.root.name
    prefix = workspace.get("prefix").lower() or derive_prefix(name)
    deployment = Deployment(name, prefix, workspace, [], documents)
    deployment = deployment._replace(rigs=_rigs(reader, deployment, site))
    _refuse_prefix_clashes(reader, deployment)
    return deployment


def _documents(reader: Reader) -> list[Document]:
    config = reader.layout.config
    if not reader.exists(config):
        reader.fault(config, "no such file; run `gc init`")
    documents = [reader.read(config, keys.CITY_FILE)]
    for name in documents[0].table.get("include", []):
        file = reader.path(name, reader.layout.root)
        if not reader.exists(file):
            reader.fault(config, f'include: "{name}" does not exist')
        documents.append(reader.read(file, keys.CITY_FILE))
        if documents[-1].table.get("include"):
            reader.fault(file, "include: an included file cannot include others")
        for table in documents[-1].table.keys() & services.TABLES:
            reader.fault(file, f"[{table}] has to be in {config.name} itself")
    return documents


def _rigs(reader: Reader, deployment: Deployment, site: Document) -> list[RigEntry]:
    declared: dict[str, Document] = {}
    for document in deployment.tables("rigs"):
        if declared.setdefault(document.table["name"], document) is not document:
            reader.fault(document.file, f'rigs: "{document.table["name"]}" is declared twice')
    patches = deployment.tables("patches", "rigs")
    for file, patch in patches:
        if (name := patch["name"]) not in declared:
            reader.fault(file, f'patches.rigs: unknown rig "{name}"' + did_you_mean(name, declared))
    rigs = []
    for name, document in declared.items():
        settings = Settings().overlaid(
            document.without("imports", "overrides", "patches"),
            *(layer for layer in (*patches, *site.tables("rig")) if layer.table["name"] == name),
        )
        place = settings.get("path")
        path = reader.path(place or f".gc/unbound/{name}", reader.layout.root)
        prefix = settings.get("prefix").lower() or derive_prefix(name)
        rigs.append(RigEntry(name, prefix, path, bool(place), settings, document))
    return rigs


def _refuse_prefix_clashes(reader: Reader, deployment: Deployment) -> None:
    owners = {f"{deployment.prefix}-": "the city"}
    for rig in deployment.rigs:
        start = f"{rig.prefix}-"
        for taken, owner in owners.items():
            if start.startswith(taken) or taken.startswith(start):
                reader.fault(
                    rig.document.file,
                    f'rigs.prefix: "{rig.prefix}" of rig "{rig.name}" clashes with the prefix of '
                    f"{owner}; give it another, with `prefix` or `gc rig add --prefix`",
                )
        owners[start] = f'rig "{rig.name}"'
