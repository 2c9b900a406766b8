"""What points each agent CLI at a scripted endpoint."""

import json
import os
import shutil
import socket
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from gascity.city.model import Provider

NAMES = ("claude", "codex", "gemini", "opencode")
SANDBOXED = ("claude", "codex")
COPIES = Path(__file__).resolve().parents[2] / ".cache" / "agents"
KEY = "made-up-key-for-the-scripted-endpoint"


@dataclass(frozen=True)
class Cli:
    name: str
    command: str
    env: dict[str, str]
    """It includes a HOME of its own, which holds the CLI's settings."""
    option_defaults: dict[str, str]

    @property
    def home(self):
        return Path(self.env["HOME"])

    @property
    def table(self):
        """The contents of a `[providers.NAME]` table."""
        return {
            "base": f"builtin:{self.name}",
            "command": self.command,
            "env": self.env,
            "option_defaults": self.option_defaults,
        }

    @property
    def provider(self):
        return Provider(name=self.name, **self.table | {"base": self.name})


def assert_isolated():
    how = "run these tests with tests/agents/run"
    assert [name for _, name in socket.if_nameindex()] == ["lo"], f"there is a network; {how}"
    assert os.environ["HOME"] == "/home/tester", f"HOME is not a temporary one; {how}"
    for name in NAMES:
        found = Path(shutil.which(name) or "/").resolve()
        assert found.is_relative_to(COPIES), f"{name} is not the tests' own copy; {how}"


def claude(url):
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    # What a user's first run of the CLI leaves behind.
    state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]]}}
    return env, {"model": "claude-sonnet-4-6"}, {".claude.json": json.dumps(state)}


def codex(url):
    scripted = {"name": "scripted", "base_url": f"{url}/v1", "env_key": "OPENAI_API_KEY"}
    config = {
        "model_provider": "scripted",
        "model_providers": {"scripted": scripted | {"wire_api": "responses"}},
        "features": {"plugins": False},
        "analytics": {"enabled": False},
    }
    files = {".codex/config.toml": tomli_w.dumps(config)}
    return {"OPENAI_API_KEY": KEY}, {"model": "gpt-5.5"}, files


def gemini(url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return (
        {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY},
        {"model": "gemini-2.5-pro", "permission_mode": "unrestricted"},
        {".gemini/settings.json": json.dumps(settings)},
    )


def opencode(url):
    config = {"provider": {"anthropic": {"options": {"baseURL": f"{url}/v1"}}}}
    return (
        {"ANTHROPIC_API_KEY": KEY, "OPENCODE_DISABLE_MODELS_FETCH": "1"},
        {"model": "anthropic/claude-sonnet-4-6", "permission_mode": "unrestricted"},
        {".config/opencode/opencode.json": json.dumps(config)},
    )


def point_at(url, name, home):
    """Fill `home` so that the CLI `name` talks to `url`."""
    assert_isolated()
    setups = {"claude": claude, "codex": codex, "gemini": gemini, "opencode": opencode}
    env, options, files = setups[name](url)
    files[".gitconfig"] = "[user]\nname = Agent\nemail = agent@example.invalid\n"
    for relative, text in files.items():
        (home / relative).parent.mkdir(parents=True, exist_ok=True)
        (home / relative).write_text(text)
    return Cli(name, shutil.which(name), env | {"HOME": str(home)}, options)
