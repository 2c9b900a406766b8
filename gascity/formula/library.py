"""Where formulas come from: layers of directories, or the snapshot that a run keeps."""

import glob
import json
import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.files import read_text, read_toml
from gascity.formula.recipe import Recipe

BUILTIN_FORMULAS = Path(__file__).parent.parent / "builtin" / "formulas"
SUFFIXES = (".toml", ".formula.toml", ".formula.json")
"""Within one layer, the first of these wins."""
ASSETS = "../assets/"


class Source(NamedTuple):
    path: str
    document: dict[str, Any]


class Prose(NamedTuple):
    """A `description_file`."""

    path: str
    text: str


class Library(Protocol):
    def names(self) -> list[str]: ...

    def source(self, name: str) -> Source:
        """Raises NotFoundError for an unknown name."""

    def prose(self, path: str, file: str) -> Prose | None:
        """The description file that `path` means in the formula at `file`."""

    def scripts(self, path: str, file: str) -> dict[str, str]:
        """Where each asset is that `path` may mean, once its placeholders are filled."""


def formula_name(file_name: str) -> str | None:
    """The name that a file's formula is looked up by; None for any other file."""
    for suffix in reversed(SUFFIXES):
        if file_name.endswith(suffix):
            return file_name.removesuffix(suffix)
    return None


def is_asset(path: str) -> bool:
    return posixpath.normpath(path).startswith(ASSETS)


class Layers:
    """Directories of formulas, lowest priority first."""

    def __init__(self, directories: Sequence[Path]) -> None:
        self.directories = tuple(
            Path(os.path.normpath(directory.absolute())) for directory in directories
        )

    def names(self) -> list[str]:
        files = (file for layer in self.directories for file in layer.glob("[!.]*"))
        return sorted(
            {name for file in files if (name := formula_name(file.name)) and file.is_file()}
        )

    def path(self, name: str) -> Path:
        name = formula_name(name) or name
        for layer in reversed(self.directories):
            for suffix in SUFFIXES:
                if _is_file(path := layer / (name + suffix)):
                    return path
        places = ", ".join(str(d) for d in reversed(self.directories) if d != BUILTIN_FORMULAS)
        raise NotFoundError(
            f'unknown formula "{name}"'
            + (f" (looked for {name}.toml in {places})" if places else "")
            + did_you_mean(name, self.names())
        )

    def source(self, name: str) -> Source:
        path = self.path(name)
        return Source(str(path), _read_json(path) if path.suffix == ".json" else read_toml(path))

    def prose(self, path: str, file: str) -> Prose | None:
        for base in self._bases(path, file):
            found = _beside(base, path) if is_asset(path) else base / path
            if _is_file(found):
                return Prose(str(found), read_text(found))
        return None

    def scripts(self, path: str, file: str) -> dict[str, str]:
        literal = re.split(r"(?:\{+[^{}]*\}+)+", posixpath.normpath(path).removeprefix(ASSETS))
        pattern = "*".join(map(glob.escape, literal))
        found = {}
        for base in reversed(self._bases(path, file)):
            assets = base.parent / "assets"
            for script in assets.glob(pattern):
                found[ASSETS + script.relative_to(assets).as_posix()] = str(script)
        return found

    def _bases(self, path: str, file: str) -> list[Path]:
        """The directories that a path is tried from, in order. A higher layer shadows an asset."""
        own = Path(file).resolve().parent
        return [*reversed(self.directories), own] if is_asset(path) else [own]


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path.is_file raises for a name that is too long.


def _beside(layer: Path, asset: str) -> Path:
    """An asset of a layer, which need not exist itself: a pack may hold nothing but assets."""
    return layer.parent / "assets" / posixpath.normpath(asset).removeprefix(ASSETS)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise GasCityError(f"{path}: invalid JSON: {error}") from None
    if not isinstance(document, dict):
        raise GasCityError(f"{path}: a formula must be a JSON object")
    return document


class Snapshot:
    """The formulas that `snapshot` kept, whatever has become of their files."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def names(self) -> list[str]:
        return sorted(self._data.get("formulas", {}))

    def source(self, name: str) -> Source:
        if name not in self._data.get("formulas", {}):
            raise NotFoundError(
                f'formula "{name}" is not among those that this run kept when it started'
                + did_you_mean(name, self.names())
            )
        return Source(*self._data["formulas"][name])

    def prose(self, path: str, file: str) -> Prose | None:
        kept = self._data.get("prose", {}).get(file, {}).get(path)
        return Prose(*kept) if kept else None

    def scripts(self, path: str, file: str) -> dict[str, str]:
        return dict(self._data.get("scripts", {}).get(file, {}))


def snapshot(library: Library, recipe: Recipe) -> dict[str, Any]:
    """The data of a Snapshot that holds every formula the recipe may drain or fan out to."""
    from gascity.formula.closure import gather  # It compiles, and the compiler imports this file.

    return gather(library, recipe)
