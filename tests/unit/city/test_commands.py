import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gascity.city.changes import add_rig
from gascity.city.layout import Layout
from gascity.city.lint import lint_pack
from gascity.city.load import load_city

COMMENTED = """\
# My city
[workspace]
provider = "claude"  # for now

# The web site
[[rigs]]
name = "web"
path = "../web"

# Money
[budget]
daily = 5
"""


def test_init_makes_a_clean_city_with_a_mayor_and_no_named_session(site):
    assert site.gc("init", "../town", "--default-provider", "codex").code == 0
    root = site.root.parent / "town"
    mayor = load_city(Layout(root)).agents["mayor"]
    assert (mayor.provider.base, mayor.named, mayor.problem) == ("codex", None, "")
    entries = {"city.toml", "pack.toml", "agents", "formulas", "orders", ".gc"}
    assert {path.name for path in root.iterdir()} == entries
    assert lint_pack(root) == []


def test_init_with_a_provider_to_be_defined_gives_a_city_that_loads(site):
    result = site.gc("init", "../town", "--default-provider", "script")
    assert (result.code, "must be defined" in result.err) == (0, True)
    added = site.gc("agent", "add", "--name", "worker", "--city", "../town")
    assert added.out == "Scaffolded agent 'worker'\n"
    layout = Layout(site.root.parent / "town")
    assert 'unknown provider "script"' in load_city(layout).agents["worker"].problem
    head, example = layout.config.read_text().split("# [providers")
    layout.config.write_text(f"{head}[providers{example.replace('# ', '')}")
    assert load_city(layout).agents["worker"].provider.base == "exec"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("init", "already a city"),
        ("init agents", "overwrites nothing"),
        ("init ../town --default-provider clade", 'did you mean "claude"?'),
        ("agent add --name ../evil", "not a valid agent name"),
        ("agent add --name w", "already exists"),
        ("agent add --name x --dir wbe", 'did you mean "web"?'),
        ("agent add --name x --provider codx", 'did you mean "codex"?'),
        ("rig add ../x --name ../evil", "not a valid rig name"),
        ("rig add ../x --prefix web", 'clashes with the prefix of rig "web"'),
        ("rig add ../x --prefix web-2", 'clashes with the prefix of rig "web"'),
        ("rig add ../x --prefix a/b", "not a valid bead prefix"),
        ("rig add ../my-code", "clashes with the prefix of the city"),
        ("rig add ../web --name again", 'is already the rig "web"'),
        ("rig add ../x --name web", "is already at"),
        ("rig add city.toml", "is not a directory"),
        ("rig add .", "a directory of its own"),
        ("rig add ../x --include nowhere", "is not a pack"),
        ("rig remove wbe", 'did you mean "web"?'),
        ("rig remove web", 'agents/w/agent.toml: dir: unknown rig "web"'),
        ("rig suspend", "name a rig"),
        ("config show agnts.w", 'did you mean "agents.web/w"?'),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(site, args, message):
    site.gc("rig", "add", "../web")
    site.write("agents/w/agent.toml", 'dir = "web"')
    site.write("agents/pack.toml")
    site.gc("agent", "list", "--rig", "web")
    before = site.snapshot()
    result = site.gc(*args.split())
    assert (result.code, result.out) == (1, "")
    assert message in result.err
    assert site.snapshot() == before


def test_an_agent_can_be_added_to_a_rig(site):
    site.gc("rig", "add", "../web")
    site.gc("agent", "add", "--name", "web/css", "--provider", "codex")
    assert [line.split() for line in site.gc("agent", "list", "--rig", "web").out.splitlines()] == [
        ["NAME", "PROVIDER", "SESSIONS", "STATUS"],
        ["web/claude", "claude", "0-8", "active"],
        ["web/css", "codex", "0-8", "active"],
    ]


def test_rigs_are_listed_after_the_city_and_adding_twice_is_harmless(site):
    for _ in range(2):
        added = site.gc("rig", "add", "../my-project")
        assert added.out == "Adding rig 'my-project'...\n  Prefix: mp\nRig added.\n"
    listing = json.loads(site.gc("rig", "list", "--json").out)
    assert listing["city_path"] == str(site.root)
    assert [
        (r["name"], r["path"], r["prefix"], r["hq"], r["suspended"]) for r in listing["rigs"]
    ] == [
        ("my-city", str(site.root), "mc", True, False),
        ("my-project", str(site.root.parent / "my-project"), "mp", False, False),
    ]


def test_each_added_rig_is_a_paragraph_of_its_own(site):
    site.gc("rig", "add", "../a")
    site.gc("rig", "add", "../b")
    assert site.layout.config.read_text().split("\n\n")[1:] == [
        '[[rigs]]\nname = "a"',
        '[[rigs]]\nname = "b"\n',
    ]


def test_a_declared_rig_is_given_its_place_on_this_machine(site):
    site.configure('[[rigs]]\nname = "web"\nprefix = "w"\n')
    before = site.layout.config.read_text()
    site.gc("rig", "add", "../checkout", "--name", "web")
    rig = site.load().rigs["web"]
    assert (rig.path.name, rig.prefix, rig.problem) == ("checkout", "w", "")
    assert site.layout.config.read_text() == before


def test_suspending_a_rig_suspends_its_agents(site):
    site.gc("rig", "add", "../web")
    site.gc("rig", "suspend", "web")
    assert [name for name, agent in site.load().agents.items() if agent.suspended] == ["web/claude"]
    site.gc("rig", "resume", "web")
    assert not site.load().agents["web/claude"].suspended


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_edits_leave_comments_above_their_tables(site, newline):
    site.layout.config.write_text(COMMENTED, newline=newline)
    kept = site.write("../web/work.txt")
    for args in ("suspend web", "add ../api", "remove web", "add ../x", "remove api", "remove x"):
        assert site.gc("rig", *args.split()).code == 0
        text = site.layout.config.read_bytes().decode()
        assert f"# Money{newline}[budget]" in text
        assert all(comment in text for comment in ("# My city", "# for now", "# The web site"))
    assert (list(site.load().rigs), kept.exists()) == ([""], True)


def test_rigs_written_as_an_inline_array_can_be_edited(site):
    site.write("city.toml", 'rigs = [{ name = "web", path = "../web" }]\n')
    site.pack("team", dog="")
    for args in (
        "rig add ../api",
        "import add team --rig api",
        "rig suspend api",
        "rig remove web",
    ):
        assert site.gc(*args.split()).err == ""
    assert {name: agent.suspended for name, agent in site.load().agents.items()} == {
        "api/team.dog": True
    }


def test_rigs_added_at_once_are_all_kept(site):
    names = [f"r{number}" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: add_rig(site.layout, site.root / name), names))
    assert sorted(site.load().rigs) == ["", *names]


def test_config_show_names_each_values_file_and_masks_secrets(site):
    site.configure('[[patches.agent]]\nname = "w"\npre_start_append = ["b"]')
    site.write(
        "agents/w/agent.toml",
        """
        pre_start = ["a"]
        [env]
        API_KEY = "hunter2"
        DB = "postgres://me:hunter2@db/x"
        OTHER = "sk-hunter2hunter2"
        AUTHOR = "Ann"
        """,
    )
    assert site.gc("config", "show", "agents.w").out.splitlines() == [
        "[agents.w]",
        'env.API_KEY = "********"  # agents/w/agent.toml',
        'env.AUTHOR = "Ann"  # agents/w/agent.toml',
        'env.DB = "postgres://********@db/x"  # agents/w/agent.toml',
        'env.OTHER = "********"  # agents/w/agent.toml',
        'hang_timeout = "2h00m"  # default',
        "max_active_sessions = 8  # default",
        'pre_start = ["a", "b"]  # agents/w/agent.toml, city.toml',
        'provider = "claude"  # city.toml',
        "",
    ]
    assert "hunter2" not in site.gc("config", "show", "--json").out
