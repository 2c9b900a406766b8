"""Reads and checks each configuration file once, and keeps what was found on the way."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gascity.city.layout import Layout
from gascity.city.settings import Document
from gascity.city.shapes import Findings, Table
from gascity.errors import GasCityError
from gascity.files import read_toml


class Reader:
    """Raises at the first fault, unless `thorough`: then callers go on without the faulty part.

    `drafts` stand in for files, so that an edit can be tried before it is written.
    """

    def __init__(
        self,
        layout: Layout,
        *,
        thorough: bool = False,
        drafts: Mapping[Path, dict[str, Any]] | None = None,
    ) -> None:
        self.layout = layout
        self.faults: list[tuple[Path, str]] = []
        self.ignored: list[tuple[Path, str, bool]] = []
        self.sources: list[Path] = []
        self._thorough = thorough
        self._drafts = drafts or {}
        self._documents: dict[Path, Document] = {}
        self._paths: dict[tuple[str, Path], Path] = {}

    def fault(self, file: Path, message: str) -> None:
        if not self._thorough:
            raise GasCityError(f"{file}: {message}")
        self.faults.append((file, message))

    def exists(self, file: Path) -> bool:
        self.sources.append(file)
        return file in self._drafts or os.path.lexists(file)

    def read(self, file: Path, shape: Table) -> Document:
        """A file that is absent reads as empty."""
        if file not in self._documents:
            table = self._checked(file, shape) if self.exists(file) else {}
            self._documents[file] = Document(file, table)
        return self._documents[file]

    def _checked(self, file: Path, shape: Table) -> dict[str, Any]:
        try:
            raw = self._drafts[file] if file in self._drafts else read_toml(file)
        except GasCityError as error:
            self.fault(file, str(error).removeprefix(f"{file}: "))
            return {}
        findings = Findings()
        table = shape.check(raw, "", findings)
        for fault in findings.faults:
            self.fault(file, fault)
        self.ignored += [(file, key, known) for key, known in findings.ignored]
        return table or {}

    def path(self, text: str, base: Path) -> Path:
        """Where a path in a file leads: `//` is the city, `~` the home, the rest from `base`."""
        if text.startswith("//"):
            text, base = text[2:], self.layout.root
        if (text, base) not in self._paths:
            # Unlike Path's methods, these do not raise on an unknown user or a loop of links.
            found = os.path.realpath(base / os.path.expanduser(text))  # noqa: PTH111
            self._paths[text, base] = Path(found)
        return self._paths[text, base]
