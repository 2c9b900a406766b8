import pytest

from gascity.store import beads, selection
from gascity.store.beads import Bead

DAY = 86400


@pytest.fixture(params=["from a narrow condition", "in listing order"])
def stocked(town, request, monkeypatch):
    if request.param == "in listing order":
        monkeypatch.setattr(selection, "NARROW", 0)
    stock = {
        "bug": {"type": "bug", "priority": 0, "labels": ["x", "y"], "title": "100% broken"},
        "mine": {"assignee": "ann", "status": "in_progress", "labels": ["x"], "created_at": DAY},
        "meta": {"metadata": {"gc.attempt": "1", "n": 2}, "description": "A_B", "title": "1000"},
        "done": {"status": "closed", "closed_at": 9 * DAY, "description": "AxB"},
        "mail": {"type": "message"},
        "gate": {"type": "gate"},
        "wisp": {"ephemeral": True, "priority": 4},
        "away": {"rig": "web", "labels": ["x"]},
    }
    with town.store.write() as db:
        beads.insert(db, *(Bead(**{"id": n, "rig": "", "title": n} | f) for n, f in stock.items()))
    return town


def test_each_filter_selects_the_same_beads_by_either_plan(stocked):
    expected = {
        "list": "bug mine meta wisp",
        "list --all": "bug mine meta done wisp",
        "list -n 2 --reverse": "wisp meta",
        "list --rig web": "away",
        "list --include-infra --include-gates": "bug mine meta mail gate wisp",
        "list --type message,gate": "mail gate",
        "list --type wisp": "wisp",
        "list --exclude-type task": "bug",
        "list --status in-progress,closed": "mine done",
        "list --assignee ann": "mine",
        "list -l x,y": "bug",
        "list --label-any x,y": "bug mine",
        "list --exclude-label x --priority-max 3": "meta",
        "list --metadata-field gc.attempt=1 --metadata-field n=2": "meta",
        "list --has-metadata-key n": "meta",
        "list --title-contains 100%": "bug",
        "list --created-before 1970-01-05": "mine",
        "list --created-after 24h --priority 2": "meta",
        "list --closed-after 1970-01-05T00:00:00Z": "done",
        "search a_b --status all": "meta",
        "ready": "bug meta",
        "ready --include-ephemeral --unassigned --sort created": "wisp meta bug",
    }
    assert {line: " ".join(stocked.ids(*line.split())) for line in expected} == expected


def test_a_bead_of_another_rig_is_read_by_id_and_listed_from_its_directory(town, monkeypatch):
    bead = town.bd("create", "There", "--rig", "web")["id"]
    assert bead.startswith("web-")
    assert (town.show(bead)["title"], town.ids("list")) == ("There", [])
    monkeypatch.chdir("web")
    assert town.ids("list") == [bead]


def test_of_a_runs_beads_only_released_work_is_ready(town):
    town.formula_run()
    assert town.ids("ready") == ["first"]
    town.make("outside", "--deps", "blocks:first")
    assert town.ids("ready") == ["outside"]
