"""The built-in formulas, worked by the stand-in of `examples/builtins`."""

import json
import shutil
from pathlib import Path

from gascity.city.layout import Layout
from gascity.city.load import load_city
from tests.repos import add_rig, git, repository

EXAMPLE = Path(__file__).parents[2] / "examples" / "builtins"


def test_each_built_in_formula_runs_to_a_pass_in_the_example(town, tmp_path):
    example = shutil.copytree(EXAMPLE, tmp_path / "example")
    provider = load_city(Layout(example)).providers["stand-in"]
    command = json.dumps(str(example / provider.command))
    town.configure(f'[providers.stand-in]\nbase = "builtin:exec"\ncommand = {command}\n')
    project = repository(tmp_path / "project")
    git(tmp_path, "clone", "-q", "--bare", project, "origin.git")
    git(project, "remote", "add", "origin", (tmp_path / "origin.git").as_uri())
    rig = add_rig(town, project, f"formulas_dir = {json.dumps(str(example / 'formulas'))}\n")
    agent = rig + "/" + town.agent('provider = "stand-in"', scope="rig")

    quorum = [f"--var=synthesis_target={agent}"]
    for lane in ("one", "two"):
        lanes = {"id": lane, "target": agent, "provider": "stand-in", "model": "none"}
        quorum += [f"--var=lane_{lane}_{key}={value}" for key, value in lanes.items()]
    names = ["do-work", "scoped-work", "polecat-commit", "polecat-report", "polecat-work"]
    formulas = {f"mol-{name}": [] for name in names} | {"document": [], "mol-review-quorum": quorum}
    slung = {n: town.json("sling", agent, n + " task", "--on", n, *v) for n, v in formulas.items()}
    roots = {name: said.get("workflow_id") or said["molecule_id"] for name, said in slung.items()}
    assert {name: town.outcome(root) for name, root in roots.items()} == dict.fromkeys(
        roots, "pass"
    )

    tasks = {name: town.bead(said["bead_id"]) for name, said in slung.items()}
    assert [name for name, task in tasks.items() if task.status != "closed"] == [
        "mol-review-quorum"
    ]
    assert tasks["mol-polecat-report"].notes == "The project has 1 file(s)."
    pushed = git(tmp_path / "origin.git", "ls-tree", "--name-only", "main").split()
    assert pushed == ["a.txt", tasks["mol-polecat-commit"].id + ".txt"]
    assert git(project, "show", f"gc/{roots['document']}:CHANGES.md") == tasks["document"].id
    verdict = town.bead(roots["mol-review-quorum"], "synthesize-review-quorum")
    assert json.loads(verdict.text("gc.output_json"))["verdict"] == "pass"
