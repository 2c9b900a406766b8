import random

import pytest

from gascity.formula.recipe import Check, Marker, Retry, Until
from gascity.formula.rounds import next_round
from tests.unit.formula.authoring import (
    CHECK,
    RETRY,
    by_id,
    needs,
    short,
    step,
)


def round_of(control, steps):
    """The steps under a control, at any depth."""
    known = {one.id: one for one in steps}

    def under(one):
        return one.round_of == control.id or (one.round_of in known and under(known[one.round_of]))

    return [one for one in steps if under(one)]


def again(recipe, id, number):
    steps = by_id(recipe)
    return next_round(steps[id], round_of(steps[id], steps.values()), number)


def test_a_retry_is_a_spec_an_attempt_and_a_control(shelf):
    recipe = shelf.compile(
        step("a"), step("b", "a", retry={"max_attempts": 2, "on_exhausted": "soft_fail"})
    )
    assert [(short(one.id), one.name, one.control, one.round_of) for one in recipe.steps[1:4]] == [
        ("b.spec", "b", Marker("spec", "f.b"), ""),
        ("b.attempt.1", "b", None, "f.b"),
        ("b", "b", Retry(2, soft_fail=True), ""),
    ]
    [second] = again(recipe, "b", 2)
    assert (second.id, second.needs, second.round_of) == ("f.b.attempt.2", ("f.a",), "f.b")
    assert second.metadata == {"gc.attempt": "2", "gc.step_id": "b", "gc.control_for": "b"}


@pytest.mark.parametrize(("own", "timeout"), [({}, "5m"), ({"timeout": "30s"}, "30s")])
def test_the_timeout_of_a_check_is_its_own_or_else_its_steps(shelf, own, timeout):
    check = {**CHECK, "check": CHECK["check"] | own}
    recipe = shelf.compile(step("a", check=check, timeout="5m"))
    assert by_id(recipe)["a"].control == Check(3, "verify.sh", timeout)


def test_the_children_of_a_check_repeat_as_a_scope(shelf):
    recipe = shelf.compile(
        step("a"),
        step(
            "c",
            "a",
            check=CHECK,
            children=[step("make"), step("test", "make", description="{{steps.make.output.x}}")],
        ),
        step("z", "make"),
    )
    assert needs(recipe)["z"] == ["c"]
    made = by_id(again(recipe, "c", 10))
    assert needs(made.values()) == {
        "c.iteration.10.make": ["a"],
        "c.iteration.10.make-scope-check": ["c.iteration.10.make"],
        "c.iteration.10.test": ["a", "c.iteration.10.make-scope-check"],
        "c.iteration.10.test-scope-check": ["c.iteration.10.test"],
        "c.iteration.10": ["c.iteration.10.make-scope-check", "c.iteration.10.test-scope-check"],
    }
    test = made["c.iteration.10.test"]
    assert (test.scope, test.round_of, test.reads) == (
        "f.c.iteration.10",
        "f.c",
        {"make": "f.c.iteration.10.make"},
    )
    assert test.metadata == {
        "gc.attempt": "10",
        "gc.on_fail": "abort_scope",
        "gc.ralph_step_id": "c",
        "gc.scope_ref": "f.c.iteration.10",
        "gc.scope_role": "member",
        "gc.step_id": "test",
        "gc.step_ref": "f.c.iteration.10.test",
    }


def test_a_retry_inside_a_later_iteration_counts_its_own_attempts(shelf):
    recipe = shelf.compile(step("c", check=CHECK, children=[step("r", retry=RETRY)]))
    second = again(recipe, "c", 2)
    control, first = by_id(second)["c.iteration.2.r"], by_id(second)["c.iteration.2.r.attempt.1"]
    assert (control.scope, control.metadata["gc.attempt"]) == ("f.c.iteration.2", "2")
    assert (first.scope, first.round_of, first.metadata["gc.attempt"]) == ("", control.id, "1")
    third, check = next_round(control, round_of(control, second), 3)
    assert (third.id, third.metadata["gc.attempt"]) == ("f.c.iteration.2.r.attempt.3", "3")
    assert third.metadata["gc.control_for"] == control.id
    assert check.control == Marker("scope-check", third.id)


def test_a_round_of_an_until_loop_renumbers_children_gates_and_fanouts(shelf):
    fans = step("x", gate={"type": "human"}, on_complete={"for_each": "output.a", "bond": "b"})
    loop = {"until": "x.status == 'complete'", "max": 3, "body": [step("p", children=[fans])]}
    made = by_id(again(shelf.compile(step("w", loop=loop)), "w", 2))
    assert set(made) == {
        "w.iter2.p",
        "w.iter2.p.w.iter2.x",
        "w.iter2.p.gate-w.iter2.x",
        "w.iter2.x-fanout",
    }
    assert made["w.iter2.x-fanout"].control.source == "f.w.iter2.p.w.iter2.x"
    assert made["w.iter2.p.gate-w.iter2.x"].parent == "f.w.iter2.p.w.iter2.x"


def random_steps(rng, names, earlier, depth):
    """Steps that need only finished ones before them, so that they hold no cycle."""
    earlier, made = list(earlier), []
    for _ in range(rng.randint(1, 3)):
        one = step(f"s{next(names)}", *rng.sample(earlier, min(len(earlier), rng.randint(0, 2))))
        sort = rng.choice(
            [
                "retry",
                "gate",
                "fanout",
                "expand",
                "off",
                "plain",
                *["check", "count", "until", "children"] * depth,
            ]
        )
        inner = depth and random_steps(rng, names, earlier, depth - 1)
        one |= {
            "retry": {"retry": RETRY},
            "gate": {"gate": {"type": "human"}},
            "fanout": {"on_complete": {"for_each": "output.x", "bond": "pair"}},
            "expand": {"expand": "pair"},
            "off": {"condition": "{{never}}"},
            "plain": {},
            "check": {"check": CHECK, "children": inner},
            "count": {"loop": {"count": 2, "body": inner}},
            "until": {"loop": {"until": "steps.complete >= 1", "max": 2, "body": inner}},
            "children": {"children": inner},
        }[sort]
        made.append(one)
        earlier.append(one["id"])
    return made


def mentions(one):
    inner = [getattr(one.control, key, "") for key in ("subject", "source", "spawner")]
    return {*one.needs, one.parent, one.round_of, one.scope, *inner} - {""}


@pytest.mark.parametrize("seed", range(40))
def test_every_round_of_a_random_formula_has_new_ids_and_no_dangling_reference(shelf, seed):
    rng = random.Random(seed)
    shelf.write("pair", step("{target}.a"), step("b-{target}", retry=RETRY), type="expansion")
    recipe = shelf.compile(*random_steps(rng, iter(range(10**6)), [], 3))
    known = {one.id: one for one in (*recipe.steps, *recipe.hidden)}
    places = {one.id: place for place, one in enumerate(recipe.steps)}
    assert all(places[need] < places[one.id] for one in recipe.steps for need in one.needs)
    todo = [list(known.values())]
    while todo:
        batch = todo.pop()
        assert all(mentions(one) <= known.keys() for one in batch)
        for control in (one for one in batch if isinstance(one.control, Check | Retry | Until)):
            first = round_of(control, batch)
            second = next_round(control, first, 2)
            assert len({one.id for one in second} - known.keys()) == len(first) > 0
            assert not {id for one in second for id in mentions(one)} & {one.id for one in first}
            known |= {one.id: one for one in second}
            todo.append(second)
