"""Where an import's source points, and what the lock file pins it to. No network here."""

import re
from typing import NamedTuple

from gascity.city.settings import Document

_GITHUB_TREE = re.compile(r"(https?://github\.com/[^/]+/[^/]+)/(?:tree|blob)/([^/]+)/?(.*)")
_GIT_URL = re.compile(r"((?:https?|ssh|git|file)://|\w[\w.-]*@[\w.-]+:)(.+)")
_SYSTEM_REPOSITORY = re.compile(r".*[/@]github\.com[/:]gastownhall/gascity(\.git)?")
_SYSTEM_PACKS = {
    "internal/bootstrap/packs/core",
    "examples/bd",
    "examples/bd/dolt",
    "examples/dolt",
}


class Remote(NamedTuple):
    url: str
    subdirectory: str
    ref: str
    """The branch or tag that the source itself names; `version` overrides it."""


def parse_remote(source: str) -> Remote | None:
    """None for a local path."""
    if source.startswith("github.com/"):
        source = f"https://{source}"
    if tree := _GITHUB_TREE.fullmatch(source):
        return Remote(tree[1], tree[3].removesuffix("pack.toml").strip("/"), tree[2])
    source, _, ref = source.partition("#")
    if url := _GIT_URL.fullmatch(source):
        repository, _, subdirectory = url[2].partition("//")
        return Remote(url[1] + repository, subdirectory.strip("/"), ref)
    return None


def is_system_pack(source: str) -> bool:
    """Whether it is one of the Go Gas City's own packs, for which the built-ins stand in."""
    if remote := parse_remote(source):
        return remote.subdirectory in _SYSTEM_PACKS and bool(
            _SYSTEM_REPOSITORY.fullmatch(remote.url)
        )
    return bool(re.search(r"(^|/)\.gc/system/packs/(core|bd|dolt)/?$", source))


class Pin(NamedTuple):
    commit: str
    version: str = ""
    requested: tuple[str, ...] = ()
    """The constraints that it was resolved for, which need no second look."""

    def satisfies(self, constraint: str) -> bool:
        if constraint in ("", self.version, *self.requested):
            return True
        if constraint.startswith("sha:"):
            return self.commit.startswith(constraint[4:].lower())
        from gascity.city.versions import best_tag

        return best_tag([self.version], [constraint]) is not None


def pins_in(lock: Document) -> dict[str, Pin]:
    return {
        source: Pin(entry["commit"], entry.get("version", ""), tuple(entry.get("requested", ())))
        for source, entry in lock.section("packs").table.items()
    }
