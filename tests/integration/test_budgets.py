from gascity.store import beads, spending
from gascity.store.beads import Bead
from gascity.store.runs import Run
from gascity.store.spending import SPENDING, Spend
from gascity.work import demand, limits


def test_use_of_unknown_cost_shows_as_unknown_and_still_counts_against_a_budget(city):
    with city.store.write() as db:
        beads.insert(db, Bead(id="mc-1", rig="", title="Work"))
        demand.begin(db, run := Run(id="mc-1", rig="", budget=10))
        where = {
            "session": "s",
            "pool": "p",
            "conversation": "",
            "step": "",
            "run": run.id,
            "top_run": run.id,
        }
        SPENDING.insert(
            db, Spend(**where, input=100_000, cached=1_000_000, output=20_000, cost=None, at=db.now)
        )
        assert (spending.of_run(db, run.id).cost(), limits.dollars_left(db, run)) == ("unknown", 7)
