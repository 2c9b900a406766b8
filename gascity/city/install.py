"""Fetches remote imports into the city's cache, and pins them."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import tomli_w

from gascity.city import keys
from gascity.city.imports import walk_imports
from gascity.city.packs import Import, PackLoader
from gascity.city.reader import Reader
from gascity.city.remotes import Pin, Remote, parse_remote
from gascity.city.versions import best_tag
from gascity.errors import GasCityError

_GIT_TIMEOUT = 600
# Set inside git's hooks, these would aim our commands at the user's repository.
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def install_imports(reader: Reader, *, upgrade: bool = False) -> str | None:
    """Fetch what is missing. Returns the lock file's new text, if it should change."""
    installer = _Installer(reader)
    locked = dict(installer.pins)
    if upgrade:
        installer.pins.clear()
    # A pin that moves to meet a later constraint can bring other imports with it.
    while True:
        settled = dict(installer.pins)
        used = {found.entry.source for found in walk_imports(installer)}
        if installer.pins == settled:
            break
    pins = {source: pin for source, pin in sorted(installer.pins.items()) if source in used}
    if pins == locked:
        return None
    entries = reader.read(reader.layout.lock, keys.LOCK_FILE).section("packs").table
    now = datetime.now(UTC).replace(microsecond=0)
    packs = {
        source: entries[source] if locked.get(source) == pin else pin._asdict() | {"fetched": now}
        for source, pin in pins.items()
    }
    return tomli_w.dumps({"schema": 1, "packs": packs})


class _Installer(PackLoader):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._constraints: dict[str, set[str]] = defaultdict(set)

    def locate(self, entry: Import) -> Path | None:
        if remote := parse_remote(entry.source):
            try:
                self._provide(entry, remote)
            except GasCityError as error:
                self.reader.fault(entry.file, f'{entry.key}: "{entry.source}": {error}')
        return super().locate(entry)

    def _provide(self, entry: Import, remote: Remote) -> None:
        layout, constraints = self.reader.layout, self._constraints[entry.source]
        constraints.update(filter(None, [entry.version]))
        pin = self.pins.get(entry.source)
        if pin and not pin.satisfies(entry.version):
            pin = None
        if pin and (layout.pack_cache / pin.commit).is_dir():
            return
        layout.prepare()
        layout.pack_cache.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=layout.pack_cache, prefix=".") as scratch:
            clone = Path(scratch, "clone")
            _git(Path(scratch), "clone", "--quiet", "--no-checkout", "--", remote.url, str(clone))
            pin = pin or _resolve(clone, remote, sorted(constraints))
            if not (layout.pack_cache / pin.commit).is_dir():
                _git(clone, "checkout", "--quiet", "--detach", _commit(clone, pin.commit))
                shutil.rmtree(clone / ".git")
                clone.rename(layout.pack_cache / pin.commit)
        self.pins[entry.source] = pin


def _resolve(clone: Path, remote: Remote, constraints: list[str]) -> Pin:
    tags = _git(clone, "tag", "--list").split()
    branches = _git(clone, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes").split()
    refs = {name: f"refs/remotes/origin/{name}" for name in branches}
    refs |= {name: f"refs/tags/{name}" for name in tags}
    wanted = constraints or ([remote.ref] if remote.ref else [])
    exact = {
        _commit(clone, refs.get(text) or text.removeprefix("sha:"))
        for text in wanted
        if text in refs or re.fullmatch(r"sha:[0-9a-fA-F]{7,64}|[0-9a-f]{40}", text)
    }
    ranges = [t for t in wanted if t not in refs and not re.fullmatch(r"sha:.*|[0-9a-f]{40}", t)]
    if len(exact) == 1:
        (commit,) = exact
        tag = best_tag(_git(clone, "tag", "--points-at", commit).split(), ranges)
        if tag or not ranges:
            return Pin(commit, tag.removeprefix("v") if tag else f"sha:{commit}", (*constraints,))
    elif not exact and ranges == wanted:
        if tag := best_tag(tags, ranges):
            return Pin(_commit(clone, refs[tag]), tag.removeprefix("v"), (*constraints,))
        if not ranges:
            commit = _commit(clone, "HEAD")
            return Pin(commit, f"sha:{commit}")
    raise GasCityError(
        f"no version matches {' and '.join(wanted)} (its tags: {', '.join(tags[-10:]) or 'none'}); "
        "a version is a range such as ^1.2, a tag, a branch or sha:COMMIT"
    )


def _commit(clone: Path, revision: str) -> str:
    lookup = ("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    try:
        return _git(clone, *lookup)
    except GasCityError:
        pass
    try:
        # A clone lacks the commits that no branch or tag reaches.
        _git(clone, "fetch", "--quiet", "origin", revision)
        return _git(clone, *lookup)
    except GasCityError:
        raise GasCityError(f"the repository has no commit {revision}") from None


def _git(directory: Path, *arguments: str) -> str:
    env = {name: value for name, value in os.environ.items() if name not in _GIT_LOCATIONS}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=directory,
            env=env | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_GIT_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GasCityError(f"git {arguments[0]} failed: {error}") from None
    if done.returncode:
        reason = done.stderr.strip().partition("\n")[0]
        raise GasCityError(f"git {arguments[0]} failed: {reason}")
    return done.stdout.strip()
