"""Values laid over one another, each of which remembers the file that it came from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Document(NamedTuple):
    """A checked TOML table."""

    file: Path
    table: dict[str, Any]

    def tables(self, *keys: str) -> list["Document"]:
        """The array of tables that `keys` lead to."""
        found = self.section(*keys[:-1]).table.get(keys[-1], [])
        return [Document(self.file, table) for table in found]

    def section(self, *keys: str) -> "Document":
        table = self.table
        for key in keys:
            table = table.get(key, {})
        return Document(self.file, table)

    def without(self, *keys: str) -> "Document":
        return Document(self.file, {k: v for k, v in self.table.items() if k not in keys})


class Setting(NamedTuple):
    value: Any
    files: tuple[Path, ...]
    """Several if a list was appended to."""


class Settings:
    """Immutable, since rigs share their packs' agents. Tables merge by entry, as `env.NAME`."""

    def __init__(self, entries: Mapping[str, Setting] | None = None) -> None:
        self.entries = entries or {}

    def overlaid(self, *documents: Document) -> "Settings":
        entries = dict(self.entries)
        for file, table in documents:
            # A table may replace a list and append to it, in either order.
            for key in sorted(table, key=lambda key: key.endswith(("_append", "_remove"))):
                value = table[key]
                if key.endswith("_append"):
                    key = key.removesuffix("_append")
                    earlier = entries.get(key, Setting([], ()))
                    entries[key] = Setting([*earlier.value, *value], (*earlier.files, file))
                elif key == "env_remove":
                    for name in value:
                        entries.pop(f"env.{name}", None)
                elif isinstance(value, dict):
                    entries |= {f"{key}.{k}": Setting(v, (file,)) for k, v in value.items()}
                else:
                    entries[key] = Setting(value, (file,))
        return Settings(entries)

    def over(self, defaults: "Settings") -> "Settings":
        return Settings({**defaults.entries, **self.entries})

    def only(self, *keys: str) -> "Settings":
        return Settings({k: v for k, v in self.entries.items() if k.partition(".")[0] in keys})

    def get(self, key: str, default: Any = "") -> Any:
        return self.entries[key].value if key in self.entries else default

    def table(self, key: str) -> dict[str, Any]:
        start = key + "."
        return {k[len(start) :]: v.value for k, v in self.entries.items() if k.startswith(start)}

    def file(self, key: str) -> Path:
        return self.entries[key].files[-1]
