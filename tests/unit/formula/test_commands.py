import json

import pytest
from typer.testing import CliRunner

from gascity.cli.gc import formula, lint
from gascity.errors import GasCityError
from gascity.formula.binding import needs_target
from gascity.formula.compiler import compile_formula
from gascity.formula.library import BUILTIN_FORMULAS, Layers
from tests.unit.formula.authoring import (
    CHECK,
    FINALIZE,
    step,
)


def run(command, *args):
    return CliRunner().invoke(command.app, list(map(str, args)), catch_exceptions=False)


def show(shelf, *args):
    return run(formula, "show", "f", "--search-path", shelf.directory, *args).stdout


def test_show_prints_the_steps_of_a_check(shelf):
    shelf.write("f", step("go", title="Implement it", check=CHECK), description="Checked")
    assert show(shelf).splitlines() == [
        "Formula: f",
        "Description: Checked",
        "",
        "Steps (4):",
        "  ├── f.go.spec: Step spec for Implement it (spec)",
        "  ├── f.go.iteration.1: Implement it",
        "  ├── f.go: Implement it [needs: f.go.iteration.1]",
        "  └── f.workflow-finalize: Finalize workflow [needs: f.go]",
    ]


def test_show_lists_variables_and_fills_them_only_for_a_preview(shelf):
    declared = {"title": {"description": "What", "required": True}, "branch": "main"}
    shelf.write("f", step("a", title="{{title}} on {{branch}}"), vars=declared, v2=False)
    assert show(shelf).endswith("f.a: {{title}} on {{branch}}\n")
    assert show(shelf, "--var", "title=a=b").splitlines()[1:] == [
        "",
        "Required vars:",
        "  {{title}}: What",
        "",
        "Optional vars:",
        "  {{branch}}:  (default=main)",
        "",
        "Steps (1):",
        "  └── f.a: a=b on main",
    ]
    with pytest.raises(GasCityError, match='did you mean "title"'):
        show(shelf, "--var", "titel=x")


def test_show_as_json_has_the_root_first_and_every_sort_of_edge(shelf):
    shelf.write("f", step("a", priority=0), step("b", "a", waits_for="all-children"))
    shown = json.loads(show(shelf, "--json"))
    assert [(one["id"], one.get("is_root"), one.get("priority")) for one in shown["steps"][:2]] == [
        ("f", True, 2),
        ("f.a", None, 0),
    ]
    assert [(dep["step_id"], dep["type"], dep["depends_on_id"]) for dep in shown["deps"]] == [
        ("f.b", "blocks", "f.a"),
        ("f.workflow-finalize", "blocks", "f.b"),
        ("f.b", "waits-for", "f.a"),
        ("f", "blocks", "f.workflow-finalize"),
    ]


def test_list_names_the_built_ins_and_the_directorys_own(shelf):
    shelf.write("pancakes", step("a"))
    names = run(formula, "list", "--search-path", shelf.directory).stdout.split()
    assert names == sorted([*Layers([BUILTIN_FORMULAS]).names(), "pancakes"])


def test_lint_fails_for_an_error_but_not_for_a_note(shelf, monkeypatch):
    monkeypatch.chdir(shelf.directory.parent)
    shelf.write("f", step("a"), version=1)
    noted = run(lint)
    assert (noted.exit_code, noted.stdout) == (
        0,
        "formulas/f.toml: note: version: unknown key, which has no effect\n0 errors, 1 note\n",
    )
    shelf.write("f", step("a", tag=["x"]))
    failed = run(lint, "--json")
    assert failed.exit_code == 1
    assert [found["message"] for found in json.loads(failed.stdout)["findings"]] == [
        'steps[0] (a).tag: unknown key; did you mean "tags"?'
    ]


def test_lint_finds_a_parent_in_a_pack_that_this_one_imports(shelf, upper, monkeypatch):
    monkeypatch.chdir(upper.directory.parent)
    shelf.write("base", step("a"))
    shelf.file("../pack.toml", '[pack]\nname = "low"\nschema = 2\n')
    upper.write("f", extends=["base"])
    upper.file(
        "../pack.toml", '[pack]\nname = "up"\nschema = 2\n[imports.low]\nsource = "../pack"\n'
    )
    assert run(lint).stdout == "No problems.\n"


BASE = ["load-context", "workspace-setup", "preflight-tests", "implement", "self-review"]
BUILT_IN = {
    "mol-do-work": ["do-work", "drain"],
    "mol-polecat-base": BASE,
    "mol-polecat-commit": [*BASE, "commit-and-push"],
    "mol-polecat-report": [*BASE, "write-report"],
    "mol-review-quorum": ["review-lane-one", "review-lane-two", "synthesize-review-quorum"],
    "mol-scoped-work": [*BASE, "submit", "body", "cleanup-worktree"],
}


@pytest.mark.parametrize(("name", "steps"), BUILT_IN.items())
def test_a_built_in_has_the_step_ids_that_packs_override(name, steps):
    recipe = compile_formula(Layers([BUILTIN_FORMULAS]), name, {})
    assert [one.name for one in recipe.steps if one.ref == one.name] == [*steps, FINALIZE]
    assert needs_target(recipe)


def test_the_built_ins_lint_clean():
    assert run(lint, BUILTIN_FORMULAS).stdout == "No problems.\n"
