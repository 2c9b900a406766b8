"""Polecats and the merge queue, with git and a remote."""

import json

from gascity.store import molecules
from tests.harness import until
from tests.repos import add_rig, branches, git, repository

# The seed's workflow. The task's title is the file to write; one that was sent back is mended.
POLECAT = """
set -e
gc gt prime > "$GC_CITY/$GC_ROOT_BEAD_ID.primed"
set -- $(sed -n 's/^## It works on: \\(.*\\) (\\(.*\\))$/\\1 \\2/p' "$GC_CITY/$GC_ROOT_BEAD_ID.primed")
if grep -q "was sent back" "$GC_CITY/$GC_ROOT_BEAD_ID.primed"; then set -- "mended-$2" "$2"; fi
echo "$2" > "$1"
git add "$1" && git commit -qm "Do $2"
bd update "$2" --notes "Wrote $1"
echo "forgotten" > "notes-$2" && git add "notes-$2"
cd "$GC_RIG_ROOT"
gc gt done
"""


def test_polecats_hand_in_branches_and_the_queue_merges_or_sends_back_each(town, tmp_path):
    project, origin = repository(tmp_path / "project"), tmp_path / "origin.git"
    git(tmp_path, "clone", "-q", "--bare", project, origin)
    git(project, "remote", "add", "origin", origin.as_uri())
    rig = add_rig(town, project)
    script = town.script(POLECAT)
    town.configure(f'[providers.{rig}]\nbase = "builtin:exec"\ncommand = "{script}"\n')
    polecat = rig + "/" + town.agent(f'provider = "{rig}"', scope="rig")

    def queue():
        with town.store.read() as db:
            return molecules.merge_queue(db, rig)

    def hand_in(title):
        said = town.json("gt", "sling", title, polecat, "--on", "mol-polecat-work")
        return said["bead_id"], said["molecule_id"]

    work = [hand_in(title) for title in ("same", "same", "broken")]
    for task, wisp in work:
        assert town.outcome(wisp) == "pass"
        assert (town.bead(task).status, town.bead(wisp).ephemeral) == ("closed", True)
        assert list(town.steps(wisp)) == [wisp]
        assert git(origin, "show", f"gc/{wisp}:notes-{task}") == "forgotten"
        until(lambda: not (town.layout.worktrees / rig / wisp).exists())  # noqa: B023
        assert [(s.draining, bool(s.ended_at)) for s in town.sessions(wisp)] == [
            ("acknowledged", True)
        ]
    primed = (town.root / f"{work[0][1]}.primed").read_text()
    assert (
        "**Formula Checklist** (8 steps from mol-polecat-work):\n\n### Step 1: Read the task\n"
        in primed
    )
    requests = queue()
    assert {r.text("source_issue"): r.text("branch") for r in requests} == {
        t: f"gc/{w}" for t, w in work
    }
    winner, loser = (r for r in requests if r.text("source_issue") != work[2][0])
    (broken,) = (r for r in requests if r.text("source_issue") == work[2][0])

    # The check fails if another is running, and on the file `broken`.
    check = f"test_command=mkdir {tmp_path}/busy && rmdir {tmp_path}/busy && ! ls broken"
    both = [town.sling("mol-merge-queue", "--var", check, agent=polecat) for _ in range(2)]
    assert [town.outcome(root) for root in both] == ["pass", "pass"]
    assert town.bead(winner.id).close_reason.startswith("merged as ")
    assert town.bead(loser.id).close_reason == "rejected: it conflicts with main in same"
    assert (
        town.bead(broken.id).close_reason
        == "rejected: the check exited 1 on the merged result\nbroken"
    )
    assert winner.text("branch") not in branches(project)

    returned = [request.text("source_issue") for request in (loser, broken)]
    until(lambda: all(town.bead(task).status == "closed" for task in returned), "the rework")
    town.command("gt", "mq", "merge", "--rig", rig, "--check", "! ls broken")
    assert json.loads(town.command("gt", "mq", "list", "--rig", rig, "--json").stdout) == []
    files = {n for n in git(origin, "ls-tree", "--name-only", "main").split() if "notes" not in n}
    assert files == {"a.txt", "same", *(f"mended-{task}" for task in returned)}
    assert git(project, "rev-parse", "HEAD") == git(origin, "rev-parse", "main")
    assert git(project, "status", "--porcelain") == ""


def test_a_push_that_fails_leaves_the_work_open_and_a_rig_needs_no_remote(city, tmp_path):
    project = repository(tmp_path / "project")
    git(project, "remote", "add", "origin", (tmp_path / "gone.git").as_uri())
    git(project, "switch", "-qc", "mine")
    git(project, "commit", "-qm", "Work", "--allow-empty")
    rig = add_rig(city, project, 'default_branch = "main"\n')
    task = city.bd("create", "Task", "--rig", rig, "--silent").stdout.strip()
    done = ("gt", "done", "--issue", task, "--city", city.root)
    assert "The work is still open" in city.command(*done, cwd=project, code=1).stderr
    assert city.bead(task).status == "open"
    git(project, "remote", "remove", "origin")
    assert "to merge mine into main" in city.command(*done, cwd=project).stdout
    city.command("gt", "mq", "merge", "--rig", rig, "--check", "true")
    assert git(project, "rev-parse", "main") == git(project, "rev-parse", "mine")
