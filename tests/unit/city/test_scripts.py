from concurrent.futures import ThreadPoolExecutor

import pytest

from gascity.city.scripts import link_scripts


@pytest.fixture
def work(site):
    site.pack("team")
    for name in ("checks/a.sh", "checks/b [1].sh", "lib.sh"):
        site.write(f"team/assets/scripts/{name}", "team")
    site.write("assets/scripts/checks/a.sh", "city")
    site.configure('[imports.t]\nsource = "team"')
    work = site.root.parent / "work"
    work.mkdir()
    site.git(work, "init", "-q")
    return work


def contents(work):
    scripts = work / ".gc/scripts"
    return {str(path.relative_to(scripts)): path.read_text() for path in scripts.rglob("*.sh")}


def test_later_layers_win_and_git_sees_nothing_however_many_link_at_once(site, work):
    city = site.load()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: link_scripts(city, "", work), range(8)))
    assert contents(work) == {"checks/a.sh": "city", "checks/b [1].sh": "team", "lib.sh": "team"}
    assert site.git(work, "status", "--porcelain") == ""


def test_the_users_files_are_neither_replaced_nor_hidden(site, work):
    site.write(work / ".gc/scripts/checks/a.sh", "mine")
    link_scripts(site.load(), "", work)
    assert contents(work)["checks/a.sh"] == "mine"
    assert site.git(work, "status", "--porcelain", "-uall") == "?? .gc/scripts/checks/a.sh"


def test_links_follow_changes_to_the_packs(site, work):
    link_scripts(site.load(), "", work)
    (site.root / "assets/scripts/checks/a.sh").unlink()
    (site.root / "team/assets/scripts/lib.sh").unlink()
    link_scripts(site.load(), "", work)
    assert contents(work) == {"checks/a.sh": "team", "checks/b [1].sh": "team"}


def test_nothing_is_written_through_a_link_of_the_users(site, work):
    elsewhere = site.write("../elsewhere/file").parent
    (work / ".gc").symlink_to(elsewhere)
    link_scripts(site.load(), "", work)
    assert [path.name for path in elsewhere.iterdir()] == ["file"]


def test_without_scripts_nothing_is_made(site):
    link_scripts(site.load(), "", site.root)
    assert not site.layout.runtime.exists()
