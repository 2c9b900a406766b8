import json
import shutil

import pytest

from gascity.errors import GasCityError
from gascity.formula.binding import bind
from gascity.formula.compiler import compile_formula
from gascity.formula.fanout import fan_out
from gascity.formula.library import Snapshot, snapshot
from gascity.formula.recipe import Tally
from tests.unit.formula.authoring import (
    RETRY,
    by_id,
    needs,
    step,
)


def survey(shelf, *template, variables=None, **keys):
    shelf.write("visit", *template, type="expansion", vars=variables or {})
    spec = {"for_each": "output.rooms", "bond": "visit", **keys}
    return by_id(bind(shelf.compile(step("s", on_complete=spec)), {}))["s-fanout"]


def test_dependents_wait_for_the_tally_unless_they_ask_for_any_child(shelf):
    spec = {"for_each": "output.rooms", "bond": "visit"}
    recipe = shelf.compile(
        step("s", on_complete=spec, tally={"mode": "unanimous", "vote_field": "ok"}),
        step("all", "s"),
        step("any", "s", waits_for="any-children"),
    )
    assert needs(recipe) == {
        "s": [],
        "s-fanout": ["s"],
        "s-tally": ["s-fanout"],
        "all": ["s", "s-tally"],
        "any": ["s"],
    }
    assert by_id(recipe)["s-tally"].control == Tally("f.s-fanout", "unanimous", "ok")
    assert by_id(recipe)["s"].metadata == {"gc.output_json_required": "true"}


def test_each_item_gets_the_bonds_steps_with_its_own_values(shelf):
    look = step("{target}.look", title="{pos}: {room} for {{who}}, after {target.title}")
    fanout = survey(shelf, look, vars={"room": "{item.name}", "pos": "{index}"})
    steps = fan_out(shelf.library, fanout, [{"name": "hall"}, {"name": 7}], {"who": "Ada"})
    assert [(one.id, one.title, one.needs, one.round_of) for one in steps] == [
        ("f.s.item.1.look", "0: hall for Ada, after Do s", (), "f.s-fanout"),
        ("f.s.item.2.look", "1: 7 for Ada, after Do s", (), "f.s-fanout"),
    ]


def test_sequential_items_are_chained_and_keep_their_own_controls(shelf):
    fanout = survey(shelf, step("look", retry=RETRY), sequential=True)
    steps = by_id(fan_out(shelf.library, fanout, ["a", "b"], {}))
    attempt = steps["s.item.2.look.attempt.1"]
    assert (attempt.needs, attempt.round_of) == (("f.s.item.1.look",), "f.s.item.2.look")
    assert steps["s.item.2.look"].round_of == "f.s-fanout"


def test_an_item_is_data_in_text_and_only_a_variable_of_a_command(shelf):
    item = "{{secret}} {index} {target} {{bead_id}} {{steps.s.output.x}} $(reboot)"
    look = step("{target}.look", title="{room}", description="{{room}}", run="ls {room} {{room}}")
    fanout = survey(shelf, look, vars={"room": "{item}"})
    [made] = fan_out(shelf.library, fanout, [item], {"secret": "leaked"})
    assert (made.title, made.description, made.reads) == (item, item, {})
    assert (made.control.text, made.control.env) == ("ls {room} {{room}}", {"room": item})


def test_an_item_decides_the_conditions_and_ranges_of_its_steps(shelf):
    loop = {"range": "1..{n}", "body": [step("x", description="{{steps.s.output.all}}")]}
    fanout = survey(shelf, step("{target}.rep", loop=loop, condition="{{n}}"), vars={"n": "{item}"})
    steps = fan_out(shelf.library, fanout, [0, 2], {})
    assert list(by_id(steps)) == ["s.item.2.rep.iter1.x", "s.item.2.rep.iter2.x"]
    assert steps[0].reads == {"s": "f.s"}


def test_an_item_must_fit_the_bonds_variables(shelf):
    fanout = survey(shelf, step("x"), variables={"n": {"type": "int"}}, vars={"n": "{item}"})
    with pytest.raises(GasCityError, match=r'vars\.n: "many" is not a whole number'):
        fan_out(shelf.library, fanout, [1, "many"], {})


def test_too_many_items_are_refused(shelf):
    with pytest.raises(GasCityError, match="more than 25,000 steps"):
        fan_out(shelf.library, survey(shelf, step("x")), [0] * 25_001, {})


def test_a_snapshot_compiles_every_reachable_formula_after_the_files_are_gone(shelf):
    check = {"max_attempts": 1, "check": {"mode": "exec", "path": "../assets/{room}.sh"}}
    shelf.write("visit", step("{target}.x", description_file="x.md", check=check), type="expansion")
    shelf.file("x.md", "Look around")
    script = shelf.file("../assets/hall.sh", "")
    spec = {"for_each": "output.rooms", "bond": "visit", "vars": {"room": "{item}"}}
    shelf.write("base", step("s", on_complete=spec, condition="{{deep}}"))
    shelf.write("item", extends=["base"], vars={"deep": {"required": True}})
    shelf.write("unrelated", step("a"))
    data = snapshot(shelf.library, shelf.compile(step("each", drain={"formula": "item"})))
    shutil.rmtree(shelf.directory.parent)

    kept = Snapshot(json.loads(json.dumps(data)))
    assert kept.names() == ["base", "item", "visit"]
    fanout = compile_formula(kept, "item", {"deep": "1"}).steps[1]
    control = fan_out(kept, fanout, ["hall"], {})[-1]
    assert (control.description, control.control.path) == ("Look around", str(script))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (
            {"drain": {"formula": "olde"}},
            r'drain\.formula: unknown formula "olde".*did you mean "old"',
        ),
        ({"drain": {"formula": "old"}}, '"old" must be a v2 formula'),
        ({"drain": {"formula": "knot"}}, "dependency cycle: a -> a"),
        ({"on_complete": {"for_each": "output.x", "bond": "old"}}, '"old" must be an expansion'),
        ({"on_complete": {"for_each": "output.x", "bond": "loose"}}, 'unknown step "ghost"'),
        ({"on_complete": {}}, "on_complete: is empty"),
    ],
)
def test_a_snapshot_refuses_a_formula_that_could_not_run(shelf, keys, said):
    shelf.write("old", step("a"), v2=False)
    shelf.write("knot", step("a", "a"))
    shelf.write("loose", step("{target}.a", "ghost"), type="expansion")
    with pytest.raises(GasCityError, match=said):
        snapshot(shelf.library, shelf.compile(step("a", **keys)))
