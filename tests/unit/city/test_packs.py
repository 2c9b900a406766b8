import subprocess
import sys
from pathlib import Path

import pytest

from gascity.city.layout import BUILTIN

RIGS = '[[rigs]]\nname = "api"\npath = "../api"\n[[rigs]]\nname = "web"\npath = "../web"\n'
TEAM = {"boss": 'scope = "city"', "hand": 'scope = "rig"', "dog": ""}
IMPORT = '[imports.t]\nsource = "team"\n'


def imported(city):
    return {name for name in city.agents if "claude" not in name}


def test_a_city_import_reaches_the_city_and_every_rig_by_scope(site):
    site.pack("team", **TEAM)
    site.configure(IMPORT + RIGS)
    in_rigs = {f"{rig}/t.{name}" for rig in ("api", "web") for name in ("hand", "dog")}
    assert imported(site.load()) == {"t.boss", "t.dog"} | in_rigs


def test_a_rig_import_reaches_that_rig_and_lends_the_city_its_city_agents(site):
    site.pack("team", **TEAM)
    site.configure(RIGS + '[rigs.imports.t]\nsource = "team"')
    assert imported(site.load()) == {"t.boss", "web/t.hand", "web/t.dog"}


def test_a_rig_that_declares_a_binding_does_not_get_the_citys(site):
    site.pack("team", hand='scope = "rig"')
    site.pack("other", foot="")
    site.configure(IMPORT + RIGS + '[rigs.imports.t]\nsource = "other"')
    assert imported(site.load()) == {"api/t.hand", "web/t.foot"}


def test_a_rig_without_imports_loads_its_own_pack(site):
    site.pack("../web", local="")
    site.configure(RIGS)
    assert imported(site.load()) == {"web/local"}


def test_the_outermost_binding_wins_and_a_diamond_is_one_agent(site):
    site.pack("base", dog="")
    site.pack("left", '[imports.b]\nsource = "../base"')
    site.pack("team", '[imports.b]\nsource = "../base"\n[imports.l]\nsource = "../left"')
    site.configure(IMPORT)
    assert imported(site.load()) == {"t.dog"}
    site.configure(IMPORT + "transitive = false")
    assert imported(site.load()) == set()


def test_layers_run_from_the_built_ins_through_the_city_to_the_rig(site):
    site.pack("base")
    site.pack("team", '[imports.b]\nsource = "../base"')
    site.pack("extra")
    for pack in ("base", "team", "extra"):
        site.write(f"{pack}/formulas/f.toml")
    site.configure(IMPORT + RIGS + 'formulas_dir = "own"\n[rigs.imports.x]\nsource = "extra"')
    web = site.load().rigs["web"]
    directories = ("base/formulas", "team/formulas", "formulas", "extra/formulas", "own")
    assert web.formula_layers == (BUILTIN / "formulas", *(site.root / d for d in directories))
    assert [(pack.name, pack.binding, pack.imported_by) for pack in web.packs] == [
        ("core", "", "city"),
        ("base", "t", "city"),
        ("team", "t", "city"),
        ("my-city", "", "city"),
        ("extra", "x", "rig"),
    ]


def test_pack_patches_then_city_patches_then_rig_overrides_then_defaults_apply(site):
    site.pack("base", dog='pre_start = ["own"]\nenv = { A = "1", B = "2" }')
    site.pack(
        "team",
        """
        [imports.b]
        source = "../base"
        [agent_defaults]
        provider = "codex"
        [[patches.agent]]
        name = "dog"
        pre_start_append = ["pack"]
        """,
    )
    site.configure(f"""{IMPORT}{RIGS}
        [[rigs.overrides]]
        agent = "dog"
        pre_start_append = ["rig"]
        env_remove = ["A"]
        [[patches.agent]]
        dir = "web"
        name = "t.dog"
        pre_start_append = ["city"]
        [agent_defaults]
        provider = "gemini"
        default_sling_formula = "fetch"
    """)
    agents = site.load().agents
    dog = agents["web/t.dog"]
    assert (dog.pre_start, dog.env) == (("own", "pack", "city", "rig"), {"B": "2"})
    assert (dog.provider.name, dog.default_sling_formula) == ("codex", "fetch")
    assert agents["api/t.dog"].pre_start == ("own", "pack")


def test_a_packs_named_sessions_follow_its_agents(site):
    sessions = """
        [[named_session]]
        template = "boss"
        mode = "always"
        [[named_session]]
        template = "hand"
        scope = "rig"
    """
    site.pack("team", sessions, **TEAM)
    site.configure(IMPORT + RIGS)
    named = {name: agent.named for name, agent in site.load().agents.items() if agent.named}
    assert named == {"t.boss": "always", "api/t.hand": "on_demand", "web/t.hand": "on_demand"}


def test_the_go_system_packs_need_no_installing(site):
    site.configure("""
        [imports.core]
        source = "https://github.com/gastownhall/gascity.git//internal/bootstrap/packs/core"
        version = "sha:0123456789abcdef0123456789abcdef01234567"
        [imports.bd]
        source = "https://github.com/gastownhall/gascity/tree/main/examples/bd"
        [[patches.agent]]
        name = "bd.dog"
        suspended = true
    """)
    assert list(site.load().agents) == ["claude"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[imports.me]\nsource = "."', "imports.me: the imports form a cycle"),
        ('[imports.x]\nsource = "gone"', 'imports.x: "gone" is not a pack'),
        ('[imports.x]\nsource = "file:///none.git//p"', "run `gc import install`"),
        ('[import.x]\nsource = "."', 'unknown key "import"; did you mean "imports"?'),
        ('[[patches.agent]]\nname = "dgo"', 'unknown agent "dgo"; did you mean "dog"?'),
        ('requires = [{ scope = "city", agent = "vet" }]', 'pack.requires: unknown agent "vet"'),
    ],
)
def test_a_fault_in_a_pack_names_its_file(site, text, message):
    site.pack("team", text, dog="")
    site.configure(IMPORT)
    assert site.refusal().startswith("team/pack.toml: ")
    assert message in site.refusal()


def test_two_agents_of_one_name_are_refused(site):
    site.pack("base", dog="")
    site.pack("team", '[imports.b]\nsource = "../base"', dog="")
    site.configure(IMPORT)
    assert site.refusal() == (
        'team/agents/dog: agent "t.dog" is also defined in base/agents/dog; rename one'
    )


@pytest.fixture
def commands(site):
    site.pack("team", '[[commands]]\nname = "old"\nscript = "old.sh"\ndescription = "Of yore"')
    script = '#!/bin/sh\necho "$GC_PACK_NAME|$GC_CITY_NAME|$GC_PACK_DIR|$*"\nexit 7\n'
    site.write("team/commands/repo/sync/run.sh", script, executable=True)
    site.write("team/commands/repo/sync/help.md", "Syncs it.\n")
    site.configure(IMPORT)


def test_a_pack_command_gets_its_arguments_and_environment_and_sets_the_status(site, commands):
    gc = Path(sys.executable).with_name("gc")
    done = subprocess.run([gc, "t", "repo", "sync", "--json", "x"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (7, f"team|my-city|{site.root}/team|--json x\n")


def test_pack_commands_are_listed_explained_and_suggested(site, commands):
    assert site.gc("t").out.split() == ["gc", "t", "old", "Of", "yore", "gc", "t", "repo", "sync"]
    assert site.gc("t", "repo", "sync", "--help").out == "Syncs it.\n"
    assert 'did you mean "repo sync"?' in site.gc("t", "repo", "snyc").err
    assert 'unknown command "tt"; did you mean "t"?' in site.gc("tt").err
    assert 'old.sh: the script of the command "old" does not exist' in site.gc("t", "old").err
