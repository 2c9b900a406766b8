"""Loads a city: its files, its packs, then patches and defaults, in that order."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from gascity.city import names, services, workers
from gascity.city.agents import build_agent, inherit
from gascity.city.definitions import Definition, read_definitions
from gascity.city.deployment import Deployment, RigEntry, read_deployment
from gascity.city.layout import BUILTIN, PACK_FILE, Layout
from gascity.city.model import City, IgnoredKey, Pack, Rig
from gascity.city.packs import (
    Contents,
    Import,
    NamedSession,
    PackLoader,
    imports_in,
    manifest_imports,
    providers_in,
    with_defaults,
)
from gascity.city.providers import Providers
from gascity.city.reader import Reader
from gascity.city.registry import register_rigs
from gascity.city.roster import Roster
from gascity.city.scopes import remember_scopes
from gascity.city.settings import Document, Settings

_SECTIONS = ("budget", "formulas", "orders", *services.TABLES, "workers")
_BUILTIN_PACK = Pack(name="core", binding="", directory=BUILTIN, imported_by="city")


def load_city(layout: Layout) -> City:
    """Read everything afresh. It never uses the network."""
    reader = Reader(layout)
    city = compose_city(reader)
    deployment = read_deployment(reader)
    remember_scopes(layout, deployment)
    register_rigs(layout.root, (rig.path for rig in deployment.rigs))
    return city


def compose_city(reader: Reader) -> City:
    """Load without writing anything."""
    deployment = read_deployment(reader)
    loader = PackLoader(reader)
    own = _city_contents(loader, deployment)
    of_rigs = {rig.name: loader.gather(rig_imports(reader, rig)) for rig in deployment.rigs}
    providers = _providers(reader, deployment, [own, *of_rigs.values()])
    definitions = _definitions(reader, deployment, own, of_rigs, providers)
    rigs = _rigs(reader, deployment, own, of_rigs)
    workspace, budget = deployment.workspace, deployment.merged("budget")
    agents = {
        agent.qualified: build_agent(reader, agent, rigs[agent.rig], providers, workspace)
        for agent in definitions
    }
    formulas = _table(deployment, "formulas")
    daily = budget.get("daily", None)
    return City(
        layout=reader.layout,
        name=deployment.name,
        rigs=rigs,
        agents=agents,
        providers=providers.by_name,
        daily_budget=None if daily is None else float(daily),
        continue_on_fail=frozenset(
            name for name, table in formulas.items() if table.get("on_fail") == "continue"
        ),
        sources=tuple(dict.fromkeys(reader.sources)),
        ignored_keys=tuple(IgnoredKey(*found) for found in dict.fromkeys(reader.ignored)),
        global_fragments=tuple(workspace.get("global_fragments", ())),
        timezone=workspace.get("timezone"),
        orders=_table(deployment, "orders"),
        services={name: _table(deployment, name) for name in services.TABLES},
        worker_pools=workers.pools(reader, deployment, agents),
        lease=workers.lease(reader, deployment),
        settings={
            "workspace": workspace,
            **{key: deployment.merged(key) for key in _SECTIONS},
            **{f"providers.{name}": settings for name, settings in providers.settings.items()},
            **{f"rigs.{rig.name}": rig.settings for rig in deployment.rigs},
            **{f"agents.{agent.qualified}": agent.settings for agent in definitions},
        },
    )


def city_imports(loader: PackLoader, deployment: Deployment) -> list[Import]:
    """Those of pack.toml and city.toml; if both use a binding, city.toml has it."""
    found = manifest_imports(loader.manifest(loader.reader.layout.root).document)
    for document in deployment.documents:
        found += imports_in(document, document.section("workspace").table.get("includes", []))
    bound = {entry.binding: entry for entry in found if entry.binding}
    return [entry for entry in found if not entry.binding] + sorted(bound.values())


def rig_imports(reader: Reader, rig: RigEntry) -> list[Import]:
    found = imports_in(rig.document, rig.settings.get("includes", []), "rigs.")
    if not found and rig.path != reader.layout.root and reader.exists(rig.path / PACK_FILE):
        return [Import("", str(rig.path), "", rig.document.file, "rigs.path")]
    return found


def _city_contents(loader: PackLoader, deployment: Deployment) -> Contents:
    root = loader.reader.layout.root
    manifest = loader.manifest(root)
    contents = loader.gather(city_imports(loader, deployment))
    contents.manifests.append(manifest)
    inline = deployment.tables("agent")
    replaced = {agent.table["name"] for agent in inline}
    inline += [a for a in manifest.document.tables("agent") if a.table["name"] not in replaced]
    contents.agents += read_definitions(loader.reader, root, inline)
    sessions = [*manifest.document.tables("named_session"), *deployment.tables("named_session")]
    contents.sessions += map(NamedSession, sessions)
    contents.providers |= providers_in(manifest.document)
    return contents


def _providers(reader: Reader, deployment: Deployment, contents: list[Contents]) -> Providers:
    declared: dict[str, list[Document]] = {}
    for document in deployment.documents:
        for name, table in providers_in(document).items():
            declared.setdefault(name, []).append(table)
    for packs in contents:
        for name, table in packs.providers.items():
            declared.setdefault(name, [table])
    return Providers(reader, declared, deployment.tables("patches", "providers"))


def _definitions(
    reader: Reader,
    deployment: Deployment,
    own: Contents,
    of_rigs: dict[str, Contents],
    providers: Providers,
) -> list[Definition]:
    manifest = own.manifests[-1].document
    defaults = deployment.merged("agent_defaults").over(deployment.merged("agents"))
    defaults = defaults.over(Settings().overlaid(manifest.section("agent_defaults")))
    configured = dict.fromkeys(providers.settings, reader.layout.config)
    for settings in (deployment.workspace, defaults):
        if not names.PROVIDER.fault(settings.get("provider")):
            configured.setdefault(settings.get("provider"), settings.file("provider"))

    roster = Roster(reader, deployment)
    roster.place(own, of_rigs)
    roster.add_implicit(configured)
    # With a pack missing, every mention of its agents would be reported as one more fault.
    if all(contents.complete for contents in (own, *of_rigs.values())):
        roster.apply_patches(
            [*manifest.tables("patches", "agent"), *deployment.tables("patches", "agent")]
        )
        roster.name_sessions(own, of_rigs)
        roster.check_requirements(own, list(of_rigs))
        for rig, contents in of_rigs.items():
            roster.check_requirements(contents, [rig])
    of_rig = {"": Settings()} | {rig.name: rig.settings for rig in deployment.rigs}
    return [
        inherit(with_defaults(agent, defaults), of_rig[agent.rig], deployment.workspace)
        for agent in roster.agents
    ]


def _rigs(
    reader: Reader, deployment: Deployment, own: Contents, of_rigs: dict[str, Contents]
) -> dict[str, Rig]:
    root = reader.layout.root
    shared = (_BUILTIN_PACK, *_packs(own, "city"))
    city = Rig(
        name="",
        path=root,
        prefix=deployment.prefix,
        formula_layers=_formula_layers(reader, shared),
        suspended=_suspended(deployment.workspace),
        packs=shared,
    )
    rigs = {"": city}
    for entry in deployment.rigs:
        imported = _packs(of_rigs[entry.name], "rig")
        layers = [*city.formula_layers, *_formula_layers(reader, imported)]
        if local := entry.settings.get("formulas_dir"):
            layers.append(reader.path(local, root))
        rig = Rig(
            name=entry.name,
            path=entry.path,
            prefix=entry.prefix,
            formula_layers=tuple(reversed(dict.fromkeys(reversed(layers)))),
            suspended=city.suspended or _suspended(entry.settings),
            packs=(*shared, *imported),
            default_branch=entry.settings.get("default_branch"),
            formula_vars=entry.settings.table("formula_vars"),
        )
        if not entry.bound:
            problem = (
                f'{entry.document.file}: rig "{rig.name}" has no path on this machine; '
                f"run `gc rig add PATH --name {rig.name}`"
            )
            rig = replace(rig, problem=problem)
        rigs[rig.name] = rig
    return rigs


def _packs(contents: Contents, imported_by: Literal["city", "rig"]) -> tuple[Pack, ...]:
    packs = (
        Pack(name=m.name, binding=m.binding, directory=m.directory, imported_by=imported_by)
        for m in contents.manifests
    )
    return tuple(dict.fromkeys(packs))


def _formula_layers(reader: Reader, packs: tuple[Pack, ...]) -> tuple[Path, ...]:
    always = (BUILTIN, reader.layout.root)
    return tuple(
        directory / "formulas"
        for directory in dict.fromkeys(pack.directory for pack in packs)
        if directory in always or reader.exists(directory / "formulas")
    )


def _suspended(settings: Settings) -> bool:
    return bool(settings.get("suspended") or settings.get("suspended_on_start"))


def _table(deployment: Deployment, key: str) -> dict[str, Any]:
    return {
        k: v for document in deployment.documents for k, v in document.section(key).table.items()
    }
