"""Real formulas run to their end, with an agent that passes every step and checks that pass."""

import pytest

from gascity.city.load import load_city
from gascity.errors import GasCityError
from gascity.formula.binding import bind, needs_target
from gascity.formula.compiler import compile_formula
from gascity.formula.library import BUILTIN_FORMULAS, Layers
from gascity.formula.recipe import Check
from gascity.formula.variables import defaults
from gascity.store import beads, convoys
from gascity.store.beads import Bead
from gascity.work import cook, sling
from tests.corpus.cases import CORPUS, REAL
from tests.harness import City, until

pytestmark = pytest.mark.timeout(900)

LONGEST = 100
"""A longer formula is a chain that only repeats a shorter one's steps, so it runs as a wisp."""

AGENT = """
if grep -q "must leave JSON"; then bd update "$GC_BEAD_ID" --set-metadata 'gc.output_json={}'; fi
"""


def compiled(case):
    layers = Layers([BUILTIN_FORMULAS, *(CORPUS / layer for layer in case["layers"])])
    try:
        return layers, compile_formula(layers, case["formula"], case["vars"])
    except GasCityError:
        return layers, None


ALL = {case["id"]: compiled(case) for case in REAL}
GAS_TOWN = [name for name in ALL if name.startswith("gastown/")]
CHOSEN = [name for name, (_, r) in ALL.items() if name in GAS_TOWN or (r and r.graph)]


def values_for(recipe):
    given = {}
    for name, variable in recipe.variables.items():
        if name.endswith("_target") and recipe.graph:
            given[name] = "worker"
        elif (variable.required or variable.required_unless) and variable.default is None:
            given[name] = variable.enum[0] if variable.enum else "1"
    return given


@pytest.fixture(scope="module")
def started(tmp_path_factory, temporal):
    """All at once, in one city."""
    city = City(tmp_path_factory.mktemp("corpus"), temporal)
    city.write("agent.sh", AGENT)
    config, roots = load_city(city.layout), {}
    for name in CHOSEN:
        layers, recipe = ALL[name]
        given, injected = values_for(recipe), {}
        for step in bind(recipe, defaults(recipe.variables) | given).steps:
            if isinstance(step.control, Check):
                city.write(step.control.path, "#!/bin/sh\n", executable=True)
        with city.store.write() as db:
            if needs_target(recipe):
                task, convoy = beads.new_ids(db, "mc", 2)
                beads.insert(db, Bead(id=task, rig="", title="Task"))
                convoys.insert(db, Bead(id=convoy, rig="", title="Input", type="convoy"), [task])
                given.pop("issue", None)
                injected = {"convoy_id": convoy, "issue": task}
            dish = cook.dish_from(layers, name.rpartition(":")[2], given, injected)
            dish = dish.as_wisp() if len(recipe.steps) > LONGEST else dish
            slung = sling.sling_formula(db, config, config.agent("worker"), dish, sling.Terms())
            roots[name] = slung.run

    def unfinished():
        with city.store.read() as db:
            return db.value("SELECT count(*) FROM steps WHERE state != 'done'")

    try:
        city.gc("start")
        while (
            left := unfinished()
        ):  # The runs share one pool, so only all of them together must move.
            until(lambda left=left: unfinished() != left, "a step to finish")
        yield city, roots
    finally:
        city.close()


def test_every_formula_of_gas_town_compiles():
    assert GAS_TOWN
    assert [name for name in GAS_TOWN if ALL[name][1] is None] == []


@pytest.mark.parametrize("name", CHOSEN)
def test_it_runs_to_a_pass(started, name):
    city, roots = started
    assert city.outcome(roots[name]) == "pass", city.bead(roots[name]).close_reason
    assert set(city.outcomes(roots[name]).values()) == {"pass"}
