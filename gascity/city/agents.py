"""Turns an agent's settings, with every layer applied, into an `Agent`."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from gascity import durations
from gascity.city.definitions import AGENT_FILE, Definition
from gascity.city.model import Agent, Provider, Rig
from gascity.city.providers import EXEC, Providers
from gascity.city.reader import Reader
from gascity.city.settings import Settings
from gascity.errors import did_you_mean

DEFAULT_FORMULA = "mol-do-work"
UNLIMITED_SESSIONS = 1000

_seconds = cache(durations.seconds)


def inherit(agent: Definition, rig: Settings, workspace: Settings) -> Definition:
    """Fill what the agent leaves blank from its rig, then from the workspace."""
    own = Settings(
        {key: entry for key, entry in agent.settings.entries.items() if entry.value != ""}
    )
    settings = own.over(rig.only("max_active_sessions"))
    settings = settings.over(workspace.only("provider", "max_active_sessions"))
    if not settings.get("provider"):
        settings = settings.over(workspace.only("start_command"))
    return agent._replace(settings=settings)


def build_agent(
    reader: Reader, agent: Definition, rig: Rig, providers: Providers, workspace: Settings
) -> Agent:
    settings = agent.settings
    provider = providers.find(settings.get("provider"))
    if provider and "args" in settings.entries:
        provider = replace(provider, args=tuple(settings.get("args")))
    is_model = provider is not None and provider.base != EXEC
    shared_env = {
        name: value
        for name, value in workspace.table("env").items()
        if not (provider and name in provider.env)
    }
    least, most = _pool_size(reader, agent)
    prompt = _prompt(reader, settings, rig)
    fragments = (*settings.get("inject_fragments", ()), *settings.get("append_fragments", ()))
    return Agent(
        name=agent.qualified,
        rig=agent.rig,
        source=agent.source,
        description=settings.get("description"),
        provider=provider,
        option_defaults=(provider.option_defaults if provider else {})
        | settings.table("option_defaults"),
        env=shared_env | settings.table("env"),
        work_dir=settings.get("work_dir"),
        start_command=settings.get("start_command"),
        pre_start=tuple(settings.get("pre_start", ())),
        scale_check=settings.get("scale_check"),
        nudge=settings.get("nudge"),
        min_active_sessions=least,
        max_active_sessions=most,
        idle_timeout=_seconds(settings.get("idle_timeout", "0s")) or None,
        hang_timeout=_hang_timeout(reader, settings),
        wake_mode=settings.get("wake_mode", Agent.wake_mode),
        named=settings.get("named", None),
        default_sling_formula=settings.get(
            "default_sling_formula", DEFAULT_FORMULA if agent.implicit and is_model else ""
        ),
        suspended=settings.get("suspended", False) or rig.suspended,
        problem=rig.problem
        or _provider_problem(reader, agent, provider, providers)
        or _prompt_problem(settings, prompt),
        binding=agent.binding,
        config_dir=agent.pack,
        prompt=prompt,
        fragments=tuple(dict.fromkeys(fragments)),
    )


def _pool_size(reader: Reader, agent: Definition) -> tuple[int, int]:
    least = agent.settings.get("min_active_sessions", Agent.min_active_sessions)
    most = agent.settings.get("max_active_sessions", max(least, Agent.max_active_sessions))
    most = UNLIMITED_SESSIONS if most < 0 else most
    # A cap of 0 is how a city switches off a pack's agent, whatever its floor.
    if least > most > 0:
        reader.fault(
            agent.settings.file("min_active_sessions"),
            f'min_active_sessions: {least} for "{agent.qualified}" is above its '
            f"max_active_sessions of {most}",
        )
    return min(least, most), most


def _hang_timeout(reader: Reader, settings: Settings) -> float:
    if not (text := settings.get("hang_timeout")):
        return Agent.hang_timeout
    if not _seconds(text):
        reader.fault(settings.file("hang_timeout"), "hang_timeout must be longer than zero")
    return _seconds(text)


def _prompt(reader: Reader, settings: Settings, rig: Rig) -> Path | None:
    if not (text := settings.get("prompt_template")):
        return None
    name, from_pack, rest = text.partition("//")
    if not from_pack:
        return Path(text)
    packs = {pack.binding: pack for pack in rig.packs} | {pack.name: pack for pack in rig.packs}
    if name in packs:
        return reader.path(rest, packs[name].directory)
    return reader.path(text, settings.file("prompt_template").parent)


def _prompt_problem(settings: Settings, prompt: Path | None) -> str:
    if prompt is None or prompt.is_file():
        return ""
    text = settings.get("prompt_template")
    return f'{settings.file("prompt_template")}: prompt_template: there is no file "{text}"'


def _provider_problem(
    reader: Reader, agent: Definition, provider: Provider | None, providers: Providers
) -> str:
    settings, config = agent.settings, reader.layout.config
    name = settings.get("provider")
    if name and provider is None:
        return (
            f'{settings.file("provider")}: provider: unknown provider "{name}" '
            f"(define it as [providers.{name}] in {config})" + did_you_mean(name, providers.by_name)
        )
    if settings.get("start_command"):
        return ""
    if provider is None:
        return (
            f'{config}: agent "{agent.qualified}" has no provider; '
            f"set `provider` under [workspace], or in its {AGENT_FILE}"
        )
    if provider.base and provider.command:
        return ""
    declared = providers.settings[name].entries.values()
    where = f"{next((entry.files[-1] for entry in declared), config)}: providers.{name}"
    if provider.base:
        return f"{where}.command is required with builtin:exec"
    return f'{where}.base is required; base = "builtin:exec" runs any program once per bead'
