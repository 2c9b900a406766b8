"""What an agent may write to, and how the user chooses to do without a sandbox."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from gascity.city.layout import CITY_FILE
from gascity.city.model import Provider
from gascity.errors import GasCityError
from gascity.sessions.providers.adapter import Turn

Mode = Literal["sandbox", "read-only", "unrestricted"]

# By `permission_mode`. The last four are the names that upstream's packs use.
MODES: dict[str, Mode] = {
    "sandbox": "sandbox",
    "read-only": "read-only",
    "unrestricted": "unrestricted",
    "auto-edit": "sandbox",
    "full-auto": "sandbox",
    "plan": "read-only",
    "suggest": "read-only",
}

MODEL_KEYS = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OPENAI_API_KEY",
)


def mode_of(turn: Turn, lacking: str = "") -> Mode:
    """The turn's mode. `lacking` says why the CLI has no sandbox here, if it has none."""
    mode = MODES[turn.options.get("permission_mode") or "sandbox"]
    if mode != "unrestricted" and lacking:
        if unrestricted(turn.provider):
            raise GasCityError(
                f'{lacking}, so provider "{turn.provider.name}" cannot honour permission_mode = '
                f'"{turn.options.get("permission_mode", "")}"; remove that from the agent or the '
                "step, or give it another provider"
            )
        raise GasCityError(f"{lacking}. {_how_to_choose(turn.provider)}")
    # Agents and steps come in packs that others wrote, so their word is not enough.
    if mode == "unrestricted" and not unrestricted(turn.provider):
        raise GasCityError(
            'an agent or a step asks for permission_mode = "unrestricted", which only its '
            f"provider can grant. {_how_to_choose(turn.provider)}"
        )
    return mode


def unrestricted(provider: Provider) -> bool:
    return provider.option_defaults.get("permission_mode") == "unrestricted"


def _how_to_choose(provider: Provider) -> str:
    bare = re.fullmatch(r"[A-Za-z0-9_-]+", provider.name)
    name = provider.name if bare else f'"{provider.name}"'
    return (
        "To let its agents run any command as you, with no sandbox, put these lines in "
        f"{CITY_FILE}, or merge them into that table if it is there:\n\n"
        f"[providers.{name}]\n"
        f'base = "builtin:{provider.base}"\n'
        'option_defaults = { permission_mode = "unrestricted" }'
    )


def writable(turn: Turn, mode: Mode) -> list[Path]:
    """Besides the work directory. A read-only agent still has to close its bead."""
    paths = [path.resolve() for path in turn.writable]
    return [path for path in paths if mode != "read-only" or not _in_git_directory(path)]


def git_controls(turn: Turn) -> list[Path]:
    """The files by which an agent could make the user's own `git` run a program."""
    dot_git = turn.work_dir.resolve() / ".git"
    found = [dot_git] if dot_git.is_file() else []
    for directory in (dot_git, *(path.resolve() for path in turn.writable)):
        if (directory / "commondir").is_file():
            found += [directory / name for name in ("commondir", "gitdir", "config.worktree")]
        elif (directory / "HEAD").is_file():
            found += [directory / "hooks", directory / "config"]
    return list(dict.fromkeys(found))


def git_ignoring(turn: Turn, names: Iterable[str]) -> dict[str, str]:
    """Environment in which git also ignores these names in the work directory."""
    if not (git := shutil.which("git", path=turn.env.get("PATH", ""))):
        return {}

    def ask(*question: str) -> str:
        done = subprocess.run(
            [git, *question], cwd=turn.work_dir, env=turn.env, capture_output=True, check=False
        )
        return os.fsdecode(done.stdout).removesuffix("\n")

    # The setting names one file, so ours starts with the user's.
    home = turn.env.get("XDG_CONFIG_HOME") or Path(turn.env.get("HOME") or Path.home(), ".config")
    users = turn.work_dir / (ask("config", "--path", "core.excludesFile") or f"{home}/git/ignore")
    inside = re.sub(r"[][*?\\]", r"\\\g<0>", ask("rev-parse", "--show-prefix"))
    ours = os.fsencode("".join(f"\n/{inside}{name}" for name in names))
    file = turn.scratch / "gitignore"
    file.write_bytes((users.read_bytes() if users.is_file() else b"") + ours + b"\n")
    index = int(turn.env.get("GIT_CONFIG_COUNT") or 0)
    return {
        "GIT_CONFIG_COUNT": str(index + 1),
        f"GIT_CONFIG_KEY_{index}": "core.excludesFile",
        f"GIT_CONFIG_VALUE_{index}": str(file),
    }


def _in_git_directory(path: Path) -> bool:
    return ".git" in path.parts or (path / "HEAD").is_file()


def findings(provider: Provider, env: Mapping[str, str], lacking: str) -> list[tuple[bool, str]]:
    """What `gc doctor` says of any CLI."""
    if command := shutil.which(provider.command, path=env.get("PATH", "")):
        installed = True, f"{provider.command} is at {command}"
    else:
        how = f"install it, or set `command` under [providers.{provider.name}] in {CITY_FILE}"
        installed = False, f"{provider.command} is not on PATH; {how}"
    if unrestricted(provider):
        return [installed, (True, "agents run with no sandbox, as the provider says")]
    if lacking:
        return [installed, (False, f"{lacking}. {_how_to_choose(provider)}")]
    return [installed, *_bubblewrap_works(env)]


def _bubblewrap_works(env: Mapping[str, str]) -> list[tuple[bool, str]]:
    """Containers and some distributions forbid the namespaces that it needs."""
    bwrap = shutil.which("bwrap", path=env.get("PATH", ""))
    if sys.platform != "linux" or not bwrap:
        return []
    trial = [bwrap, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/true"]
    done = subprocess.run(trial, env={}, capture_output=True, text=True, check=False)
    if done.returncode:
        why = done.stderr.strip()
        return [(False, f"bubblewrap cannot make a sandbox ({why}); allow user namespaces")]
    return [(True, "bubblewrap can make a sandbox")]
