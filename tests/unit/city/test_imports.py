import json
import shutil
import tomllib

import pytest


@pytest.fixture
def release(site):
    """Commits a pack whose one agent is named after the version, and tags it."""
    site.write("../remote/README")
    site.git("../remote", "init", "-q", "-b", "main")

    def release(version, text=""):
        shutil.rmtree(site.root / "../remote/review", ignore_errors=True)
        site.pack("../remote/review", text, **{"v" + version.replace(".", "_"): ""})
        site.git("../remote", "add", ".")
        site.git("../remote", "commit", "-qm", version)
        site.git("../remote", "tag", "-am", version, f"v{version}")
        return site.git("../remote", "rev-parse", "HEAD")

    release.source = f"file://{site.root.parent}/remote//review"
    return release


def agents(site):
    return sorted(name for name in site.load().agents if "claude" not in name)


def test_an_import_stays_pinned_until_it_is_upgraded(site, release):
    first = release("1.0.0")
    assert site.gc("import", "add", release.source, "--version", "^1").code == 0
    pin = tomllib.loads(site.layout.lock.read_text())["packs"][release.source]
    assert (pin["commit"], pin["version"]) == (first, "1.0.0")

    release("1.10.0")
    release("2.0.0")
    shutil.rmtree(site.layout.runtime)
    assert "run `gc import install`" in site.refusal()
    assert "not installed" in site.gc("import", "list").out
    assert site.gc("import", "install").out == "Installed 1 remote import(s)\n"
    assert agents(site) == ["review.v1_0_0"]

    site.gc("import", "install", "--upgrade")
    shutil.rmtree(site.root / "../remote")
    assert site.gc("import", "install").code == 0
    assert agents(site) == ["review.v1_10_0"]


def test_a_version_may_be_a_range_a_commit_a_tag_or_a_branch(site, release):
    first = release("1.0.0")
    release("2.0.0")
    for version, agent in [
        (f"sha:{first[:10]}", "v1_0_0"),
        ("main", "v2_0_0"),
        (">= 1.0, < 2", "v1_0_0"),
        ("v2.0.0", "v2_0_0"),
    ]:
        site.configure(f'[imports.r]\nsource = "{release.source}"\nversion = "{version}"')
        assert "run `gc import install`" in site.refusal()
        assert site.gc("import", "install").code == 0
        assert agents(site) == [f"r.{agent}"]


def test_a_packs_own_imports_are_installed_to_meet_every_constraint(site, release):
    release("1.0.0")
    release("1.5.0")
    site.pack("team", f'[imports.r]\nsource = "{release.source}"\nversion = "~1.0"')
    site.configure(f'[imports.a]\nsource = "{release.source}"\nversion = "^1"')
    assert site.gc("import", "add", "team").code == 0
    assert agents(site) == ["a.v1_0_0", "team.v1_0_0"]
    listed = json.loads(site.gc("import", "list", "--json").out)["imports"]
    assert [(entry["name"], entry["importer"], entry["status"]) for entry in listed] == [
        ("a", "city", "installed"),
        ("team", "city", "local"),
        ("r", "pack team", "installed"),
    ]


@pytest.mark.parametrize(
    ("suffix", "flags", "message"),
    [
        ("", ["--version", "^3"], "no version matches ^3 (its tags: v1.0.0)"),
        ("", ["--version", "sha:" + "a" * 40], "the repository has no commit"),
        ("/nope", [], "is not a pack"),
        ("/../../..", ["--name", "up"], "leads out of its repository"),
        ("", ["--name", "../up"], "is not a valid binding"),
    ],
)
def test_a_bad_import_changes_no_configuration(site, release, suffix, flags, message):
    release("1.0.0")
    before = site.layout.config.read_text()
    result = site.gc("import", "add", release.source + suffix, *flags)
    assert (result.code, site.layout.config.read_text()) == (1, before)
    assert message in result.err
    assert not site.layout.lock.exists()


def test_an_import_goes_to_pack_toml_or_to_one_rig_and_only_once(site):
    site.pack(".", "# mine\n")
    site.pack("team", dog="")
    site.gc("rig", "add", "../web")
    site.gc("rig", "add", "../api")
    assert site.gc("import", "add", "team", "--rig", "web", "--name", "t").code == 0
    assert site.gc("import", "add", "team", "--rig", "web", "--name", "u").code == 0
    assert agents(site) == ["web/t.dog", "web/u.dog"]
    assert site.gc("import", "add", site.root / "team").code == 0
    assert (
        (site.root / "pack.toml")
        .read_text()
        .endswith('# mine\n\n[imports.team]\nsource = "team"\n')
    )
    assert "already imports" in site.gc("import", "add", "team").err


def test_a_new_rig_gets_the_default_imports_installed(site, release):
    release("1.0.0")
    site.configure(f'[defaults.rig.imports.r]\nsource = "{release.source}"')
    assert site.gc("rig", "add", "../web").code == 0
    assert agents(site) == ["web/r.v1_0_0"]
