"""Writes the first files of a city or an agent."""

import os
from pathlib import Path

import tomli_w

from gascity.city import names
from gascity.city.definitions import AGENT_FILE, PROMPT_FILES
from gascity.city.layout import BUILTIN, PACK_FILE, Layout
from gascity.city.load import load_city
from gascity.city.providers import KNOWN_CLIS, MODEL_CLIS
from gascity.city.scopes import read_scopes
from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.files import read_text, replace_text

_PROVIDER_EXAMPLE = """
# Any program can be a provider. It runs once per bead, with the prompt on its standard input.
# {header}
# base = "builtin:exec"
# command = "sh"
# args = ["-c", "cat"]
"""


def init_city(directory: Path, provider: str) -> Layout:
    names.PROVIDER.require(provider)
    if provider not in KNOWN_CLIS and (meant := names.near_miss(provider, [*MODEL_CLIS], 0.8)):
        raise GasCityError(f'unknown provider "{provider}"; did you mean "{meant}"?')
    layout = Layout(directory.resolve())
    root = layout.root
    if os.path.lexists(layout.config):
        raise GasCityError(f"{root} is already a city: {layout.config} exists")
    config = tomli_w.dumps({"workspace": {"name": root.name, "provider": provider}})
    if provider not in MODEL_CLIS:
        config += _PROVIDER_EXAMPLE.format(header=tomli_w.dumps({"providers": {provider: {}}})[:-1])
    files = {
        root / PACK_FILE: tomli_w.dumps({"pack": {"name": root.name, "schema": 2}}),
        root / "agents/mayor" / PROMPT_FILES[0]: read_text(BUILTIN / "prompts/mayor.template.md"),
        # Last, so that a directory is a city only once it is whole.
        layout.config: config,
    }
    directories = [
        root,
        *(root / name for name in ("agents", "agents/mayor", "formulas", "orders")),
    ]
    in_the_way = [file for file in files if os.path.lexists(file)]
    in_the_way += [path for path in directories if os.path.lexists(path) and not path.is_dir()]
    if in_the_way:
        raise GasCityError(f"{in_the_way[0]} exists, and `gc init` overwrites nothing")
    for path in directories:
        path.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        replace_text(file, text)
    read_scopes(layout)
    return layout


def add_agent(
    layout: Layout, name: str, *, rig: str = "", provider: str = "", prompt: Path | None = None
) -> None:
    """`name` may be `RIG/NAME`."""
    if name.count("/") == 1 and not rig and not names.RIG.fault(name.partition("/")[0]):
        rig, _, name = name.partition("/")
    names.AGENT.require(name)
    city = load_city(layout)
    if rig not in city.rigs:
        raise NotFoundError(f'unknown rig "{rig}"' + did_you_mean(rig, filter(None, city.rigs)))
    if provider and provider not in city.providers:
        raise NotFoundError(
            f'unknown provider "{provider}"' + did_you_mean(provider, city.providers)
        )
    directory = layout.root / "agents" / name
    existing = city.agents.get(names.qualify(rig, "", name))
    if os.path.lexists(directory) or (existing and name not in city.providers):
        raise GasCityError(
            f'agent "{name}" already exists in {existing.source if existing else directory}'
        )
    text = read_text(prompt or BUILTIN / "prompts/worker.template.md")
    table = {key: value for key, value in (("dir", rig), ("provider", provider)) if value}
    # Loading skips a directory whose name starts with a dot, so it never sees half an agent.
    draft = directory.with_name(f".{name}.{os.getpid()}")
    draft.mkdir(parents=True)
    replace_text(draft / PROMPT_FILES[0], text)
    if table:
        replace_text(draft / AGENT_FILE, tomli_w.dumps(table))
    draft.rename(directory)
