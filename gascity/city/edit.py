"""Edits configuration: one editor at a time, comments kept, and only into a city that loads."""

import difflib
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError

from gascity.city.install import install_imports
from gascity.city.layout import Layout
from gascity.city.load import compose_city, load_city
from gascity.city.model import City
from gascity.city.reader import Reader
from gascity.errors import GasCityError
from gascity.files import read_text, replace_text


class Edit:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._open: dict[Path, tuple[str, tomlkit.TOMLDocument]] = {}

    def document(self, file: Path) -> Any:
        """A file to change in place. One that is absent starts empty."""
        if file not in self._open:
            text = read_text(file) if file.exists() else ""
            try:
                self._open[file] = text, tomlkit.parse(text)
            except TOMLKitError as error:
                raise GasCityError(f"{file}: cannot be edited ({error}); do it by hand") from None
        return self._open[file][1]

    def rig(self, file: Path, name: str) -> Any:
        return next(table for table in self.document(file)["rigs"] if table["name"] == name)

    def save(self, *, install: bool = False, upgrade: bool = False) -> City:
        """Write the changes if the city loads with them; first fetch its imports if `install`."""
        layout = self.layout
        texts = {
            file: _mind_comments(old, new)
            for file, (old, document) in self._open.items()
            if (new := document.as_string()) != old
        }
        if install and (lock := install_imports(self._trying(texts), upgrade=upgrade)):
            texts[layout.lock] = lock
        compose_city(self._trying(texts))
        layout.prepare()
        # These two go first: what they hold takes effect only once the others refer to it.
        for file in sorted(texts, key=lambda file: file not in (layout.lock, layout.site)):
            windows = file.exists() and b"\r\n" in file.read_bytes()
            replace_text(file, texts[file].replace("\n", "\r\n") if windows else texts[file])
        return load_city(layout)

    def _trying(self, texts: dict[Path, str]) -> Reader:
        drafts = {}
        for file, text in texts.items():
            try:
                drafts[file] = tomli.loads(text)
            except tomli.TOMLDecodeError as error:
                raise GasCityError(f"{file}: cannot be edited ({error}); do it by hand") from None
        return Reader(self.layout, drafts=drafts)


@contextmanager
def editing(layout: Layout) -> Iterator[Edit]:
    descriptor = os.open(layout.root, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield Edit(layout)
    finally:
        os.close(descriptor)


def _mind_comments(old: str, new: str) -> str:
    """Keep comments above the table that they are about.

    tomlkit counts a comment above a header as the end of the table before. It would delete the
    comment with that table, and put additions to that table between the comment and its header.
    """
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lines: list[str] = []
    for kind, i, j, k, m in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        added, at = after[k:m], len(lines)
        if kind == "insert" and i < len(before) and before[i].startswith("["):
            while at and lines[at - 1].startswith("#"):
                at -= 1
        elif kind in ("delete", "replace"):
            lines += [x for x in before[i:j] if x.lstrip().startswith("#") and x not in added]
        if kind == "insert" and added[0].startswith("[") and at and lines[at - 1].strip():
            added.insert(0, "\n")
        lines[at:at] = added
    return "".join(lines)
