"""Decides which agents exist in which scope, then applies the city's patches to them."""

from pathlib import Path

from gascity.city.definitions import Definition, agent_layer, find_targets, report_missing
from gascity.city.deployment import Deployment
from gascity.city.names import qualify
from gascity.city.packs import Contents, NamedSession
from gascity.city.reader import Reader
from gascity.city.settings import Document, Settings
from gascity.errors import did_you_mean


class Roster:
    def __init__(self, reader: Reader, deployment: Deployment) -> None:
        self._reader = reader
        self._deployment = deployment
        self._rigs = [rig.name for rig in deployment.rigs]
        self._placed: dict[str, Definition] = {}
        self._answering: dict[str, list[int]] = {}
        """By short name, the positions of the agents that have it."""
        self.agents: list[Definition] = []

    def place(self, city: Contents, rigs: dict[str, Contents]) -> None:
        for agent in city.agents:
            self._place_city_agent(agent, rigs)
        for rig, contents in rigs.items():
            for agent in contents.agents:
                if agent.scope != "city":
                    self._add(agent._replace(rig=rig))
                elif agent.qualified not in self._placed:
                    self._add(agent)
        self.agents = list(self._placed.values())

    def _place_city_agent(self, agent: Definition, rigs: dict[str, Contents]) -> None:
        if agent.settings.get("dir"):
            rig = self._rig_named(agent.settings.get("dir"), agent.settings.file("dir"), "dir")
            if rig is not None:
                self._add(agent._replace(rig=rig))
            return
        if agent.scope != "rig":
            self._add(agent)
        if agent.scope == "rig" or (agent.binding and not agent.scope):
            for rig, own in rigs.items():
                if not (agent.binding and any(m.binding == agent.binding for m in own.manifests)):
                    self._add(agent._replace(rig=rig))

    def _add(self, agent: Definition) -> None:
        other = self._placed.setdefault(agent.qualified, agent)
        inline_twice = other is not agent and agent.source == self._reader.layout.root
        # One directory that is reached by two routes of imports is one agent.
        if other.source != agent.source or inline_twice:
            self._reader.fault(
                agent.source,
                f'agent "{agent.qualified}" is also defined in {other.source}; rename one',
            )

    def _rig_named(self, text: str, file: Path, key: str) -> str | None:
        """The rig that a `dir` means, by name or, in older cities, by path."""
        if text in ("", *self._rigs):
            return text
        root = self._reader.layout.root
        by_path = {rig.path: rig.name for rig in self._deployment.rigs} | {root: ""}
        rig = by_path.get(self._reader.path(text, root))
        if rig is None:
            hint = did_you_mean(text, self._rigs) or "; add it with `gc rig add`"
            self._reader.fault(file, f'{key}: unknown rig "{text}"{hint}')
        return rig

    def add_implicit(self, providers: dict[str, Path]) -> None:
        """An agent for each provider, given with the file that configures it, in each scope."""
        root = self._reader.layout.root
        for name, file in providers.items():
            settings = Settings().overlaid(Document(file, {"provider": name}))
            self.agents += [
                Definition(name, root, root, settings, rig=rig, implicit=True)
                for rig in ("", *self._rigs)
                if qualify(rig, "", name) not in self._placed
            ]

    def apply_patches(self, patches: list[Document]) -> None:
        for patch in patches:
            rig, _, name = patch.table["name"].rpartition("/")
            named = self._rig_named(patch.table.get("dir", rig), patch.file, "patches.agent.dir")
            if named is not None:
                self._patch(patch, name, named, "patches.agent")
        for entry in self._deployment.rigs:
            for key in ("overrides", "patches"):
                for patch in entry.document.tables(key):
                    self._patch(patch, patch.table["agent"], entry.name, f"rigs.{key}.agent")

    def _patch(self, patch: Document, name: str, rig: str, key: str) -> None:
        layer = agent_layer(self._reader, patch, patch.file.parent, "dir")
        for i in find_targets(self._reader, self.agents, name, rig, patch.file, key):
            self.agents[i] = self.agents[i].patched(layer)

    def name_sessions(self, city: Contents, rigs: dict[str, Contents]) -> None:
        for i, agent in enumerate(self.agents):
            for name in agent.short_names:
                self._answering.setdefault(name, []).append(i)
        for session in city.sessions:
            self._name_session(session, self._rigs)
        for rig, contents in rigs.items():
            for session in contents.sessions:
                self._name_session(session, [rig], imported_by_rig=True)
        for file, patch in self._deployment.tables("patches", "named_session"):
            name, rig = patch.get("template") or patch.get("name", ""), patch.get("dir", "")
            key = "patches.named_session"
            for i in find_targets(self._reader, self.agents, name, rig, file, key):
                if mode := patch.get("mode"):
                    self.agents[i] = self.agents[i].patched(Document(file, {"named": mode}))

    def _name_session(
        self, session: NamedSession, rigs: list[str], imported_by_rig: bool = False
    ) -> None:
        file, table = session.document
        rig, _, template = table["template"].rpartition("/")
        if table.get("name", template) != template:
            self._reader.ignored.append((file, "named_session.name", True))
        scope = table.get("scope")
        if rig := table.get("dir", rig):
            scopes = [self._rig_named(rig, file, "named_session.dir")]
        else:
            scopes = [] if scope == "city" else [*rigs]
            if scope == "city" or not (scope or imported_by_rig):
                scopes.append("")
        if session.binding:
            template = template.rpartition(".")[2]
        namesakes = self._answering.get(template, ())
        matching = [i for i in namesakes if session.binding in ("", self.agents[i].binding)]
        # A city with no rigs yet has no instance of a rig's agents.
        if not matching and (self._rigs or not (scope == "rig" or session.binding)):
            known = {agent.name for agent in self.agents}
            report_missing(self._reader, table["template"], known, file, "named_session.template")
        if not (scope or rig or session.binding) and any(not self.agents[i].rig for i in matching):
            scopes = [""]
        layer = Document(file, {"named": table.get("mode") or "on_demand"})
        for i in matching:
            if self.agents[i].rig in scopes:
                self.agents[i] = self.agents[i].patched(layer)

    def check_requirements(self, contents: Contents, rigs: list[str]) -> None:
        for manifest in contents.manifests:
            for file, need in manifest.document.tables("pack", "requires"):
                for rig in [""] if need["scope"] == "city" else rigs:
                    find_targets(
                        self._reader, self.agents, need["agent"], rig, file, "pack.requires"
                    )
