import pytest

from gascity.errors import GasCityError
from gascity.formula.binding import bind, needs_target, resolve_variables
from gascity.formula.recipe import Check, Command, Gate
from tests.unit.formula.authoring import (
    by_id,
    step,
)


def complaint(recipe, given):
    with pytest.raises(GasCityError) as raised:
        bind(recipe, resolve_variables(recipe, given))
    return str(raised.value).removeprefix(f"{recipe.source}: ")


def test_an_injected_value_beats_a_given_one_which_beats_the_default(shelf):
    declared = {
        "a": "1",
        "b": "1",
        "c": {"required": True, "default": "1"},
        "issue": {"required": True},
    }
    recipe = shelf.compile(step("x"), vars=declared)
    assert resolve_variables(recipe, {"b": "2"}, {"issue": "i"}) == {
        "a": "1",
        "b": "2",
        "c": "1",
        "issue": "i",
    }


def test_one_message_names_every_missing_variable(shelf):
    recipe = shelf.compile(step("x"), vars={"a": {"required": True}, "b": {"required": True}})
    assert (
        complaint(recipe, {})
        == 'vars: variables "a", "b" are required; pass --var a=VALUE --var b=VALUE'
    )


def test_one_of_several_inputs_is_enough(shelf):
    recipe = shelf.compile(
        step("x"), vars={"a": {"required_unless": ["b"]}, "b": {"required_unless": ["a"]}}
    )
    assert resolve_variables(recipe, {"b": "1"}) == {"b": "1"}
    assert complaint(recipe, {}) == "vars: one of a, b is required; pass it with --var NAME=VALUE"


@pytest.mark.parametrize(
    ("declared", "good", "bad", "said"),
    [
        ({"enum": ["low", "high"]}, "low", "hihg", 'is not one of low, high; did you mean "high"?'),
        ({"enum": [1, 2]}, "2", "11", 'is not one of 1, 2; did you mean "1"?'),
        (
            {"pattern": "^T-[[:digit:]]+$"},
            "T-1",
            "T-1\n",
            'does not match the pattern "^T-[[:digit:]]+$"',
        ),
        ({"type": "int"}, "-3", "3.5", 'is not a whole number, as type = "int" asks'),
        ({"type": "bool"}, "Yes", "maybe", 'is not true or false, as type = "bool" asks'),
    ],
)
def test_a_value_must_fit_its_declaration(shelf, declared, good, bad, said):
    recipe = shelf.compile(step("a"), vars={"x": declared})
    assert resolve_variables(recipe, {"x": good}) == {"x": good}
    assert complaint(recipe, {"x": bad}) == f'vars.x: "{bad}" {said}'


def test_a_misspelt_name_is_refused_unless_the_formula_uses_it(shelf):
    recipe = shelf.compile(
        step("a", title="{{branches}}", run="echo $GC_VAR_BRANCH2"),
        step("b", condition="{{branch_}}"),
        vars={"branch": "main"},
    )
    assert (
        complaint(recipe, {"brnach": "x"})
        == 'vars: unknown variable "brnach"; did you mean "branch"?'
    )
    given = dict.fromkeys(["branches", "branch2", "branch_", "other"], "x")
    assert resolve_variables(recipe, given) == given | {"branch": "main"}


def test_a_caller_cannot_give_the_convoy(shelf):
    assert '"convoy_id" is reserved' in complaint(shelf.compile(step("a")), {"convoy_id": "x"})


@pytest.mark.parametrize(
    ("keys", "v2", "expected"),
    [
        ({"description": "{{convoy_id}}"}, True, True),
        ({"metadata": {"about": "{{issue}}"}}, True, True),
        ({"run": "bd show $GC_VAR_ISSUE"}, True, True),
        ({"drain": {"formula": "item"}}, True, True),
        ({"description": "{{other}}"}, True, False),
        ({"description": "{{issue}}"}, False, False),
    ],
)
def test_a_v2_formula_needs_a_target_when_it_uses_one(shelf, keys, v2, expected):
    assert needs_target(shelf.compile(step("a", **keys), v2=v2)) is expected


def test_binding_fills_text_and_controls_but_never_a_command(shelf):
    text = dict.fromkeys(["title", "description", "notes", "assignee"], "{{x}} {{unset}}")
    check = {"max_attempts": 1, "check": {"mode": "exec", "path": "{{x}}.sh", "timeout": "{{x}}"}}
    recipe = shelf.compile(
        step(
            "a",
            tags=["{{x}}"],
            metadata={"k": "{{x}}"},
            gate={"type": "timer", "timeout": "{{x}}"},
            **text,
        ),
        step("b", run="sleep {{x}}", check=check),
        vars={"title": {}},
    )
    bound = bind(recipe, {"x": "5m", "title": "Mine"})
    a, steps = by_id(bound)["a"], by_id(bound)
    assert {a.title, a.description, a.notes, a.assignee} == {"5m {{unset}}"}
    assert (a.labels, a.metadata, bound.root.title) == (("5m",), {"k": "5m"}, "Mine")
    assert steps["gate-a"].control == Gate("timer", timeout="5m")
    assert steps["b"].control == Check(1, "5m.sh", "5m")
    assert steps["b.iteration.1"].control == Command("sleep {{x}}")
    assert bind(recipe, {"x": "1s"}).root.title == "f"
    assert '"soon" is not a duration' in complaint(recipe, {"x": "soon"})


def test_a_value_is_never_scanned_again_even_after_passing_through_an_expansion(shelf):
    shelf.write("say", step("{target}.x", title="{text}"), type="expansion")
    given = {"a": "{{secret}} {target}", "secret": "leaked"}
    recipe = shelf.compile(
        step("one", title="{{a}}"),
        step("two", expand="say", expand_vars={"text": "{{a}}"}),
        given=given,
    )
    assert [one.title for one in bind(recipe, given).steps[:2]] == [given["a"]] * 2
