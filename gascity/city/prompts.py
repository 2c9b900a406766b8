"""Renders an agent's prompt, and its templated settings, for one session."""

import re
import shlex
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gascity.city.layout import BUILTIN
from gascity.city.model import Agent, City, Rig
from gascity.city.providers import EXEC
from gascity.city.template.render import Fields, Fragments, Renderer
from gascity.city.template.syntax import Node, Template, TemplateError, parse
from gascity.errors import GasCityError
from gascity.files import read_text

DEFAULT_PROMPT = BUILTIN / "prompts" / "worker.template.md"
TEMPLATE_SUFFIXES = (".md.tmpl", ".template.md")

_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:(?s:.*?)\n---[ \t]*(?:\n|\Z)")
_DEFINE = re.compile(r'\{\{-?\s*define\s+"([^"]+)"')
_INSTRUCTIONS_FILES = {"claude": "CLAUDE.md"}


@dataclass(frozen=True)
class SessionContext:
    session: str = ""
    """The session's name, such as `web/polecat-2`. Packs make work directories from it."""
    work_dir: Path | None = None


def render_prompt(city: City, agent: Agent, context: SessionContext) -> str:
    is_program = agent.provider is not None and agent.provider.base == EXEC
    if is_program and agent.prompt is None:
        return ""
    file = agent.prompt or DEFAULT_PROMPT
    template = read_template(file)
    if not file.name.endswith(TEMPLATE_SUFFIXES):
        return Renderer({}).render(template.body, {})
    fragments = {**read_fragments(fragment_directories(city, agent)), **template.fragments}
    renderer, fields = Renderer(fragments), prompt_fields(city, agent, context)
    # A global fragment may come from a pack that only some rigs import.
    shared = [name for name in city.global_fragments if name in fragments and not is_program]
    parts = [renderer.render(template.body, fields)]
    try:
        for name in dict.fromkeys((*shared, *agent.fragments)):
            parts.append(renderer.fragment(name, fields))
    except ValueError as error:
        raise GasCityError(f'{agent.source}: the fragments of "{agent.name}": {error}') from None
    return "\n\n".join(parts)


def render_setting(text: str, city: City, agent: Agent, context: SessionContext) -> str:
    """Render `work_dir`, `start_command`, `pre_start` or `scale_check`. Nothing is quoted."""
    if "{{" not in text:
        return text
    try:
        template = parse(text, "")
        renderer = Renderer(template.fragments, strict=True)
        return renderer.render(template.body, _fields(city, agent, context))
    except TemplateError as error:
        raise GasCityError(f"{_origin(text, city, agent)}: {error.reason}") from None


def _origin(text: str, city: City, agent: Agent) -> str:
    settings = city.settings.get(f"agents.{agent.name}")
    for key, (value, files) in settings.entries.items() if settings else ():
        if text in (value if isinstance(value, list) else [value]):
            return f"{files[-1]}: {key}"
    return f'{agent.source}: a setting of "{agent.name}"'


def read_template(file: Path) -> Template:
    """A prompt or a file of fragments, without its front matter. Plain Markdown is all text."""
    text = read_text(file)
    matter = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    body = text[len(matter) :]
    if not file.name.endswith(TEMPLATE_SUFFIXES):
        return Template([body])
    return parse(body, str(file), 1 + matter.count("\n"))


def fragment_directories(city: City, agent: Agent) -> list[Path]:
    """Lowest priority first."""
    root = city.layout.root
    packs = [
        agent.config_dir or root,
        *(pack.directory for pack in city.rigs[agent.rig].packs),
        root,
    ]
    found = [pack / name for pack in packs for name in ("prompts/shared", "template-fragments")]
    if agent.prompt:
        found += [agent.prompt.parent / name for name in ("shared", "template-fragments")]
    return list(reversed(dict.fromkeys(reversed(found))))


def fragment_files(directories: list[Path]) -> list[Path]:
    return [
        file
        for directory in directories
        for suffix in TEMPLATE_SUFFIXES
        for file in sorted(directory.glob(f"[!.]*{suffix}"))
    ]


def read_fragments(directories: list[Path]) -> Fragments:
    fragments: dict[str, list[Node] | TemplateError] = {}
    for file in fragment_files(directories):
        try:
            fragments.update(read_template(file).fragments)
        except TemplateError as error:
            fragments.update(dict.fromkeys(_DEFINE.findall(read_text(file)), error))
    return fragments


def _fields(city: City, agent: Agent, context: SessionContext) -> Fields:
    rig = city.rigs[agent.rig]
    name = context.session or agent.name
    work_dir = context.work_dir or rig.path
    return {
        **agent.env,
        "CityName": city.name,
        "CityRoot": str(city.layout.root),
        "Agent": name,
        "AgentName": name,
        "AgentBase": name.rpartition("/")[2],
        "Session": name,
        "TemplateName": agent.name.rpartition("/")[2].removeprefix(f"{agent.binding}."),
        "BindingName": agent.binding,
        "BindingPrefix": f"{agent.binding}." if agent.binding else "",
        "Rig": rig.name,
        "RigName": rig.name,
        "RigRoot": str(rig.path) if rig.name else "",
        "IssuePrefix": rig.prefix,
        "WorkDir": str(work_dir),
        "ConfigDir": str(agent.config_dir or agent.source),
        "Branch": cache(lambda: _symbolic_ref(work_dir, "HEAD")),
        "DefaultBranch": cache(lambda: _default_branch(rig)),
    }


def prompt_fields(city: City, agent: Agent, context: SessionContext) -> Fields:
    provider = agent.provider
    instructions = provider and (
        provider.instructions_file or _INSTRUCTIONS_FILES.get(provider.base)
    )
    route = shlex.quote(f"gc.routed_to={agent.name}")
    mine = '--assignee "$BEADS_ACTOR" --json'
    return {
        **_fields(city, agent, context),
        "ProviderKey": provider.name if provider else "",
        "ProviderDisplayName": (provider.display_name or provider.name) if provider else "",
        "InstructionsFile": instructions or "AGENTS.md",
        "WorkQuery": "gc hook",
        "AssignedInProgressQuery": f"bd list --status in_progress {mine}",
        "AssignedReadyQuery": f"bd ready {mine}",
        "RoutedPoolQuery": f"bd ready --metadata-field {route} --unassigned --json",
        "SlingQuery": f"bd update {{}} --set-metadata {route}",
    }


def _default_branch(rig: Rig) -> str:
    return (
        rig.default_branch
        or _symbolic_ref(rig.path, "refs/remotes/origin/HEAD").removeprefix("origin/")
        or _symbolic_ref(rig.path, "HEAD")
        or "main"
    )


def _symbolic_ref(directory: Path, ref: str) -> str:
    command = ["git", "-C", str(directory), "symbolic-ref", "--quiet", "--short", ref]
    with suppress(OSError):
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return ""
