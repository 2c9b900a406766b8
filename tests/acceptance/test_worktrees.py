import re

import pytest

from tests.harness import until
from tests.repos import add_rig, branches, commit, git, repository, state, write


@pytest.fixture
def project(tmp_path):
    return repository(tmp_path / "project")


@pytest.fixture
def agent(town, project):
    return f"{add_rig(town, project)}/script"


def step(*lines):
    script = "\n".join(f"$ {line}" for line in lines)
    return f"[[steps]]\nid = \"work\"\ntitle = \"Work\"\ndescription = '''\n{script}\n'''\n"


def tree_of(town, agent, root):
    return town.layout.worktrees / agent.split("/")[0] / root


def test_two_runs_that_edit_and_reset_one_file_disturb_nobody_and_only_one_lands(
    town, project, agent
):
    write(project, {"a.txt": "the user's\n"})
    before = state(project)
    formula = town.formula(
        step(
            'echo "$GC_ROOT_BEAD_ID" > a.txt; touch "$notes/edited"; await go',
            "git commit -qam Edit && echo junk > a.txt && git reset -q --hard",
        )
    )
    first, second = roots = [town.sling(formula, agent=agent) for _ in range(2)]
    until(lambda: all((town.notes(root) / "edited").exists() for root in roots))
    assert "is still open" in town.gc("run", "land", first, code=1).stderr
    for root in roots:
        town.allow(root, "go")
        assert town.outcome(root) == "pass"
        assert git(project, "show", f"gc/{root}:a.txt") == root
    assert state(project) == before
    until(lambda: not any(tree_of(town, agent, root).exists() for root in roots))

    git(project, "checkout", "a.txt")
    assert town.gc("run", "land", first).stdout == f"Landed gc/{first} on main (1 commit)\n"
    before = state(project)
    assert "conflicts with main in a.txt" in town.gc("run", "land", second, code=1).stderr
    assert state(project) == before
    assert (project / "a.txt").read_text() == f"{first}\n"
    assert branches(project) == [f"gc/{second}", "main"]


def test_checks_and_commands_run_in_the_worktree_and_leftovers_land(town, project, agent):
    write(project, {"check.sh": '#!/bin/sh\ntest -f made && pwd > "$GC_CITY/notes/checked"\n'})
    formula = town.formula(
        step("echo hello > made")
        + '[steps.check]\nmax_attempts = 1\ncheck = { mode = "exec", path = "check.sh" }\n'
        + '[[steps]]\nid = "copy"\ntitle = "Copy"\nneeds = ["work"]\nrun = "cp made copied"\n'
    )
    said = town.gc("sling", agent, formula, "--formula", "--wait").stdout
    root = re.match(r"Started workflow (\S+)", said)[1]
    tree = tree_of(town, agent, root)
    assert (town.root / "notes/checked").read_text() == f"{tree}\n"
    assert said.endswith(
        f"Branch gc/{root} has uncommitted changes. To land it on main: gc run land {root}\n"
        f"Kept {tree}: it has uncommitted changes: copied, made\n"
    )
    assert not (project / "made").exists()
    assert "left uncommitted: copied, made" in town.gc("run", "land", root).stdout
    assert (project / "copied").read_text() == "hello\n"
    until(lambda: not tree.exists())


def test_land_and_show_name_a_nested_worktree_that_holds_work(town, project, agent):
    root = town.run(
        step(
            "echo two > b.txt && git add b.txt && git commit -qm Two",
            "git worktree add -q --detach trees/inner && echo draft > trees/inner/draft",
        ),
        agent=agent,
    )
    commit(project, {"c.txt": "meanwhile\n"})
    inner = tree_of(town, agent, root) / "trees/inner"
    assert f"Kept {inner}: a nested worktree" in town.gc("run", "land", root).stdout
    assert git(project, "ls-files").split() == ["a.txt", "b.txt", "c.txt"]
    assert str(inner) in [kept["path"] for kept in town.json("run", "show", root)["worktrees"]]
    assert (inner / "draft").read_text() == "draft\n"


def test_a_failed_run_does_not_land_and_resumes_in_its_tree(town, project, agent):
    root = town.run(step("test -f half || { touch half; exit 1; }", "rm half"), agent=agent)
    assert "--force" in town.gc("run", "land", root, code=1).stderr
    town.gc("run", "resume", root)
    assert town.outcome(root) == "pass"
    until(lambda: branches(project) == ["main"])


def test_a_run_in_place_works_in_the_checkout(town, project, agent):
    root = town.run(step("touch made"), "--in-place", agent=agent)
    assert (project / "made").exists()
    assert "nothing to land" in town.gc("run", "land", root, code=1).stderr
