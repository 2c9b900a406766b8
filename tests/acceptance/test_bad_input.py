import pytest

from tests.formulas import step, steps

REQUIRED = {"title": {"required": True}}


@pytest.mark.parametrize(
    ("written", "options", "words"),
    [
        ('[[steps]]\nid = "a\n', [], ["invalid TOML at line 5"]),
        (steps(step("a", "", "b"), step("b", "", "a")), [], ["cycle", "a", "b"]),
        (steps(step("build"), step("build")), [], ["duplicate", '"build"']),
        (
            steps(step("build"), step("ship", "", "biuld")),
            [],
            ["needs", '"biuld"', 'did you mean "build"'],
        ),
        (steps(step("a"), vars=REQUIRED), [], ["title", "--var"]),
        (steps(step("a"), vars=REQUIRED), ["--var", "titel=x"], ["titel", '"title"']),
        (
            steps(step("a"), vars={"size": {"enum": ["small"]}}),
            ["--var", "size=smal"],
            ["size", '"small"'],
        ),
    ],
)
def test_a_bad_formula_gets_one_message_naming_its_file_and_nothing_is_written(
    city, written, options, words
):
    name = city.formula(written)
    for command in (["formula", "cook", name], ["sling", "worker", name, "--formula"]):
        done = city.gc(*command, *options, code=1)
        assert done.stdout == ""
        assert all(word in done.stderr for word in [f"formulas/{name}.toml", *words]), done.stderr
    assert city.events() == []


def test_an_unknown_name_gets_the_nearest_valid_one_and_nothing_is_written(city):
    city.write(
        "formulas/pancakes.toml", 'formula = "pancakes"\ncontract = "graph.v2"\n' + steps(step("a"))
    )
    routed = city.formula(steps(step("a", metadata={"gc.run_target": "wroker"})))
    bead = city.json("bd", "create", "Real")["id"]
    before = city.events()
    for command, nearest in [
        (["sling", "wroker", "pancakes", "--formula"], "worker"),
        (["sling", "worker", "pancake", "--formula"], "pancakes"),
        (["sling", "worker", routed, "--formula"], "worker"),
        (["sling", "worker", bead + "x"], bead),
        (["bd", "show", bead + "x"], bead),
        (["why", bead + "x"], bead),
        (["slign"], "sling"),
    ]:
        said = city.gc(*command, code=1).stderr
        assert said.endswith(f'did you mean "{nearest}"?\n'), said
        assert said.count("\n") == 1
    assert city.events() == before


def test_a_failure_under_json_is_an_envelope(city):
    assert city.json("run", "show", "mc-none", code=1)["error"] == {
        "code": "not_found",
        "message": 'no run "mc-none"',
        "exit_code": 1,
    }


def test_a_command_outside_a_city_says_how_to_find_one(city, tmp_path):
    assert "gc init" in city.gc("status", cwd=tmp_path, code=1).stderr
    assert city.json("--city", city.root, "status", cwd=tmp_path)["city_path"] == str(city.root)


def test_a_command_that_only_upstream_has_says_so(city):
    assert "`gc converge` is a command of the Go Gas City" in city.gc("converge", code=1).stderr
    assert "`bd dolt` is a command" in city.bd("dolt", "push", code=1).stderr


def test_a_city_with_broken_config_does_not_start(city):
    city.configure("[workspace")
    assert "city.toml: invalid TOML" in city.gc("start", code=1).stderr
    assert not city.json("status")["running"]
