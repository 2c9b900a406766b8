"""The command reference and the schemas, and the help that the reference is made of."""

import json
import tomllib

import pytest
from jsonschema import Draft7Validator

from tests.docs import manual
from tests.docs.manual import ROOT
from tools import docs, reference

READING = {
    *("blocked", "check", "costs", "count", "current", "doctor", "drain-check", "events"),
    *("export", "history", "hook", "inbox", "lint", "list", "list-all", "logs", "peek", "prime"),
    *("progress", "read", "ready", "search", "show", "status", "thread", "tree", "version"),
    *("wait", "watch", "why"),
}


@pytest.fixture(scope="module")
def commands():
    return reference.commands()


def test_the_generated_files_are_current():
    stale = [path.name for path, text in docs.generated().items() if path.read_text() != text]
    assert stale == [], "run `make docs`"


def test_the_help_of_every_command_has_an_example_that_its_parser_accepts(commands):
    wrong = []
    for words, command in commands.items():
        calls = [argv for line in reference.read_help(command)[1] for argv in manual.calls(line)]
        parsed = [manual.parse(argv) for argv in calls]
        # A command with two names has one help, so it is told by that.
        if not (
            parsed if reference.is_group(command) else command.help in [c.help for c in parsed]
        ):
            wrong.append(words)
    assert wrong == []


def test_every_command_that_reads_has_json(commands):
    readers = {
        words: [flag for parameter in command.params for flag in parameter.opts]
        for words, command in commands.items()
        if words.split()[-1] in READING and not reference.is_group(command)
    }
    assert {"gc status", "bd show", "gt mq list"} < set(readers)
    assert [words for words, flags in readers.items() if "--json" not in flags] == []


def faults(name, text):
    schema = json.loads((ROOT / "schemas" / f"{name}.json").read_text())
    return [error.validator for error in Draft7Validator(schema).iter_errors(tomllib.loads(text))]


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("formula", "formulas/*.toml"),
        ("order", "orders/*.toml"),
        ("city", "city.toml"),
        ("pack", "pack.toml"),
        ("agent", "agent.toml"),
    ],
)
def test_the_built_ins_the_demo_and_the_examples_fit_their_schema(name, pattern):
    Draft7Validator.check_schema(json.loads((ROOT / "schemas" / f"{name}.json").read_text()))
    files = [
        file for top in ("gascity/builtin", "examples") for file in (ROOT / top).rglob(pattern)
    ]
    assert files
    assert {str(f): found for f in files if (found := faults(name, f.read_text()))} == {}


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("formula", 'description = "x"', "required"),
        ("formula", 'formula = "f"\nsteps = [{ id = "a", need = ["b"] }]', "additionalProperties"),
        ("formula", 'formula = "f"\nsteps = [{ id = "a", children = [{ id = 1 }] }]', "type"),
        ("formula", 'formula = "f"\nvars.x = []', "anyOf"),
        ("order", '[order]\ntrigger = "weekly"', "enum"),
        ("order", 'order.env."a b" = "c"', "pattern"),
        ("city", "budget.daily = -1", "minimum"),
        ("city", 'store = { url = "postgresql://h/d", password = "x" }', "not"),
        ("city", '[[orders.overrides]]\ninterval = "1m"', "required"),
        ("pack", 'pack = { name = "p", schema = 3 }', "enum"),
        ("agent", 'max_active_sessions = "3"', "type"),
    ],
)
def test_a_schema_rejects_a_wrong_file(name, text, fault):
    assert faults(name, text) == [fault]


def test_a_key_carries_what_the_manual_says_of_it():
    schema = json.loads((ROOT / "schemas/formula.json").read_text())
    needs = schema["definitions"]["Step"]["properties"]["needs"]
    assert needs["description"] == "Ids of the steps that come first"
