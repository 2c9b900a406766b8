import json

from gascity.formula.compiler import compile_formula
from gascity.formula.library import Layers
from tests.unit.formula.authoring import (
    RETRY,
    by_id,
    needs,
    step,
)


def draft_and_polish(shelf, **keys):
    shelf.write(
        "two",
        step(
            "{target}.draft", title="Draft: {target.title}", description="{tone}, {{tone}}, {{job}}"
        ),
        step("{target}.polish", "{target}.draft"),
        type="expansion",
        vars={"tone": "plain"},
        **keys,
    )


def test_the_highest_layer_wins_and_within_it_the_plainest_file_name(shelf, upper):
    shelf.write("f", step("low"))
    shelf.file("g.formula.json", json.dumps({"formula": "g", "steps": [step("a", labels=["x"])]}))
    upper.write("f", step("high"))
    upper.file("f.formula.toml", "broken")
    layers = Layers([shelf.directory, upper.directory])
    assert layers.names() == ["f", "g"]
    assert compile_formula(layers, "f", {}).steps[0].name == "high"
    assert compile_formula(layers, "g", {}).steps[0].labels == ("x",)


def test_a_child_replaces_steps_in_place_and_inherits_variables_contract_and_pour(shelf):
    shelf.write("base", step("a"), step("b", "a"), vars={"x": "1", "y": "1"}, pour=True)
    recipe = shelf.compile(
        step("c", "b"), step("a", title="Mine"), extends=["base"], vars={"y": "2"}, v2=False
    )
    assert [one.title for one in recipe.steps] == ["Mine", "Do b", "Do c", "Finalize workflow"]
    assert {name: known.default for name, known in recipe.variables.items()} == {"x": "1", "y": "2"}
    assert recipe.pour


def test_a_parents_branches_survive_when_the_child_composes_too(shelf):
    branch = {"from": "a", "steps": ["b", "c"], "join": "d"}
    shelf.write("base", *map(step, "abcd"), compose={"branch": [branch]})
    recipe = shelf.compile(extends=["base"], compose={"hooks": [{"trigger": "t", "attach": "x"}]})
    assert needs(recipe) == {"a": [], "b": ["a"], "c": ["a"], "d": ["b", "c"]}


def test_an_expansion_takes_its_targets_place_in_the_graph(shelf):
    draft_and_polish(shelf)
    recipe = shelf.compile(
        step("a"),
        step("essay", "a", expand="two", expand_vars={"tone": "{{voice}}"}),
        step("z", "essay"),
        vars={"voice": "warm"},
    )
    assert needs(recipe) == {
        "a": [],
        "essay.draft": ["a"],
        "essay.polish": ["essay.draft"],
        "z": ["essay.polish"],
    }
    draft = by_id(recipe)["essay.draft"]
    assert (draft.title, draft.description) == ("Draft: Do essay", "warm, warm, {{job}}")


def test_the_condition_of_an_expanded_step_covers_its_whole_expansion(shelf):
    draft_and_polish(shelf)
    recipe = shelf.compile(
        step("a"), step("essay", "a", expand="two", condition="{{on}}"), step("z", "essay")
    )
    assert needs(recipe) == {"a": [], "z": ["a"]}


def test_compose_expands_one_step_and_maps_over_others(shelf):
    draft_and_polish(shelf)
    compose = {
        "expand": [{"target": "a", "with": "two"}],
        "map": [{"select": "*.text", "with": "two"}],
    }
    assert needs(shelf.compile(step("a"), step("b.text", "a"), compose=compose)) == {
        "a.draft": [],
        "a.polish": ["a.draft"],
        "b.text.draft": ["a.polish"],
        "b.text.polish": ["b.text.draft"],
    }


def test_dependents_wait_for_a_whole_template_that_keeps_its_targets_id(shelf):
    shelf.write("keep", step("{target}"), step("{target}.after", "{target}"), type="expansion")
    recipe = shelf.compile(step("a", expand="keep"), step("z", "a"))
    assert needs(recipe) == {"a": [], "a.after": ["a"], "z": ["a.after"]}


def test_a_template_may_offer_one_id_under_two_conditions(shelf):
    choices = [
        step("{target}.go", title=mode, condition=f"{{{{mode}}}} == {mode}") for mode in "ab"
    ]
    shelf.write("either", *choices, type="expansion")
    recipe = shelf.compile(step("x", expand="either", expand_vars={"mode": "b"}))
    assert [one.title for one in recipe.steps] == ["b", "Finalize workflow"]


def test_a_v2_expansion_makes_its_host_v2(shelf):
    shelf.write("tried", step("{target}.x", retry=RETRY), type="expansion")
    assert shelf.compile(step("a", expand="tried"), v2=False).graph


def test_an_expansion_compiles_alone_for_a_target_called_main(shelf):
    recipe = shelf.compile(step("{target}.x", "a-step-of-the-host"), type="expansion")
    assert needs(recipe) == {"main.x": []}


def test_an_expansion_that_multiplies_its_text_is_refused(shelf):
    again = step("{target}.x", description="{target.description}" * 1000, expand="bomb")
    shelf.write("bomb", again, type="expansion")
    assert "100,000,000 characters" in shelf.refusal(
        step("a", description="x" * 1000, expand="bomb")
    )


def test_advice_runs_between_a_step_and_its_neighbours(shelf):
    advice = {
        "target": "b*",
        "before": {"id": "{step.id}-lock"},
        "after": {"id": "{step.id}-unlock", "title": "After {step.title}"},
    }
    shelf.write("locks", type="aspect", advice=[advice])
    recipe = shelf.compile(
        step("a"), step("b", "a"), step("c", "b"), compose={"aspects": ["locks"]}
    )
    assert needs(recipe) == {
        "a": [],
        "b-lock": ["a"],
        "b": ["a", "b-lock"],
        "b-unlock": ["b"],
        "c": ["b", "b-unlock"],
    }
    assert by_id(recipe)["b-unlock"].title == "After Do b"


def test_a_higher_layer_shadows_an_asset_without_touching_the_formula(shelf, upper):
    check = {"max_attempts": 1, "check": {"mode": "exec", "path": "../assets/ok.sh"}}
    shelf.write("f", step("a", description_file="../assets/a.md", check=check))
    shelf.file("../assets/a.md", "low")
    script = shelf.file("../assets/ok.sh", "")
    upper.file("../assets/a.md", "high")
    control = by_id(compile_formula(Layers([shelf.directory, upper.directory]), "f", {}))["a"]
    assert (control.description, control.control.path) == ("high", str(script))


def test_a_description_file_over_4096_bytes_is_pointed_to_with_its_variables(shelf):
    shelf.file("fits.md", "x" * 4096)
    long = shelf.file("long.md", "{{job}}" + "x" * 4090)
    fits, pointer, _ = shelf.compile(
        step("a", description_file="fits.md"), step("b", description_file="long.md")
    ).steps
    assert fits.description == "x" * 4096
    assert f"`{long}`" in pointer.description
    assert 'job="{{job}}"' in pointer.description


def test_a_v1_formula_keeps_its_own_text_when_the_description_file_is_missing(shelf):
    recipe = shelf.compile(step("a", description="Own", description_file="gone.md"), v2=False)
    assert recipe.steps[0].description == "Own"


def test_a_formula_saved_on_windows_with_bare_defaults_means_what_its_author_meant(shelf):
    text = 'Formula = "f"\n[vars]\nn = 3\non = { default = true }\n[[Steps]]\nID = "a"\n'
    text += 'title = "A"\ncondition = "{{on}} == true"\ndescription = """\none\ntwo"""\n'
    shelf.file("f.toml", text.replace("\n", "\r\n").encode("utf-8-sig"))
    recipe = shelf.compile()
    assert (recipe.variables["n"].default, recipe.steps[0].description) == ("3", "one\ntwo")


def test_a_convoy_formula_is_parallel_legs_and_a_synthesis(shelf):
    base = "{{.leg.description}} {{.topic}} to {{.output_path}}"
    base += "{{if .hint}} with {{.hint}}{{else -}} .{{end}}"
    recipe = shelf.compile(
        v2=False,
        type="convoy",
        inputs={"topic": {"required": True}, "hint": {}},
        prompts={"base": base},
        output={"directory": "out/{{.run_id}}", "leg_pattern": "{{.leg.id}}.md"},
        legs=[{"id": id, "title": id, "description": f"Study {id} of"} for id in ("api", "data")],
        synthesis={"title": "Sum up", "description": "Read {{.output.directory}}"},
    )
    assert needs(recipe) == {"api": [], "data": [], "synthesis": ["api", "data"]}
    assert recipe.steps[0].description == "Study api of {{topic}} to out/{{run_id}}/api.md."
    assert shelf.compile(given={"hint": "x"}).steps[0].description.endswith(".md with {{hint}}")
    assert recipe.variables["run_id"].default == "f"
