import re
import subprocess

import pytest

from gascity.store import beads, convoys, dependencies, events
from gascity.store.beads import Bead
from gascity.store.runs import RUNS, SNAPSHOTS
from tests.harness import until
from tests.repos import add_rig, repository

STEP = '[[steps]]\nid = "work"\ntitle = "On {{issue}} in {{convoy_id}}"\ndescription = "$ %s"\n'
CLOSES, WAITS = STEP % "bd close {{issue}}", STEP % "await go"


def create(city, title="Task", *, members=None, **fields):
    with city.store.write() as db:
        bead = Bead(id=beads.new_ids(db, "mc")[0], title=title, **{"rig": "", **fields})
        if members is None:
            beads.insert(db, bead)
        else:
            bead.type = convoys.TYPE
            convoys.insert(db, bead, members)
    return bead.id


def head(city):
    with city.store.read() as db:
        return events.head(db)


def variables(city, root):
    with city.store.read() as db:
        return SNAPSHOTS.get(db, root).variables


def test_a_formula_on_a_bead_gets_it_in_a_convoy_and_waits_for_its_blockers(town):
    blocker, task, formula = create(town), create(town), town.formula(CLOSES)
    with town.store.write() as db:
        dependencies.insert(db, [(task, blocker, "blocks")])
    said = town.gc("sling", "worker", task, "--on", formula, "--title", "Mine", "--nudge").stdout
    root = re.fullmatch(rf'Attached workflow (\S+) \(formula "{formula}"\) to {task}\n', said)[1]
    convoy = town.bead(root).text("gc.input_convoy_id")
    assert variables(town, root) == {"convoy_id": convoy, "issue": task}
    assert town.bead(root).title == "Mine"
    assert town.bead(root, "work").title == f"On {task} in {convoy}"
    assert town.steps(root)["work"].pool == ""
    assert ("worker", "") in [(e.subject, e.message) for e in town.events("session.nudge_req")]
    town.bd("close", blocker)
    assert town.outcome(root) == "pass"
    assert [town.bead(each).status for each in (task, convoy)] == ["closed", "closed"]


@pytest.mark.parametrize("default", [False, True])
def test_one_bead_slung_twenty_times_at_once_to_a_pool_of_eight_is_launched_once(town, default):
    setting = f'default_sling_formula = "{town.formula(WAITS)}"' if default else ""
    agent = town.agent(f"max_active_sessions = 8\n{setting}")
    task = create(town, description="$ await go")
    command = ["gc", "sling", agent, task]
    slings = [
        subprocess.Popen(command, cwd=town.root, env=town.env, stdout=subprocess.PIPE, text=True)
        for _ in range(20)
    ]
    said = [sling.communicate()[0] for sling in slings]
    assert [sling.returncode for sling in slings] == [0] * 20
    assert sum("already routed" in text for text in said) == 19
    root = town.bead(task).text("workflow_id") or task
    town.allow(root, "go")
    assert town.outcome(root) == "pass"
    assert len(town.launches(root)) == 1
    assert len([e for e in town.events("session.woke") if e.subject.startswith(agent)]) == 1


def test_force_takes_a_bead_from_its_holder_and_then_from_a_live_run(town):
    task, formula = create(town, description="$ await never"), town.formula(WAITS)
    town.gc("sling", "worker", task)
    until(lambda: town.launches(task))
    assert "is held by" in town.gc("sling", "worker", task, "--on", formula, code=1).stderr
    first = town.json("sling", "worker", task, "--on", formula, "--force")["workflow_id"]
    until(lambda: town.sessions(task)[0].ended_at)
    assert (town.bead(task).status, town.bead(task).text("gc.routed_to")) == ("open", "")

    refused = town.gc("sling", "worker", create(town, members=[task]), "--on", formula, code=1)
    assert f"source bead {task} already has live workflow(s): {first}" in refused.stderr
    closes = town.formula(CLOSES)
    second = town.json("sling", "worker", task, "--on", closes, "--force")["workflow_id"]
    assert [town.outcome(root) for root in (task, first, second)] == [
        "canceled",
        "canceled",
        "pass",
    ]
    assert (town.bead(task).status, len(town.launches(task))) == ("closed", 1)


def test_a_convoys_open_members_are_each_slung(town):
    first, done, last = create(town), create(town, status="closed"), create(town)
    convoy = create(town, members=[first, done, last])
    assert town.gc("sling", "worker", convoy, "--wait").stdout.splitlines()[:5] == [
        f"Expanding convoy {convoy} (3 children, 2 open)",
        f"  Slung {first} → worker",
        f"  Skipped {done} (status: closed)",
        f"  Slung {last} → worker",
        f"Slung 2/3 children of {convoy} → worker",
    ]
    assert town.bead(convoy).status == "closed"


def test_a_v1_formula_runs_on_text_from_stdin(town):
    formula = town.formula(CLOSES, head="")
    text = "mc-123\n\nThe details\n"
    slung = town.json("sling", "worker", "--stdin", "--on", formula, "--wait", stdin=text)
    task = town.bead(slung["bead_id"])
    assert (task.title, task.description, task.status) == ("mc-123", "The details", "closed")
    assert (slung["method"], slung["molecule_id"]) == ("on-formula", task.text("molecule_id"))


def test_a_convoy_as_input_retires_its_members_routes(city):
    queued, other = create(city), create(city)
    city.gc("sling", "worker", queued)
    convoy = create(city, members=[queued, other])
    refused = city.gc("sling", "worker", convoy, "--on", city.formula(WAITS), code=1)
    assert "needs a convoy of one bead" in refused.stderr
    formula = city.formula('[[steps]]\nid = "all"\ntitle = "All of {{convoy_id}}"')
    root = city.json("sling", "worker", convoy, "--on", formula)["workflow_id"]
    assert variables(city, root) == {"convoy_id": convoy}
    assert city.bead(queued).metadata == {"gc.execution_routed_to": "worker"}
    with city.store.read() as db:
        assert RUNS.find(db, queued) is None
    assert root in city.gc("sling", city.agent(), other, code=1).stderr


def test_a_bead_waits_for_a_formula_that_is_cooked_on_it(city):
    task, formula = create(city), city.formula(WAITS)
    said = city.gc("formula", "cook", formula, "--attach", task).stdout
    root = said.split()[3]
    assert said == f"Attached: {task} -> {root} (root: {root})\nRoot: {root}\nCreated: 3\n"
    assert root in city.gc("formula", "cook", formula, "--attach", task, code=1).stderr
    city.gc("sling", "worker", task)
    assert city.steps(task)[task].pool == ""


def test_a_dry_run_and_a_refused_sling_write_nothing(city, tmp_path):
    rig = add_rig(city, repository(tmp_path / "project"))
    task, formula = create(city), city.formula(WAITS)
    astray = city.formula(WAITS + 'metadata = { "gc.run_target" = "wroker" }')
    assert city.gc("sling", "worker", task, "--on", formula, "--dry-run").stdout.splitlines() == [
        "Dry run:",
        f'  Would run formula "{formula}" on {task} → worker',
        "No side effects executed (--dry-run).",
    ]
    for complaint, arguments in {
        'no agent "wroker"': ["worker", "Some text", "--on", astray],
        f"cannot route {task}, of the city": [f"{rig}/script", task],
        f"cannot route {task}": [
            f"{rig}/script",
            create(city, rig=rig, members=[task]),
            "--on",
            formula,
        ],
        "requires a target convoy": ["worker", formula, "--formula"],
    }.items():
        before = head(city)
        assert complaint in city.gc("sling", *arguments, code=1).stderr
        assert head(city) == before
    assert not city.events("run.") + city.events("city.")


def test_a_rigs_variables_lie_between_the_flag_and_what_the_sling_knows(city, tmp_path):
    settings = 'formula_vars = { a = "rig", b = "rig", colours = "rig" }\n'
    rig = add_rig(city, repository(tmp_path / "project"), settings)
    formula = city.formula(
        '[vars]\na = "own"\nb = "own"\ncolour = "own"\nbase_branch = "own"\n'
        '[[steps]]\nid = "work"\ntitle = "{{a}} {{b}} {{colour}} {{base_branch}}"'
    )
    root = city.sling(formula, "--var", "a=flag", agent=f"{rig}/script")
    assert city.bead(root, "work").title == "flag rig own main"
