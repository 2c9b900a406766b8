"""Worktrees and landing, with real git and a real store, but no orchestrator."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import pytest

from gascity.city.load import load_city
from gascity.engine.node import Outcome
from gascity.errors import GasCityError
from gascity.git.checkout import Checkout
from gascity.store import beads
from gascity.store.beads import Bead
from gascity.store.runs import RUNS, Run
from gascity.store.worktrees import WORKTREES
from gascity.work import demand, land, workspace
from tests.repos import add_rig, branches, commit, git, repository, state, write


class Site:
    def __init__(self, city, directory):
        self.city, self.store, self.layout, self.path = city, city.store, city.layout, directory

    @cached_property
    def rig(self):
        return add_rig(self.city, self.path)

    @cached_property
    def config(self):
        assert self.rig
        return load_city(self.layout)

    def run(self, parent=None, metadata=(), **terms):
        with self.store.write() as db:
            run = Run(id=beads.new_ids(db, "t")[0], rig=self.rig, **terms)
            run.parent = parent.id if parent else ""
            beads.insert(db, Bead(id=run.id, rig=self.rig, title="Job", metadata=dict(metadata)))
            demand.begin(db, run)
        return run

    def enter(self, run, agent=None):
        place = workspace.locate(self.config, run, agent, "session")
        self.writable = workspace.prepare(self.config, self.store, run, place)
        return place.path

    def started(self, parent=None):
        run = self.run(parent)
        return run, self.enter(run)

    def end(self, run, outcome=Outcome.PASS):
        with self.store.write() as db:
            RUNS.update(db, run, outcome=outcome)
        workspace.tidy(self.layout, self.store, run)

    def finished(self, files):
        run, tree = self.started()
        commit(tree, files)
        self.end(run)
        return run

    def land(self, run, **options):
        return land.land(self.layout, self.store, run, **options)

    def kept(self, run):
        return {k.path: k.why for k in land.delivery(self.layout, self.store, run).kept}

    def merge_back(self, run):
        workspace.merge_back(self.layout, self.store, run)


@pytest.fixture
def site(city, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "nobody"))
    return Site(
        city, repository(tmp_path / "my project", {"a.txt": "one\n", ".gitignore": "out/\n"})
    )


def test_many_sessions_at_once_get_one_tree_and_leave_a_dirty_checkout_alone(site):
    write(site.path, {"a.txt": "mine\n", "notes": "mine\n"})
    before, run = state(site.path), site.run()
    assert site.config
    with ThreadPoolExecutor(6) as pool:
        (tree,) = set(pool.map(site.enter, [run] * 6))
    assert tree == site.layout.worktrees / site.rig / run.id
    assert git(tree, "status", "--porcelain", "--branch") == f"## gc/{run.id}"
    assert (tree / "a.txt").read_text() == "one\n"
    assert site.city.bead(run.id).text("gc.work_dir") == str(tree)
    assert list(map(str, site.writable)) == [
        str(site.path / ".git"),
        git(tree, "rev-parse", "--absolute-git-dir"),
    ]
    assert state(site.path) == before


def test_a_work_dir_that_the_formula_set_is_kept(site):
    run = site.run(metadata={"gc.work_dir": "docs"})
    site.enter(run)
    assert site.city.bead(run.id).text("gc.work_dir") == "docs"


def test_a_making_that_was_cut_short_is_done_again(site, monkeypatch):
    run, real = site.run(), Checkout.git

    def crash(self, *arguments, **options):
        if arguments[0] == "read-tree":
            raise KeyboardInterrupt
        return real(self, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkout, "git", crash)
        site.enter(run)
    assert (site.enter(run) / "a.txt").read_text() == "one\n"
    assert len(git(site.path, "worktree", "list").splitlines()) == 2


def test_a_failed_run_keeps_its_tree_and_a_deleted_one_comes_back(site):
    run, tree = site.started()
    commit(tree, {"b.txt": "two\n"})
    site.end(run, Outcome.FAIL)
    assert "gc run resume" in site.kept(run)[tree]
    shutil.rmtree(tree)
    assert (site.enter(run) / "b.txt").read_text() == "two\n"


def test_a_run_that_changed_only_caches_leaves_nothing(site):
    write(site.path, {".git/info/exclude": "__pycache__\n"})
    run, tree = site.started()
    write(tree, {"__pycache__/a.pyc": ""})
    git(tree, "worktree", "add", "--detach", "out/spare")
    site.end(run)
    assert not tree.exists()
    assert branches(site.path) == ["main"]
    assert len(git(site.path, "worktree", "list").splitlines()) == 1


def detach(tree):
    git(tree, "checkout", "-q", "--detach")
    commit(tree, {"b.txt": "two\n"})


def nest(tree):
    git(tree, "worktree", "add", "--detach", "out/inner")
    commit(tree / "out/inner", {"b.txt": "two\n"})


@pytest.mark.parametrize(
    ("leave", "why"),
    [
        (lambda tree: write(tree, {"a.txt": "two\n"}), "uncommitted changes: a.txt"),
        (lambda tree: write(tree, {"new/b.txt": ""}), "uncommitted changes: new/b.txt"),
        (detach, "commits on a detached HEAD"),
        (nest, "nested"),
        (lambda tree: repository(tree / "out/clone"), "nested"),
    ],
)
def test_a_tree_that_holds_work_outlives_tidying_and_landing(site, leave, why):
    run, tree = site.started()
    leave(tree)
    site.end(run)
    site.land(run, committed_only=True)
    assert tree.is_dir()
    assert why in site.kept(run)[tree]


def test_ignored_files_keep_a_tree_even_once_it_is_merged_or_landed(site):
    run, tree = site.started()
    write(tree, {"out/report.html": "hello"})
    item, below = site.started(run)
    write(below, {"out/item.bin": "hello", "item.txt": "done"})
    site.merge_back(item)
    site.end(item)
    site.end(run)
    kept = {each.path: each.why for each in site.land(run).left.kept}
    assert kept == dict.fromkeys([tree, below], "it has ignored files, which do not land: out/")
    assert (below / "out/item.bin").read_text() == "hello"
    for each in tree, below:
        shutil.rmtree(each / "out")
    site.land(run)
    assert not tree.exists() and not below.exists()


def test_uncommitted_work_lands_unless_it_conflicts_and_then_stays_uncommitted(site):
    run, tree = site.started()
    write(tree, {"a.txt": "theirs\n", "-odd *name": "new\n"})
    (tree / ".gitignore").unlink()
    site.end(run)
    commit(site.path, {"a.txt": "mine\n"})
    before = state(site.path), state(tree)
    with pytest.raises(GasCityError, match=r"conflicts with main in a\.txt"):
        site.land(run)
    assert (state(site.path), state(tree)) == before
    commit(site.path, {"a.txt": "one\n"})
    assert site.land(run).committed == ["-odd *name", ".gitignore", "a.txt"]
    assert git(site.path, "ls-files").splitlines() == ["-odd *name", "a.txt"]
    assert (site.path / "a.txt").read_text() == "theirs\n"
    assert (tree.exists(), branches(site.path)) == (False, ["main"])


def test_landing_goes_around_the_users_changes_but_never_over_them(site):
    run = site.finished({"b.txt": "theirs\n"})
    write(site.path, {"a.txt": "mine\n", "b.txt": "mine\n"})
    before = state(site.path)
    with pytest.raises(GasCityError, match=r"in the way: b\.txt"):
        site.land(run)
    assert state(site.path) == before
    (site.path / "b.txt").unlink()
    assert site.land(run).commits == 1
    assert [(site.path / name).read_text() for name in ("a.txt", "b.txt")] == ["mine\n", "theirs\n"]
    assert site.land(run).commits == 0


def test_landing_moves_the_original_branch_wherever_the_user_has_gone(site, tmp_path):
    first, second = site.finished({"b.txt": "b\n"}), site.finished({"c.txt": "c\n"})
    git(site.path, "checkout", "-qb", "other")
    before = state(site.path)
    site.land(first)
    git(site.path, "worktree", "add", tmp_path / "elsewhere", "main")
    site.land(second)
    assert state(site.path) == before
    assert git(tmp_path / "elsewhere", "status", "--porcelain") == ""
    assert {"b.txt", "c.txt"} <= {file.name for file in (tmp_path / "elsewhere").iterdir()}


def test_a_run_from_a_detached_head_lands_there_or_where_it_is_told(site):
    git(site.path, "checkout", "-q", "--detach")
    first, second = site.finished({"b.txt": "b\n"}), site.finished({"c.txt": "c\n"})
    assert site.land(first).into == "HEAD"
    assert (site.path / "b.txt").exists()
    git(site.path, "checkout", "-q", "main")
    with pytest.raises(GasCityError, match="--into"):
        site.land(second)
    with pytest.raises(GasCityError, match='did you mean "main"'):
        site.land(second, into="mian")
    site.land(second, into="main")
    assert (site.path / "c.txt").exists()


def test_a_repository_with_no_commit_yet_takes_two_runs(site, tmp_path):
    site.path = repository(tmp_path / "fresh", {})
    for run in [site.finished({"b.txt": "b\n"}), site.finished({"c.txt": "c\n"})]:
        site.land(run)
    assert git(site.path, "ls-files").split() == ["b.txt", "c.txt"]
    assert branches(site.path) == ["main"]


def test_a_rig_may_be_a_subdirectory_of_a_linked_worktree(site, tmp_path):
    commit(site.path, {"web/page": "old\n"})
    git(site.path, "worktree", "add", "-b", "topic", tmp_path / "linked")
    site.path = tmp_path / "linked/web"
    run, directory = site.started()
    assert directory == site.layout.worktrees / site.rig / run.id / "web"
    commit(directory, {"page": "new\n"})
    site.end(run)
    assert site.land(run).into == "topic"
    assert (site.path / "page").read_text() == "new\n"


def test_a_directory_that_git_does_not_track_is_worked_in_place(site):
    site.path = site.path / "scratch"
    site.path.mkdir()
    assert (site.enter(site.run()), site.writable) == (site.path, ())


def test_in_place_and_work_dir_sessions_get_their_git_directories(site, tmp_path):
    git(site.path, "worktree", "add", "--detach", tmp_path / "desk")
    name = site.city.agent(f'work_dir = "{tmp_path / "desk"}"', scope="rig")
    assert site.enter(site.run(in_place=True)) == site.path
    assert site.writable == (site.path / ".git",)
    assert site.enter(site.run(target=f"{site.rig}/{name}")) == tmp_path / "desk"
    assert site.writable == (site.path / ".git", site.path / ".git/worktrees/desk")


def test_a_branch_of_the_same_name_is_not_taken_over(site):
    run = site.run()
    git(site.path, "branch", f"gc/{run.id}")
    assert git(site.enter(run), "branch", "--show-current") == f"gc/{run.id}-2"
    site.end(run)
    assert branches(site.path) == [f"gc/{run.id}", "main"]


def test_no_hook_monitor_or_filter_that_an_agent_could_set_is_run(site, tmp_path):
    trap = f"#!/bin/sh\ntouch '{tmp_path}/ran'\n"
    hooks = ("post-checkout", "post-merge", "reference-transaction", "post-index-change")
    write(site.path / ".git/hooks", dict.fromkeys(hooks, trap))
    write(tmp_path, {"trap": trap})
    run, tree = site.started()
    inner = repository(tree / "inner", {"f": "f\n", ".gitattributes": "* filter=x\n"})
    git(tree, "-c", "core.hooksPath=/dev/null", "add", "inner")
    for key in ("core.fsmonitor", "filter.x.clean"):
        git(inner, "config", key, tmp_path / "trap")
    write(tree, {"inner/f": "g\n", "b.txt": "b\n", ".git": f"gitdir: {inner}/.git\n"})
    site.end(run)
    site.land(run)
    assert (site.path / "b.txt").exists()
    assert not (tmp_path / "ran").exists()


def test_a_record_that_names_the_users_branch_is_not_acted_on(site):
    run, _ = site.started()
    git(site.path, "branch", "precious")
    with site.store.write() as db:
        WORKTREES.update(db, WORKTREES.get(db, run.id), branch="precious")
    site.end(run)
    assert "precious" in branches(site.path)


def test_children_start_from_their_parents_work_and_all_merge_back_at_once(site):
    parent, above = site.started()
    write(above, {"plan": "uncommitted\n"})
    children = [site.started(parent) for _ in range(4)]
    for number, (child, tree) in enumerate(children):
        assert (tree / "plan").read_text() == "uncommitted\n"
        if number == 3:
            git(tree, "checkout", "-qb", "my-own")
        (commit if number % 2 else write)(tree, {f"part{number}": "done\n"})
        site.end(child)
    write(above, {"later": "uncommitted\n"})
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(site.merge_back, [child for child, _ in children] * 2))
    assert sorted(path.name for path in above.glob("[lp]*")) == [
        "later",
        *(f"part{number}" for number in range(4)),
        "plan",
    ]
    assert git(above, "status", "--porcelain") == ""
    assert branches(site.path) == [f"gc/{parent.id}", "main", "my-own"]
    assert not any(tree.exists() for _, tree in children)


def test_a_child_that_conflicts_names_the_files_and_changes_nothing(site):
    parent = site.run()
    child, tree = site.started(parent)
    above = site.enter(parent)
    write(above, {"a.txt": "parent\n"})
    write(tree, {"a.txt": "child\n"})
    site.end(child)
    before = state(above), state(tree)
    with pytest.raises(GasCityError, match=r"in a\.txt"):
        site.merge_back(child)
    assert (state(above), state(tree)) == before
    site.end(parent, Outcome.FAIL)
    assert list(site.kept(parent)) == [above, tree]


def test_shared_in_place_and_unstarted_children_have_nothing_to_merge(site):
    parent = site.run()
    shared, unstarted, in_place = (
        site.run(parent),
        site.run(parent),
        site.run(site.run(in_place=True)),
    )
    with site.store.write() as db:
        workspace.share(db, shared, parent)
    assert site.enter(shared) == site.enter(parent)
    assert site.enter(in_place) == site.path
    for child in (shared, unstarted, in_place):
        site.end(child)
        site.merge_back(child)
    assert branches(site.path) == [f"gc/{parent.id}", "main"]
