"""The examples and links of README.md and docs/."""

import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator

from gascity.city.load import compose_city
from gascity.city.orders.catalog import load_catalog
from gascity.city.reader import Reader
from gascity.city.scaffold import init_city
from gascity.cli import upstream
from gascity.formula.compiler import rehearse
from gascity.formula.library import BUILTIN_FORMULAS, Layers
from gascity.formula.loading import Loader
from tests.docs import manual
from tests.docs.manual import PAGES, ROOT, blocks, name_of, prose

TOML = [block for page in PAGES for block in blocks(page) if block.language == "toml"]
each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def faults(schema, document):
    """All but missing keys, which a fragment is allowed."""
    validator = Draft7Validator(json.loads((ROOT / "schemas" / f"{schema}.json").read_text()))
    return [e.message for e in validator.iter_errors(document) if e.validator != "required"]


def file_of(document):
    """Where in a city a whole example goes; None for a fragment."""
    if "formula" in document:
        return f"formulas/{document['formula']}.toml"
    if "order" in document:
        return "orders/example.toml"
    if not faults("agent", document):
        return "agents/example/agent.toml"
    # These name packs, rigs and orders that only the reader has.
    if not faults("city", document) and not {"imports", "patches", "orders"} & set(document):
        return "city.toml"
    return None


@pytest.mark.parametrize("block", TOML, ids=lambda block: block.where)
def test_a_toml_example_loads_or_if_a_fragment_has_only_real_keys(block, tmp_path):
    document = tomllib.loads(block.text)
    if not (file := file_of(document)):
        step = document["steps"] if isinstance(document.get("steps"), dict) else document
        readings = [(name, document) for name in ("city", "pack", "formula")]
        found = [faults(*reading) for reading in [*readings, ("formula", {"steps": [step]})]]
        assert [] in found, found
        return
    layout = init_city(tmp_path, "claude")
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(block.text)
    for pool in document.get("workers", {}).get("pools", ()):
        rig, agent = pool.split("/")
        added = f'[[rigs]]\nname = "{rig}"\npath = "{rig}"\n[[agent]]\nname = "{agent}"\ndir = "{rig}"\n'
        layout.config.write_text(block.text + added)
    reader = Reader(layout)
    assert load_catalog(compose_city(reader)).faults == ()
    assert reader.ignored == []
    if "formula" in document:
        loader = Loader(Layers([BUILTIN_FORMULAS, tmp_path / "formulas"]))
        assert rehearse(loader, document["formula"]).steps
        assert loader.notes == []


@each_page
def test_every_command_in_a_shell_example_is_accepted_by_its_parser(page):
    for block in blocks(page):
        for argv in manual.calls(block.text) if block.language in ("sh", "bash") else ():
            try:
                manual.parse(argv)
            except Exception as error:
                pytest.fail(f"{block.where}: {' '.join(argv)}: {error}")


@each_page
def test_every_command_and_flag_that_the_text_names_exists(page):
    unknown = []
    for span in re.findall(r"`([^`]+)`", prose(page)):
        words = re.split(r"\s[|&]", span)[0].split()
        if not words or words[0] not in ("gc", "bd", "gt") or words[1:2] == ["team"]:  # A pack's.
            continue
        command, rest = manual.program(words[0]), words[1:]
        while rest and hasattr(command, "list_commands") and manual.child(command, rest[0]):
            command = manual.child(command, rest.pop(0))
        if hasattr(command, "list_commands") and rest and re.fullmatch("[a-z][a-z-]*", rest[0]):
            lacking = "upstream" in page.name and rest[0] in upstream.COMMANDS[words[0]]
            if not lacking and page.name != "commands.md":
                unknown.append(span)
            continue
        takers = [command, *getattr(command, "commands", {}).values()]
        real = {flag for c in takers for p in c.params for flag in p.opts + p.secondary_opts}
        if set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", " ".join(rest))) - real - {"--help"}:
            unknown.append(span)
    assert unknown == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize(
    "line", ["gc sling a b --wiat", "x=$(bd show)", "true | gc run lnad a", "gc costs --by"]
)
def test_a_wrong_line_would_be_noticed(line):
    (argv,) = manual.calls(line)
    with pytest.raises(Exception, match=r"No such|Missing|requires an argument"):
        manual.parse(argv)
