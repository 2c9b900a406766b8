import pytest

from gascity.formula.recipe import Command, Drain, Gate, Guard, Marker, WaitsFor
from tests.unit.formula.authoring import (
    BODY,
    CHECK,
    FINALIZE,
    MEMBER,
    RETRY,
    by_id,
    needs,
    step,
)


def test_steps_come_after_what_they_need_and_finalize_needs_the_last_ones(shelf):
    recipe = shelf.compile(
        step("serve", "cook"), step("cook", depends_on=["mix"]), step("mix"), step("sing")
    )
    assert [one.name for one in recipe.steps] == ["mix", "cook", "serve", "sing", FINALIZE]
    assert recipe.steps[-1].needs == ("f.serve", "f.sing")
    assert recipe.steps[-1].control == Marker("finalize")
    assert recipe.root.metadata == {
        "gc.kind": "workflow",
        "gc.formula_contract": "graph.v2",
        "gc.formula_name": "f",
    }


def test_a_v1_formula_keeps_its_order_and_has_no_finalize_step(shelf):
    recipe = shelf.compile(step("b", "a"), step("a"), v2=False)
    assert [one.id for one in recipe.steps] == ["f.b", "f.a"]
    assert (recipe.graph, recipe.root.type) == (False, "molecule")


@pytest.mark.parametrize(
    ("keys", "root_only"),
    [({"phase": "vapor"}, True), ({"phase": "vapor", "pour": True}, False), ({}, False)],
)
def test_vapor_is_root_only_unless_it_is_poured(shelf, keys, root_only):
    recipe = shelf.compile(step("a"), v2=False, **keys)
    assert recipe.root_only is root_only
    assert recipe.root.metadata.get("gc.kind") == ("wisp" if root_only else None)


@pytest.mark.parametrize(
    ("wanted", "graph"),
    [
        ("^2", True),
        (">= 2.0, < 3", True),
        (">1.0.0", True),
        ("!=1.0.0", True),
        ("1.5 - 2.1", True),
        (">=1", False),
        ("*", False),
        ("1.x || 2.x", False),
    ],
)
def test_a_requirement_selects_v2_when_it_rules_out_version_one(shelf, wanted, graph):
    assert shelf.compile(step("a"), requires={"formula_compiler": wanted}).graph is graph


def test_children_are_namespaced_under_an_epic_and_needed_by_their_own_id(shelf):
    recipe = shelf.compile(step("back", children=[step("api"), step("db")]), step("front", "api"))
    assert needs(recipe) == {"back": [], "back.api": [], "back.db": [], "front": ["back.api"]}
    steps = by_id(recipe)
    assert (steps["back"].type, steps["back.api"].parent, steps["back.api"].name) == (
        "epic",
        "f.back",
        "api",
    )


@pytest.mark.parametrize(
    ("condition", "value", "kept"),
    [
        ("{{x}}", "yes", True),
        ("{{x}}", "Off", False),
        ("{{x}}", "", False),
        ("!{{x}}", "0", True),
        ("{{x}} == 'a b'", "a b", True),
        ("{{x}} != prod", "prod", False),
        ("{{x}} == {a}", "{a}", True),
    ],
)
def test_a_condition_decides_whether_a_step_is_in_the_recipe(shelf, condition, value, kept):
    recipe = shelf.compile(step("a"), step("b", condition=condition), given={"x": value})
    assert ("b" in by_id(recipe)) is kept


def test_the_steps_around_those_left_out_are_joined_up(shelf):
    off = {"condition": "{{on}}"}
    recipe = shelf.compile(step("a"), step("b", "a", **off), step("c", "b", **off), step("d", "c"))
    assert needs(recipe) == {"a": [], "d": ["a"]}


def test_a_scope_checks_each_member_and_its_teardown_needs_the_body(shelf):
    recipe = shelf.compile(
        step("body", "work", metadata=BODY),
        step("work", metadata=MEMBER),
        step(
            "tidy",
            "body",
            retry=RETRY,
            metadata={"gc.scope_ref": "body", "gc.scope_role": "teardown"},
        ),
        step("stray", metadata={"gc.scope_ref": "nowhere"}),
    )
    steps = by_id(recipe)
    assert steps["body"].control == Marker("scope")
    assert steps["body"].needs == ("f.work-scope-check",)
    assert steps["work-scope-check"].control == Marker("scope-check", "f.work")
    assert {id: one.scope for id, one in steps.items() if one.scope} == dict.fromkeys(
        ["work", "work-scope-check", "tidy"], "f.body"
    )
    assert [id for id, one in steps.items() if one.teardown] == ["tidy"]
    assert set(steps[FINALIZE].needs) == {"f.body", "f.tidy", "f.stray-scope-check"}


def test_a_gate_is_a_bead_that_its_step_needs(shelf):
    steps = by_id(shelf.compile(step("ship", gate={"type": "gh:pr", "id": 12, "timeout": "1h"})))
    gate = steps["gate-ship"]
    assert (gate.control, gate.parent, gate.title) == (
        Gate("gh:pr", "12", "1h"),
        "f.ship",
        "Gate: gh:pr 12",
    )
    assert steps["ship"].needs == ("f.gate-ship",)


def test_waits_for_is_a_hidden_step_that_needs_the_spawner(shelf):
    recipe = shelf.compile(
        step("spawn"),
        step("first", "spawn", waits_for="any-children"),
        step("all", waits_for="children-of(spawn)"),
    )
    assert [(one.parent, one.control, one.needs) for one in recipe.hidden] == [
        ("f.first", WaitsFor("f.spawn", any_child=True), ("f.spawn",)),
        ("f.all", WaitsFor("f.spawn"), ("f.spawn",)),
    ]
    assert by_id(recipe)["first"].labels == ("gate:any-children",)


@pytest.mark.parametrize(("named", "waits"), [("a", ("f.a",)), ("c", ())])
def test_a_guard_needs_the_step_that_it_names_unless_that_makes_a_cycle(shelf, named, waits):
    condition = f"{named}.status == 'complete'"
    recipe = shelf.compile(
        step("a"),
        step("b"),
        step("c", "b"),
        compose={"gate": [{"before": "b", "condition": condition}]},
    )
    assert [(one.parent, one.control, one.needs) for one in recipe.hidden] == [
        ("f.b", Guard(condition), waits)
    ]


def test_a_shared_drain_stops_at_the_first_failure_by_default(shelf):
    drain = {
        "formula": "item",
        "context": "shared",
        "max_units": 5000,
        "item": {"single_lane": True},
    }
    made = shelf.compile(step("each", drain=drain)).steps[0]
    assert made.control == Drain("item", shared=True, max_units=5000, skip_remaining=True)
    assert made.metadata["gc.drain_on_item_failure"] == "skip_remaining"


def test_run_is_a_command_on_the_step_that_does_the_work(shelf):
    steps = by_id(
        shelf.compile(
            step("a", run="make", timeout="2m"),
            step("b", run="make test", retry=RETRY),
            step("c", run="make doc", check=CHECK),
        )
    )
    assert {id: one.control for id, one in steps.items() if isinstance(one.control, Command)} == {
        "a": Command("make", "2m"),
        "b.attempt.1": Command("make test"),
        "c.iteration.1": Command("make doc"),
    }


def test_a_step_reads_the_output_of_an_upstream_step_by_its_authored_id(shelf):
    steps = by_id(
        shelf.compile(
            step("open", retry=RETRY),
            step("wait", "open", gate={"type": "gh:pr", "id": "{{steps.open.output.number}}"}),
            step("tell", "wait", description="See {{steps.open.output.url}}"),
        )
    )
    assert steps["tell"].reads == steps["gate-wait"].reads == {"open": "f.open"}


def test_a_read_inside_a_loop_is_of_the_same_iteration_and_after_it_of_the_last(shelf):
    quote = {"description": "{{steps.a.output.x}}"}
    loop = {"count": 2, "body": [step("a"), step("b", "a", **quote)]}
    steps = by_id(shelf.compile(step("rep", loop=loop), step("end", "rep", **quote)))
    assert [steps[id].reads["a"] for id in ("rep.iter1.b", "rep.iter2.b", "end")] == [
        "f.rep.iter1.a",
        "f.rep.iter2.a",
        "f.rep.iter2.a",
    ]


def test_a_chain_far_deeper_than_the_stack_compiles(shelf):
    steps = [step(f"s{n}", f"s{n - 1}", condition="{{on}}") for n in range(1, 1500)]
    assert needs(shelf.compile(step("s0"), *steps, step("end", "s1499"))) == {
        "s0": [],
        "end": ["s0"],
    }
    assert len(shelf.compile(given={"on": "1"}).steps) == 1502
