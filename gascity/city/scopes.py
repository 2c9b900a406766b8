"""The city and its rigs as bead namespaces. Every `bd` call comes through here, so it is lean."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gascity.city.layout import Layout
from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.files import replace_text

if TYPE_CHECKING:
    from gascity.city.deployment import Deployment

_LAST_GOOD = "scopes.json"


class Scope(NamedTuple):
    rig: str
    """Empty for the city."""
    prefix: str
    path: Path


def read_scopes(layout: Layout) -> list[Scope]:
    """The city, then its rigs. While the configuration is broken, the last good ones."""
    last_good, current = _recall(layout)
    if current:
        return last_good
    from gascity.city.deployment import read_deployment
    from gascity.city.reader import Reader

    before = _checksums([layout.config, layout.site])
    try:
        deployment = read_deployment(Reader(layout))
    except GasCityError:
        if last_good:
            return last_good
        raise
    with suppress(OSError):
        layout.prepare()
    return remember_scopes(layout, deployment, before)


def remember_scopes(
    layout: Layout, deployment: "Deployment", checksums: dict[str, int | None] | None = None
) -> list[Scope]:
    """Keep the last good scopes, if the store's directory is there and can be written.

    `checksums` were taken before `deployment` was read, so that an edit in between is noticed.
    Without them the record serves only as a fallback.
    """
    scopes = [Scope("", deployment.prefix, layout.root)]
    scopes += [Scope(rig.name, rig.prefix, rig.path) for rig in deployment.rigs]
    if checksums is None and _recall(layout)[0] == scopes:
        return scopes
    record = {
        "scopes": [[rig, prefix, str(path)] for rig, prefix, path in scopes],
        # Included files are known only after reading, too late to vouch for them.
        "checksums": checksums if len(deployment.documents) == 1 else None,
    }
    file, text = layout.store / _LAST_GOOD, json.dumps(record)
    with suppress(OSError):
        if not file.exists() or file.read_bytes() != text.encode():
            replace_text(file, text)
    return scopes


def _recall(layout: Layout) -> tuple[list[Scope], bool]:
    """The last good scopes, and whether the files still are as they were then."""
    try:
        record = json.loads((layout.store / _LAST_GOOD).read_bytes())
        scopes = [Scope(rig, prefix, Path(path)) for rig, prefix, path in record["scopes"]]
        return scopes, record["checksums"] == _checksums([layout.config, layout.site])
    except (OSError, ValueError, KeyError, TypeError):
        return [], False


def _checksums(files: Iterable[Path]) -> dict[str, int | None]:
    sums: dict[str, int | None] = {}
    for file in files:
        try:
            sums[str(file)] = zlib.crc32(file.read_bytes())
        except OSError:
            sums[str(file)] = None
    return sums


def current_scope(scopes: list[Scope], rig_flag: str | None) -> Scope:
    """The rig that `--rig` names, else `GC_RIG`, else the one around the current directory."""
    by_name = {scope.rig: scope for scope in scopes}
    city = scopes[0]
    name = os.environ.get("GC_RIG") or None if rig_flag is None else rig_flag
    if name is not None:
        if name not in by_name:
            raise NotFoundError(
                f'unknown rig "{name}"{" in GC_RIG" if rig_flag is None else ""} '
                f"(rigs are declared in {Layout(city.path).config})"
                + did_you_mean(name, filter(None, by_name))
            )
        return by_name[name]
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return city
    worktrees = Layout(city.path).worktrees
    if worktrees in here.parents:
        return by_name.get(here.relative_to(worktrees).parts[0], city)
    around = [scope for scope in scopes if here.is_relative_to(scope.path)]
    return max(around, key=lambda scope: len(scope.path.parts), default=city)
