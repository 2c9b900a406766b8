"""Where a city keeps things, and how a command finds its city."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gascity.errors import GasCityError

CITY_FILE = "city.toml"
PACK_FILE = "pack.toml"
BUILTIN = Path(__file__).parent.with_name("builtin")


@dataclass(frozen=True)
class Layout:
    root: Path

    @cached_property
    def config(self) -> Path:
        return self.root / CITY_FILE

    @cached_property
    def runtime(self) -> Path:
        return self.root / ".gc"

    @cached_property
    def store(self) -> Path:
        """The only directory that `gc` and `bd` write to on an agent's behalf."""
        return self.runtime / "store"

    @cached_property
    def sessions(self) -> Path:
        return self.runtime / "sessions"

    @cached_property
    def bin(self) -> Path:
        """Holds the `gc` and `bd` that agents call."""
        return self.runtime / "bin"

    @cached_property
    def site(self) -> Path:
        """Settings that hold on this machine only, such as where the rigs are."""
        return self.runtime / "site.toml"

    @cached_property
    def worktrees(self) -> Path:
        """Holds a directory for each rig, and `_city`."""
        return self.runtime / "worktrees"

    @cached_property
    def lock(self) -> Path:
        return self.root / "packs.lock"

    @cached_property
    def pack_cache(self) -> Path:
        """In the city because checks and sandboxed agents run `gc` with another home."""
        return self.runtime / "packs"

    def prepare(self) -> None:
        """Make the runtime directory: private to its owner, and ignored by git."""
        if not self.store.is_dir():
            self.runtime.mkdir(exist_ok=True)
            self.runtime.chmod(0o700)
            (self.runtime / ".gitignore").write_text("*\n")
            self.store.mkdir(exist_ok=True)


def find_city(named: Path | None = None) -> Layout:
    """The city that `--city` names, else `GC_CITY`, else the one around the current directory."""
    given = named or os.environ.get("GC_CITY") or os.environ.get("GC_CITY_PATH")
    if given:
        root = Path(given).resolve()
        if not (root / CITY_FILE).is_file():
            raise GasCityError(f"{root} is not a city: it has no {CITY_FILE}; run `gc init` there")
        return Layout(root)
    here = Path.cwd()
    around = [path for path in (here, *here.parents) if (path / CITY_FILE).is_file()]
    for directory in around:
        # A worktree of a city that is itself a repository holds a copy of city.toml.
        if not any(directory.is_relative_to(Layout(outer).runtime) for outer in around):
            return Layout(directory)
    from gascity.city.registry import city_of_rig

    if registered := city_of_rig(here):
        return Layout(registered)
    raise GasCityError(
        f"no {CITY_FILE} in {here} or above it; run `gc init`, or name a city with --city"
    )
