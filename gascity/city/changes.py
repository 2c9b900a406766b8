"""The changes that commands make to a city's rigs and imports."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from gascity.city import names
from gascity.city.deployment import Deployment, RigEntry, read_deployment
from gascity.city.edit import Edit, editing
from gascity.city.imports import default_rig_imports
from gascity.city.layout import PACK_FILE, Layout
from gascity.city.load import city_imports, rig_imports
from gascity.city.model import Rig
from gascity.city.packs import PackLoader
from gascity.city.reader import Reader
from gascity.city.remotes import parse_remote
from gascity.errors import GasCityError, NotFoundError, did_you_mean

_SUSPENDING_KEYS = ("suspended", "suspended_on_start")


def add_rig(
    layout: Layout,
    directory: Path,
    *,
    name: str = "",
    prefix: str = "",
    default_branch: str = "",
    sources: Sequence[str] = (),
    suspended: bool = False,
) -> Rig:
    """Declare a rig, or say where one that is declared lies on this machine."""
    path = Path(os.path.realpath(directory))
    if not name and (fault := names.RIG.fault(path.name)):
        raise GasCityError(f"{fault}; choose one with --name")
    name = name or path.name
    names.RIG.require(name)
    if prefix:
        names.PREFIX.require(prefix)
    if not next(place for place in (path, *path.parents) if place.exists()).is_dir():
        raise GasCityError(f"{path} is not a directory")
    if path == layout.root or path.is_relative_to(layout.runtime):
        raise GasCityError(f"{path} is the city's own; a rig needs a directory of its own")
    options = {"prefix": prefix.lower(), "default_branch": default_branch, "suspended": suspended}
    table: dict[str, Any] = {"name": name} | {key: value for key, value in options.items() if value}
    with editing(layout) as edit:
        deployment = read_deployment(Reader(layout))
        if declared := _already_declared(deployment, name, path):
            if sources or any(declared.settings.get(key) != table[key] for key in table):
                raise GasCityError(
                    f'rig "{name}" is already declared; change it in {declared.document.file}'
                )
        else:
            table |= _first_imports(layout, deployment, sources)
            _append(edit.document(layout.config), "rigs", table)
        _forget_place(edit, name)
        place = path.relative_to(layout.root) if path.is_relative_to(layout.root) else path
        _append(edit.document(layout.site), "rig", {"name": name, "path": str(place)})
        rig = edit.save(install=True).rigs[name]
    path.mkdir(parents=True, exist_ok=True)
    return rig


def _already_declared(deployment: Deployment, name: str, path: Path) -> RigEntry | None:
    for rig in deployment.rigs:
        if rig.path == path and rig.name != name:
            raise GasCityError(f'{path} is already the rig "{rig.name}"')
        if rig.name == name and rig.path != path and rig.path.is_dir():
            raise GasCityError(f'rig "{name}" is already at {rig.path}; choose another --name')
    return next((rig for rig in deployment.rigs if rig.name == name), None)


def _first_imports(
    layout: Layout, deployment: Deployment, sources: Sequence[str]
) -> dict[str, Any]:
    imports, includes = {}, []
    for entry in default_rig_imports(deployment):
        source = _portable(layout, entry.source, entry.file.parent)
        if entry.binding:
            imports[entry.binding] = _import_table(source, entry.version)
        else:
            includes.append(source)
    for source in sources:
        imports[_binding_for(source)] = _import_table(_portable(layout, source, Path.cwd()), "")
    return {key: value for key, value in (("includes", includes), ("imports", imports)) if value}


def remove_rig(layout: Layout, name: str) -> Path:
    """Forget a rig. Its directory and its beads stay."""
    with editing(layout) as edit:
        deployment = read_deployment(Reader(layout))
        rig = _rig(deployment, name)
        _drop(edit.document(rig.document.file), "rigs", name)
        for patch in deployment.tables("patches", "rigs"):
            _drop(edit.document(patch.file).get("patches", {}), "rigs", name)
        _forget_place(edit, name)
        try:
            edit.save()
        except GasCityError as error:
            raise GasCityError(f'without rig "{name}" the city would not load: {error}') from None
    return rig.path


def suspend_rig(layout: Layout, name: str, suspended: bool) -> None:
    with editing(layout) as edit:
        deployment = read_deployment(Reader(layout))
        declaration = edit.rig(_rig(deployment, name).document.file, name)
        patches = [
            table
            for file in {patch.file for patch in deployment.tables("patches", "rigs")}
            for table in edit.document(file)["patches"]["rigs"]
            if table["name"] == name
        ]
        for table in (declaration, *patches):
            for key in _SUSPENDING_KEYS:
                if key in table and table[key] != suspended:
                    table[key] = suspended
        if suspended:
            declaration["suspended"] = True
        edit.save()


def add_import(
    layout: Layout, source: str, *, binding: str = "", version: str = "", rig: str = ""
) -> str:
    """Import a pack into the city or one rig, and install it. Returns the binding."""
    binding = binding or _binding_for(source)
    names.BINDING.require(binding)
    if version and not parse_remote(source):
        raise GasCityError(f'"{source}" is a path, which has no versions; use a file:// URL')
    with editing(layout) as edit:
        reader = Reader(layout)
        deployment = read_deployment(reader)
        if rig:
            entry = _rig(deployment, rig)
            file, existing = entry.document.file, rig_imports(reader, entry)
            holder = edit.rig(file, rig)
        else:
            existing = city_imports(PackLoader(reader), deployment)
            manifest = layout.root / PACK_FILE
            file = manifest if manifest.exists() else layout.config
            holder = edit.document(file)
        for other in existing:
            if other.binding == binding:
                raise GasCityError(
                    f'{other.file}: {other.key} already imports "{other.source}"; '
                    "edit it there, or choose another --name"
                )
        table = _import_table(_portable(layout, source, Path.cwd(), file.parent), version)
        if "imports" in holder:
            holder["imports"][binding] = table
        else:
            holder["imports"] = {binding: table}
        edit.save(install=True)
    return binding


def install(layout: Layout, *, upgrade: bool = False) -> None:
    with editing(layout) as edit:
        edit.save(install=True, upgrade=upgrade)


def _rig(deployment: Deployment, name: str) -> RigEntry:
    rigs = {rig.name: rig for rig in deployment.rigs}
    if name not in rigs:
        file = deployment.documents[0].file
        raise NotFoundError(
            f'unknown rig "{name}" (rigs are declared in {file})' + did_you_mean(name, rigs)
        )
    return rigs[name]


def _binding_for(source: str) -> str:
    if remote := parse_remote(source):
        name = PurePosixPath(remote.subdirectory or remote.url.rpartition(":")[2]).name
    else:
        name = Path(os.path.realpath(source)).name
    return name.removesuffix(".git").replace(".", "-")


def _portable(layout: Layout, source: str, base: Path, seen_from: Path | None = None) -> str:
    """A source given at `base`, for a file in `seen_from`. A relative path stays relative."""
    if parse_remote(source) or source.startswith(("//", "~")):
        return source
    path = Path(os.path.realpath(base / source))
    if Path(source).is_absolute() and not path.is_relative_to(layout.root):
        return str(path)
    return os.path.relpath(path, seen_from or layout.root)


def _import_table(source: str, version: str) -> dict[str, str]:
    return {"source": source} | ({"version": version} if version else {})


def _append(document: Any, key: str, table: dict[str, Any]) -> None:
    if key not in document:
        document[key] = tomlkit.aot()
    document[key].append(table)


def _drop(holder: Any, key: str, name: str) -> None:
    tables = holder.get(key, [])
    for index in reversed(range(len(tables))):
        if tables[index].get("name") == name:
            del tables[index]


def _forget_place(edit: Edit, name: str) -> None:
    _drop(edit.document(edit.layout.site), "rig", name)
