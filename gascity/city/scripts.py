"""Links packs' `assets/scripts/` into a work directory's `.gc/scripts/`, where packs call them."""

import fcntl
import os
import re
from pathlib import Path

from gascity.city.model import City
from gascity.files import replace_text

_SCRIPTS = "assets/scripts"
_HEADER = "# Links to packs' scripts. gc rewrites this file.\n"


def link_scripts(city: City, rig: str, work_dir: Path) -> None:
    """Links file by file, so that layers, and the user's own files, can share a directory."""
    wanted: dict[Path, Path] = {}
    for pack in city.rigs[rig].packs:
        top = pack.directory / _SCRIPTS
        wanted |= {file.relative_to(top): file for file in _files(top)}
    scripts = work_dir / ".gc" / "scripts"
    if not wanted or not _make_directory(work_dir, Path(".gc/scripts")):
        return
    descriptor = os.open(scripts, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        _update(scripts, wanted)
    finally:
        os.close(descriptor)


def _update(scripts: Path, wanted: dict[Path, Path]) -> None:
    ours = {
        file.relative_to(scripts): target
        for file in _files(scripts)
        if file.is_symlink()
        and (target := file.readlink()).is_absolute()
        and str(target).endswith(f"/{_SCRIPTS}/{file.relative_to(scripts)}")
    }
    for name in ours.keys() - wanted.keys():
        (scripts / name).unlink()
    free = {
        name: target
        for name, target in wanted.items()
        if name in ours
        or (not os.path.lexists(scripts / name) and _make_directory(scripts, name.parent))
    }
    _hide_from_git(scripts, list(free))
    for name, target in free.items():
        if ours.get(name) != target:
            # Through a rename, because a check may be starting the script at this moment.
            draft = scripts / f".link-{os.urandom(4).hex()}"
            draft.symlink_to(target)
            draft.replace(scripts / name)


def _files(top: Path) -> list[Path]:
    return [
        Path(directory, name)
        for directory, _, files in os.walk(top)
        for name in files
        if name != ".gitignore" and "__pycache__" not in directory
    ]


def _make_directory(base: Path, relative: Path) -> bool:
    """False if a file or a link of the user's is in the way."""
    for part in relative.parts:
        base /= part
        try:
            base.mkdir()
        except FileExistsError:
            if base.is_symlink() or not base.is_dir():
                return False
    return True


def _hide_from_git(scripts: Path, links: list[Path]) -> None:
    """Name each link, so that git still shows files that the user puts among them."""
    for directory in (scripts, scripts.parent):
        file = directory / ".gitignore"
        current = file.read_bytes() if file.exists() else _HEADER.encode()
        if current.startswith(_HEADER.encode()):
            paths = [file, *(scripts / link for link in sorted(links))]
            text = _HEADER + "".join(
                re.sub(r"[][*?\\ ]", r"\\\g<0>", f"/{path.relative_to(directory)}\n")
                for path in paths
            )
            if current != text.encode():
                replace_text(file, text)
            return
