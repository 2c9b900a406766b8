import subprocess
import sys

import pytest

from gascity.city.layout import find_city
from gascity.city.scopes import Scope, current_scope, read_scopes
from gascity.errors import GasCityError

WEB = '[[rigs]]\nname = "web"\npath = "../web"\n'


def enter(monkeypatch, directory):
    directory.mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(directory)


def test_scopes_follow_edits_and_outlive_broken_ones(site):
    assert read_scopes(site.layout) == [Scope("", "mc", site.root)]
    site.configure(WEB)
    good = [Scope("", "mc", site.root), Scope("web", "web", site.root.parent / "web")]
    assert read_scopes(site.layout) == good
    for broken in ("[oops", WEB.replace("rigs", "rig")):
        site.configure(broken)
        assert read_scopes(site.layout) == good


def test_scopes_follow_an_included_file(site):
    site.write("city.toml", 'include = ["rigs.toml"]')
    for prefix in ("a", "b"):
        site.write("rigs.toml", f'{WEB}prefix = "{prefix}"')
        assert read_scopes(site.layout)[1].prefix == prefix


def test_a_city_that_never_was_good_reports_its_fault(site):
    site.configure("[oops")
    with pytest.raises(GasCityError, match="invalid TOML"):
        read_scopes(site.layout)


def test_scopes_are_read_when_nothing_can_be_written(site):
    site.write(".gc", "a file in the way")
    assert read_scopes(site.layout) == [Scope("", "mc", site.root)]


def test_unchanged_scopes_are_read_without_a_toml_parser(site):
    read_scopes(site.layout)
    program = (
        "import sys; from gascity.city import layout, scopes;"
        "print(scopes.read_scopes(layout.find_city())[0].prefix,"
        "{'tomli', 'pydantic', 'platformdirs'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "mc set()\n"


def test_the_flag_beats_the_environment_which_beats_the_directory(site, monkeypatch):
    site.configure(WEB + '[[rigs]]\nname = "api"\npath = "../web/api"')
    scopes = read_scopes(site.layout)
    assert current_scope(scopes, None).rig == ""
    enter(monkeypatch, site.root / "../web/api/src")
    assert current_scope(scopes, None).rig == "api"
    monkeypatch.setenv("GC_RIG", "web")
    assert current_scope(scopes, None).rig == "web"
    assert current_scope(scopes, "api").rig == "api"
    with pytest.raises(GasCityError, match='did you mean "web"'):
        current_scope(scopes, "wbe")


@pytest.mark.parametrize(("directory", "rig"), [("web", "web"), ("_city", "")])
def test_a_worktree_belongs_to_its_rig_even_if_it_holds_a_city_toml(
    site, monkeypatch, directory, rig
):
    site.configure(WEB)
    copy = site.write(f".gc/worktrees/{directory}/x-1/city.toml")
    enter(monkeypatch, copy.parent / "src")
    assert find_city() == site.layout
    assert current_scope(read_scopes(site.layout), None).rig == rig


def test_the_city_is_found_from_a_rig_outside_it_until_the_rig_is_removed(site, monkeypatch):
    site.gc("rig", "add", "../web")
    assert list((site.root / "../web").iterdir()) == []
    enter(monkeypatch, site.root / "../web/src")
    assert find_city() == site.layout
    site.gc("rig", "remove", "web")
    with pytest.raises(GasCityError, match="gc init"):
        find_city()


def test_a_rig_of_two_cities_is_not_guessed(site, monkeypatch):
    site.gc("init", "../other")
    site.gc("rig", "add", "../web")
    site.gc("rig", "add", "../web", "--city", "../other")
    enter(monkeypatch, site.root / "../web")
    with pytest.raises(GasCityError, match="choose one with --city"):
        find_city()
