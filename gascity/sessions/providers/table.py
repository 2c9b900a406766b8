"""The agent CLIs that can be a provider's `base`."""

from gascity.city.model import Provider
from gascity.errors import GasCityError, did_you_mean
from gascity.sessions.providers.adapter import Adapter
from gascity.sessions.providers.claude import Claude
from gascity.sessions.providers.codex import Codex
from gascity.sessions.providers.gemini import Gemini
from gascity.sessions.providers.opencode import OpenCode

ADAPTERS: dict[str, Adapter] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "opencode": OpenCode(),
}


def adapter_for(provider: Provider) -> Adapter:
    if provider.base not in ADAPTERS:
        bases = [f"builtin:{base}" for base in (*ADAPTERS, "exec")]
        raise GasCityError(
            f'provider "{provider.name}" has base "builtin:{provider.base}", for which there is '
            f"no adapter (there are {', '.join(bases)})"
            + did_you_mean(f"builtin:{provider.base}", bases)
        )
    return ADAPTERS[provider.base]
