import pytest

from gascity.errors import GasCityError
from gascity.formula.conditions import holds, parse
from gascity.formula.outputs import fill_outputs, output_references

OUTPUT = {"ok": True, "n": 10, "v": "1.10", "deep": {"items": ["a", "{{steps.probe.output.n}}"]}}
STATUSES = {"probe": "complete", "lane-a": "complete", "lane.b": "failed", "leaf": "pending"}


class World:
    def status(self, step):
        return STATUSES.get("probe" if step == "step" else step)

    def output(self, step):
        return OUTPUT if step in ("probe", "step") else None

    def children(self, step):
        return {"probe": ["lane-a", "lane.b"], "lane.b": ["leaf"]}.get(step, [])

    def steps(self):
        return list(STATUSES)

    def file_exists(self, path):
        return path == "go.mod"

    def env(self, name):
        return {"CI": "true"}.get(name, "")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("probe.status == 'complete'", True),
        ('lane.b.status != "failed"', False),
        ("nobody.status != failed", False),
        ("status == complete", True),
        ("step.output.ok == true", True),
        ("output.n > 9", True),
        ("probe.output.n == 10.0", True),
        ("probe.output.v == 1.1", False),
        ("probe.output.deep.items.0 == a", True),
        ("probe.output.absent == ''", True),
        ("probe.output.absent < 1", False),
        ("children(probe).all(status == 'complete')", False),
        ("children(lane.b).all(status == 'pending')", True),
        ("children(leaf).all(status == 'complete')", False),
        ("children(probe).any(status == 'pending')", False),
        ("descendants(probe).any(status == 'pending')", True),
        ("descendants(probe).count(status != 'complete') == 2", True),
        ("steps.complete >= 2", True),
        ("steps.failed > 1", False),
        ("file.exists('go.mod')", True),
        ("env.CI == 'true'", True),
    ],
)
def test_a_condition_is_judged_against_the_run(condition, expected):
    assert holds(condition, World()) is expected


@pytest.mark.parametrize(
    "condition",
    [
        "",
        "soon",
        "probe.colour == red",
        "probe.status = complete",
        "probe.status === x",
        "children(x).count(status == 'failed')",
    ],
)
def test_a_condition_that_could_never_be_judged_is_refused(condition):
    with pytest.raises(GasCityError, match="cannot read the condition"):
        parse(condition)


def test_a_misspelt_status_is_refused():
    with pytest.raises(GasCityError, match='did you mean "complete"'):
        parse("probe.status == 'completed'")


def test_output_is_filled_in_one_pass_and_only_for_known_steps():
    text = "{{steps.probe.output.ok}} {{steps.probe.output.deep.items.1}} {{steps.a.b.output}}"
    assert output_references(text) == [("probe", "ok"), ("probe", "deep.items.1"), ("a.b", "")]
    filled = fill_outputs(text, {"probe": OUTPUT}.__getitem__)
    assert filled == "true {{steps.probe.output.n}} {{steps.a.b.output}}"


@pytest.mark.parametrize(
    ("output", "said"),
    [(OUTPUT, 'has no "depe"; did you mean "deep"'), (None, "set no gc.output_json")],
)
def test_output_that_is_not_there_is_an_error(output, said):
    with pytest.raises(GasCityError, match=said):
        fill_outputs("{{steps.probe.output.depe}}", lambda _: output)
