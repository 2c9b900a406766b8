"""Finds every problem in the configuration files and prompts of a pack or a city."""

from collections.abc import Iterator
from pathlib import Path

from gascity.city.commands import read_commands, script_fault
from gascity.city.deployment import read_deployment
from gascity.city.layout import BUILTIN, CITY_FILE, PACK_FILE, Layout
from gascity.city.load import compose_city
from gascity.city.model import Agent, City
from gascity.city.packs import NOT_INSTALLED
from gascity.city.prompts import (
    SessionContext,
    fragment_directories,
    fragment_files,
    prompt_fields,
    read_fragments,
    read_template,
    render_prompt,
    render_setting,
)
from gascity.city.reader import Reader
from gascity.city.template.render import faults_in
from gascity.city.template.syntax import Field, Include, TemplateError, expressions_in, nodes_in
from gascity.errors import GasCityError, did_you_mean
from gascity.files import read_toml

Finding = tuple[Path, str, str]
"""The file, "error" or "note", and the message."""


def lint_pack(directory: Path) -> list[Finding]:
    directory = directory.resolve()
    is_city = (directory / CITY_FILE).exists()
    if not is_city and not (directory / PACK_FILE).exists():
        return [(directory, "error", f"there is neither a {PACK_FILE} nor a {CITY_FILE} here")]
    reader = _city_with_a_rig(Layout(directory)) if is_city else _imagined_city(directory)
    city = compose_city(reader)
    packs = [p for rig in city.rigs.values() for p in rig.packs if p.directory != BUILTIN]
    found: list[Finding] = [
        (command.script, "error", fault)
        for pack in packs
        for command in read_commands(reader, [pack]).values()
        if (fault := script_fault(command))
    ]
    for file, message in reader.faults:
        # Only a city can install imports.
        unchecked = not is_city and message.endswith(NOT_INSTALLED)
        found.append((file, "note" if unchecked else "error", message))
    found += [(key.file, "note", key.message) for key in city.ignored_keys]
    # What a lone pack refers to may come from the city that imports it.
    if_undefined = "error" if is_city else "note"
    incomplete = any(message.endswith(NOT_INSTALLED) for _, message in reader.faults)
    for agent in city.agents.values():
        found += _agent_findings(city, agent, if_undefined, "note" if incomplete else "error")
    found += _fragment_findings(city, [pack.directory for pack in packs])
    return sorted(set(found))


def _city_with_a_rig(layout: Layout) -> Reader:
    """Imagines a rig if there is none, since rigs' agents would otherwise go unchecked."""
    reader = Reader(layout, thorough=True)
    deployment = read_deployment(reader)
    if deployment.rigs or reader.faults:
        return reader
    rig = {"name": "rig", "path": ".gc/rig", "prefix": f"r{deployment.prefix}"}
    drafts = {layout.config: read_toml(layout.config) | {"rigs": [rig]}}
    return Reader(layout, thorough=True, drafts=drafts)


def _imagined_city(pack: Path) -> Reader:
    """A city with one rig that imports `pack`, so that its agents of every scope exist."""
    layout = Layout(pack / ".city")
    config = {
        "workspace": {"prefix": "city", "provider": "claude"},
        "imports": {"pack": {"source": str(pack)}},
        "rigs": [{"name": "rig", "path": str(layout.root / "rig")}],
    }
    return Reader(layout, thorough=True, drafts={layout.config: config})


def _agent_findings(
    city: City, agent: Agent, if_undefined: str, if_imported: str
) -> Iterator[Finding]:
    no_prompt = agent.prompt is not None and not agent.prompt.is_file()
    if city.rigs[agent.rig].problem:
        yield _split(agent.problem, "note")
    elif agent.problem:
        yield _split(
            agent.problem, if_imported if "prompt_template" in agent.problem else if_undefined
        )
    for text in (agent.work_dir, agent.start_command, agent.scale_check, *agent.pre_start):
        try:
            render_setting(text, city, agent, SessionContext())
        except GasCityError as error:
            yield _split(str(error), "error")
    if agent.prompt is None or no_prompt:
        return
    try:
        found = list(_prompt_findings(city, agent, agent.prompt, if_imported))
        yield from found
        if not found:
            render_prompt(city, agent, SessionContext())
    except GasCityError as error:
        yield _finding(error)


def _prompt_findings(city: City, agent: Agent, file: Path, if_missing: str) -> Iterator[Finding]:
    template = read_template(file)
    fragments = {**read_fragments(fragment_directories(city, agent)), **template.fragments}
    fields = prompt_fields(city, agent, SessionContext())
    nodes = [*template.body, *(node for body in template.fragments.values() for node in body)]
    yield from map(_finding, faults_in(nodes))
    for name in agent.fragments:
        if name not in fragments:
            yield (
                agent.source,
                if_missing,
                f'unknown fragment "{name}"' + did_you_mean(name, fragments),
            )
    for node in nodes_in(nodes):
        line = f"line {node.place.line}"
        if isinstance(node, Include) and node.name not in fragments:
            hint = did_you_mean(node.name, fragments)
            yield file, if_missing, f'{line}: unknown fragment "{node.name}"{hint}'
        for part in expressions_in(node):
            if isinstance(part, Field) and part.name and part.name not in fields:
                hint = did_you_mean(part.name, fields)
                yield file, "note", f'{line}: ".{part.name}" is always empty{hint}'


def _fragment_findings(city: City, packs: list[Path]) -> Iterator[Finding]:
    directories = [pack / "template-fragments" for pack in packs]
    directories += [
        path for agent in city.agents.values() for path in fragment_directories(city, agent)
    ]
    defined: set[str] = set()
    for file in fragment_files(list(dict.fromkeys(directories))):
        try:
            for name, body in read_template(file).fragments.items():
                defined.add(name)
                yield from map(_finding, faults_in(body))
        except GasCityError as error:
            yield _finding(error)
    for name in city.global_fragments:
        if name not in defined:
            message = f'workspace.global_fragments: no pack defines "{name}", so it is left out'
            yield city.layout.config, "note", message + did_you_mean(name, defined)


def _finding(error: GasCityError) -> Finding:
    if isinstance(error, TemplateError):
        return Path(error.place.file), "error", f"line {error.place.line}: {error.reason}"
    return _split(str(error), "error")


def _split(message: str, level: str) -> Finding:
    file, _, rest = message.partition(": ")
    return Path(file), level, rest
