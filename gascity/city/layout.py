"""Where a city keeps things, and how a command finds its city."""

import os
from dataclasses import dataclass
from pathlib import Path

from gascity.errors import GasCityError

CITY_FILE = "city.toml"


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def config(self) -> Path:
        return self.root / CITY_FILE

    @property
    def runtime(self) -> Path:
        return self.root / ".gc"

    @property
    def store(self) -> Path:
        """The only directory that `gc` and `bd` write to on an agent's behalf."""
        return self.runtime / "store"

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
    for directory in (here, *here.parents):
        if (directory / CITY_FILE).is_file():
            return Layout(directory)
    raise GasCityError(
        f"no {CITY_FILE} in {here} or above it; run `gc init`, or name a city with --city"
    )
