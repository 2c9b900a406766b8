"""Upstream's own formulas, worked by a script that runs the shell blocks of each step's text."""

import json

from tests.corpus.cases import CORE
from tests.harness import until
from tests.repos import add_rig, git, repository

WORKER = r"""
claim() { gc hook --claim "$@" --json; }
poll() {
    for _ in 1 2 3 4 5 6; do
        next=$(claim) && echo "$next" | grep -q '"action":"work"' && return
        sleep 0.1
    done
    next=$(claim --drain-ack)
}
next=$(claim --drain-ack)
while [ "$(echo "$next" | jq -r .action)" = work ]; do
    id=$(echo "$next" | jq -r .bead_id)
    blocks=$(gc bd show "$id" --json | jq -r '.[0].description' | sed -n '/^```bash/,/^```$/{/^```/!p;}')
    # What is in angle brackets is for a model to fill in, and "no-op" is the alternative to "shipped".
    blocks=$(printf '%s\n' "$blocks" | sed '/^git .*</d; s/work_outcome=no-op/work_outcome=shipped/')
    if bash -ec "$blocks" >> "$GC_CITY/$GC_RIG.log" 2>&1; then outcome=pass; else outcome=fail; fi
    gc bd update "$id" --set-metadata gc.outcome=$outcome --status closed
    poll
done
"""


def test_mol_do_work_and_mol_scoped_work_pass_under_the_graph_worker_loop(town, tmp_path):
    project = repository(tmp_path / "project")
    git(tmp_path, "clone", "-q", "--bare", project, "origin.git")
    git(project, "remote", "add", "origin", (tmp_path / "origin.git").as_uri())
    rig = add_rig(town, project, f"formulas_dir = {json.dumps(str(CORE / 'formulas'))}\n")
    command = json.dumps(str(town.root / town.script(WORKER)))
    agent = rig + "/" + town.agent(f"start_command = {command}", scope="rig")
    plain, scoped = (
        town.json("sling", agent, "A task", "--on", name)
        for name in ("mol-do-work", "mol-scoped-work")
    )
    for slung in plain, scoped:
        assert town.outcome(slung["workflow_id"]) == "pass", (town.root / f"{rig}.log").read_text()
    task = town.bead(plain["bead_id"])
    assert (task.status, task.text("gc.work_branch")) == ("closed", f"gc/{plain['workflow_id']}")
    log = (town.root / f"{rig}.log").read_text()
    assert "Preparing worktree" in log
    assert "work_dir" not in town.bead(scoped["bead_id"]).metadata
    until(lambda: all(s.ended_at for s in town.sessions(scoped["workflow_id"])), "the drain")
    assert {s.draining for s in town.sessions(scoped["workflow_id"])} == {"acknowledged"}
