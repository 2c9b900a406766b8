import pytest

from gascity.formula.recipe import Gate, Until
from tests.unit.formula.authoring import (
    BODY,
    MEMBER,
    by_id,
    needs,
    short,
    step,
)


def test_each_iteration_waits_for_the_whole_of_the_one_before(shelf):
    loop = {"count": 2, "body": [step("left"), step("right")]}
    assert needs(shelf.compile(step("a"), step("rep", "a", loop=loop), step("z", "rep"))) == {
        "a": [],
        "rep.iter1.left": ["a"],
        "rep.iter1.right": ["a"],
        "rep.iter2.left": ["rep.iter1.left", "rep.iter1.right"],
        "rep.iter2.right": ["rep.iter1.left", "rep.iter1.right"],
        "z": ["rep.iter2.left", "rep.iter2.right"],
    }


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("1..3", [1, 2, 3]), ("-1..0", [-1, 0]), ("2^{n}-1..(1+{n})*3/2", [3, 4]), ("08..9", [8, 9])],
)
def test_a_range_is_worked_out_from_numbers_and_variables(shelf, text, numbers):
    loop = {"range": text, "var": "i", "body": [step("a", title="{i}")]}
    recipe = shelf.compile(step("rep", loop=loop), vars={"n": 2})
    assert [int(one.title) for one in recipe.steps[:-1]] == numbers


def test_an_outer_variable_reaches_an_inner_range_and_body(shelf):
    inner = {"range": "1..{r}", "var": "c", "body": [step("tile", title="{r},{{c}} of {{job}}")]}
    recipe = shelf.compile(
        step("rows", loop={"count": 2, "var": "r", "body": [step("cols", loop=inner)]})
    )
    assert [(short(one.id), one.title) for one in recipe.steps[:-1]] == [
        ("rows.iter1.cols.iter1.tile", "1,1 of {{job}}"),
        ("rows.iter2.cols.iter1.tile", "2,1 of {{job}}"),
        ("rows.iter2.cols.iter2.tile", "2,2 of {{job}}"),
    ]


def test_a_loop_variable_reaches_a_command_only_through_its_environment(shelf):
    loop = {"range": "7..7", "var": "n", "body": [step("a", run="echo {n} {{n}}")]}
    command = shelf.compile(step("rep", loop=loop)).steps[0].control
    assert (command.text, command.env) == ("echo {n} {{n}}", {"n": "7"})


def test_a_condition_leaves_out_a_whole_loop_even_one_with_an_empty_range(shelf):
    rep = step("rep", "a", condition="{{n}}", loop={"range": "1..{n}", "body": [step("x")]})
    assert needs(shelf.compile(step("a"), rep, step("z", "rep"), vars={"n": 0})) == {
        "a": [],
        "z": ["a"],
    }


def test_a_gate_on_a_loop_holds_up_its_first_step(shelf):
    recipe = shelf.compile(
        step("rep", gate={"type": "human"}, loop={"count": 2, "body": [step("x")]})
    )
    assert [one.parent for one in recipe.steps if one.control == Gate("human")] == ["f.rep.iter1.x"]


def test_each_iteration_has_its_own_scope(shelf):
    loop = {"count": 2, "body": [step("body", metadata=BODY), step("x", metadata=MEMBER)]}
    assert by_id(shelf.compile(step("rep", loop=loop)))["rep.iter2.x"].scope == "f.rep.iter2.body"


def test_an_until_loop_is_one_round_and_a_hidden_control(shelf):
    loop = {"until": "probe.status == 'complete'", "max": 5, "body": [step("probe")]}
    recipe = shelf.compile(step("poll", loop=loop), step("z", "poll"))
    assert needs(recipe) == {"poll.iter1.probe": [], "z": ["poll.iter1.probe"]}
    assert [(one.id, one.control) for one in recipe.hidden] == [("f.poll", Until(loop["until"], 5))]
    assert recipe.steps[0].round_of == "f.poll"
    assert recipe.steps[0].labels == ("""loop:{"max":5,"until":"probe.status == 'complete'"}""",)


def nested(counts):
    made = step("x")
    for count in counts:
        made = step("rep", loop={"count": count, "body": [made]})
    return made


@pytest.mark.parametrize(
    "made",
    [
        step("rep", loop={"range": "1..9^9^9", "body": [step("x")]}),
        step("rep", loop={"range": "1..10^30", "body": [step("x")]}),
        nested([2**62]),
        nested([100, 100, 100]),
        nested([3] * 12),
    ],
)
def test_a_loop_past_the_limit_is_refused(shelf, made):
    assert "expands to more than 25,000 steps" in shelf.refusal(made)


def test_steps_that_nest_too_deeply_are_refused(shelf):
    assert shelf.refusal(nested([1] * 16)).endswith("steps nest more than 16 deep")
