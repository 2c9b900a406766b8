import copy
import random

import pytest

from gascity.formula.lint import lint_formulas
from tests.unit.formula.authoring import (
    BODY,
    CHECK,
    MEMBER,
    RETRY,
    step,
)

UNTIL = {"until": "x.status == 'complete'", "max": 2}


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        (
            [step("mix"), step("b", "mxi")],
            'steps[1] (b).needs: unknown step "mxi"; did you mean "mix"?',
        ),
        (
            [step("a"), step("a")],
            'steps[1] (a).id: duplicate step id "a": steps[0] (a) has it too; rename one of them',
        ),
        (
            [step("a", "c"), step("b", "a"), step("c", "b")],
            "steps[0] (a).needs: dependency cycle: a -> c -> b -> a",
        ),
        (
            [step("a"), step("b", dependson=["a"])],
            'steps[1] (b).dependson: unknown key; did you mean "depends_on"?',
        ),
        (
            [step("a"), step("b", need=["a"])],
            'steps[1] (b).need: unknown key; did you mean "needs"?',
        ),
        (
            [step("a", retry={"max_attempt": 2})],
            'steps[0] (a).retry.max_attempt: unknown key; did you mean "max_attempts"?',
        ),
        (
            [step("a", metadata={"gc.run_taget": "x"})],
            'steps[0] (a).metadata.gc.run_taget: unknown key; did you mean "gc.run_target"?',
        ),
        ([step("a", needs="b")], "steps[0] (a).needs: must be a list, in [brackets], not 'b'"),
        ([step("a", title=3)], "steps[0] (a).title: must be a quoted string, not 3"),
        ([step("a", priority=True)], "steps[0] (a).priority: must be a whole number, not True"),
        (
            [step("a", check=CHECK, retry=RETRY)],
            "steps[0] (a).check: cannot be combined with retry; use two steps",
        ),
        (
            [step("a", tally={})],
            "steps[0] (a).tally: counts the votes of a fan-out; add on_complete",
        ),
        ([step("a", run=" ")], "steps[0] (a).run: is empty; write a shell command"),
        (
            [step("a", notes="{{bead_id}}")],
            "steps[0] (a).notes: a v2 formula cannot use {{bead_id}}; write {{convoy_id}}",
        ),
        (
            [step("a", description_file="no.md")],
            'steps[0] (a).description_file: no file "no.md" (paths start at the formula)',
        ),
        (
            [step("a"), step("b", title="{{steps.a.output.x}}")],
            'steps[1] (b).title: quotes the output of "a", which is not upstream; add it to needs',
        ),
        (
            [step("w", loop={**UNTIL, "body": [step("xx")]})],
            'steps[0] (w).loop.until: unknown step "x"; did you mean "xx"?',
        ),
        (
            [step("a", retry=RETRY), step("a.attempt.1")],
            'steps[1] (a.attempt.1).id: duplicate step id "a.attempt.1": '
            "the compiler gives it to a step of its own; rename this one",
        ),
        (
            [step("body", metadata=BODY), step("x", "body", metadata=MEMBER)],
            "steps[0] (body).needs: dependency cycle: body -> x -> body; "
            'the scope "body" waits for all its members',
        ),
        (
            [step("c", check=CHECK, children=[step("x"), step("y", "out")]), step("out", "x")],
            "steps[0] (c).needs: dependency cycle: c -> c.iteration.1.y -> out -> c",
        ),
    ],
)
def test_a_mistake_is_one_message_with_the_file_the_key_and_the_remedy(shelf, steps, said):
    assert shelf.refusal(*steps) == f"f.toml: {said}"


def test_a_step_outside_an_until_loop_cannot_run_in_the_middle_of_it(shelf):
    loop = {**UNTIL, "body": [step("x"), step("y", "out")]}
    branch = {"from": "w.iter1.x", "steps": ["out"], "join": "z"}
    said = shelf.refusal(step("w", loop=loop), step("out"), step("z"), compose={"branch": [branch]})
    assert said.endswith('to need a step in the until loop "w" is to wait for the whole loop')


def test_a_cycle_is_refused_in_a_v1_formula_too(shelf):
    assert shelf.refusal(step("a", "a"), v2=False).endswith("dependency cycle: a -> a")


def test_a_v2_construct_asks_for_the_declaration(shelf):
    assert shelf.refusal(step("a", check=CHECK), v2=False) == (
        "f.toml: steps[0] (a).check: needs the v2 compiler; "
        'add [requires] formula_compiler = ">=2.0.0"'
    )


def test_a_missing_parent_and_a_circle_of_parents_are_named(shelf):
    shelf.write("base", extends=["f"])
    assert shelf.refusal(extends=["bsae"]).endswith('; did you mean "base"?')
    assert shelf.refusal(extends=["base"]).endswith("extend each other: f -> base -> f")


def test_broken_toml_is_named_by_line(shelf):
    shelf.file("f.toml", 'formula = "f"\n[[steps]\n')
    assert shelf.refusal().startswith("f.toml: invalid TOML at line 2")


def test_keys_that_are_no_slip_are_accepted(shelf):
    own = dict.fromkeys(["runs", "rn", "date", "label", "agent", "acceptance", "mode"], "x")
    recipe = shelf.compile(step("a", **own), version=1, target_required=True, internal=True)
    assert recipe.steps[0].control is None


def test_lint_reports_every_problem_of_every_file(shelf):
    shelf.write("a", step("x", "y", need=["x"]), step("y", "x", priority=9), version=2)
    shelf.write(
        "b",
        step("x", run="echo {{who}}", drain_to="y"),
        step("y", drain={"formula": "gone"}),
        vars={"n": {"default": "x", "type": "int"}},
    )
    shelf.write(
        "c",
        step("x", condition="{{m}}"),
        step("r", loop={"range": "2..{m}", "body": [step("y")]}),
        vars={"m": {"required": True}},
    )
    shelf.file("d.toml", "=")
    found = lint_formulas(shelf.directory, [])
    assert sorted((file.name, level, text.partition(":")[0]) for file, level, text in found) == [
        ("a.toml", "error", "steps[0] (x).need"),
        ("a.toml", "error", "steps[0] (x).needs"),
        ("a.toml", "error", "steps[1] (y).priority"),
        ("a.toml", "note", "version"),
        ("b.toml", "error", 'step "y".drain.formula'),
        ("b.toml", "error", "vars.n.default"),
        ("b.toml", "note", "steps[0] (x).drain_to"),
        ("b.toml", "note", "steps[0] (x).run"),
        ("d.toml", "error", "invalid TOML at line 1, column 1"),
    ]


RICH = {
    "vars": {"n": {"default": "2", "pattern": "2", "enum": ["2"]}},
    "steps": [
        step(
            "a",
            on_complete={"for_each": "output.x", "bond": "two", "vars": {"v": "{item}"}},
            tally={},
        ),
        step(
            "b",
            "a",
            check={"max_attempts": 1, "check": {"mode": "exec", "path": "../assets/v"}},
            children=[step("c", retry=RETRY)],
        ),
        step("d", "b", loop={"range": "1..{n}", "var": "i", "body": [step("e", expand="two")]}),
        step("w", loop={**UNTIL, "body": [step("x", gate={"type": "timer", "timeout": "1s"})]}),
        step("g", "d", waits_for="all-children", description_file="../assets/v", condition="{{n}}"),
        step("body", metadata=BODY),
        step("h", metadata=MEMBER, drain={"formula": "f"}),
    ],
    "advice": [{"target": "g", "before": {"id": "{step.id}-x"}}],
    "compose": {
        "gate": [{"before": "g", "condition": "a.status == 'complete'"}],
        "expand": [{"target": "g", "with": "two"}],
    },
}
ODD = [
    0,
    -1,
    True,
    1.5,
    "",
    " ",
    "a",
    "d",
    "w",
    "body",
    "c",
    "two",
    "f",
    "{n}",
    "{{n}}",
    "../assets/**",
    "x" * 300,
    "\0",
    [],
    ["c"],
    ["w"],
    [[]],
    {},
    [{}],
]


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_formula_is_compiled_or_refused_but_never_crashes(shelf, seed):
    shelf.write("two", step("{target}.p"), step("{target}.q", "{target}.p"), type="expansion")
    shelf.file("../assets/v", "text")
    assert len(shelf.compile(**RICH).steps) == 24
    rng = random.Random(seed)
    for _ in range(40):
        document = copy.deepcopy(RICH)
        table, key = rng.choice(list(places(document)))
        table[key] = rng.choice(ODD)
        shelf.write("f", **document)
        found = lint_formulas(shelf.directory, [])
        assert {file.name for file, _, _ in found} <= {"f.toml", "two.toml"}
