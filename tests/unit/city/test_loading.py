import pytest

from gascity.city.layout import BUILTIN
from gascity.city.names import derive_prefix

WEB = '[[rigs]]\nname = "web"\npath = "../web"\n'


def test_a_directory_with_only_a_prompt_is_an_agent_of_the_city_alone(site):
    site.configure(WEB)
    prompt = site.write("agents/worker/prompt.template.md", "Work.")
    city = site.load()
    assert sorted(city.agents) == ["claude", "web/claude", "worker"]
    worker = city.agents["worker"]
    assert (worker.prompt, worker.provider.base, worker.problem) == (prompt, "claude", "")
    assert (worker.max_active_sessions, worker.default_sling_formula) == (8, "")


def test_scope_and_dir_put_the_citys_own_agents_in_rigs(site):
    site.configure(WEB + '[[rigs]]\nname = "api"\npath = "../api"\n')
    site.write("agents/lead/agent.toml", 'scope = "rig"')
    site.write("agents/css/agent.toml", 'dir = "web"')
    site.write("agents/_off/agent.toml", "")
    names = {name for name in site.load().agents if "claude" not in name}
    assert names == {"web/lead", "api/lead", "web/css"}


def test_implicit_agents_have_the_default_formula_unless_they_are_programs(site):
    site.configure(f'[providers.sh]\nbase = "builtin:exec"\ncommand = "sh"\n{WEB}')
    assert {name: agent.default_sling_formula for name, agent in site.load().agents.items()} == {
        "claude": "mol-do-work",
        "web/claude": "mol-do-work",
        "sh": "",
        "web/sh": "",
    }


def test_a_provider_inherits_from_its_base_and_an_agent_overrides_it(site):
    site.configure("""
        env = { A = "city", B = "city" }
        [providers.big]
        base = "builtin:codex"
        args = ["-a"]
        env = { B = "provider" }
        option_defaults = { model = "large", effort = "high" }
        prices = { input = 1, output = 2.5 }
        [providers.small]
        base = "big"
        args_append = ["-b"]
        option_defaults = { model = "tiny" }
    """)
    site.write("agents/w/agent.toml", 'provider = "small"\noption_defaults.effort = "low"')
    agent = site.load().agents["w"]
    provider = agent.provider
    assert (provider.base, provider.command, provider.args) == ("codex", "codex", ("-a", "-b"))
    assert provider.prices == {"input": 1.0, "output": 2.5}
    assert agent.option_defaults == {"model": "tiny", "effort": "low"}
    assert provider.env | agent.env == {"A": "city", "B": "provider"}


def test_a_provider_without_an_adapter_loads_with_its_base(site):
    site.write("agents/w/agent.toml", 'provider = "cursor"')
    assert site.load().agents["w"].provider.base == "cursor"


@pytest.mark.parametrize(
    ("config", "settings", "problem"),
    [
        ("", 'provider = "codx"', 'did you mean "codex"?'),
        ('[providers.p]\nbase = "builtin:exec"', 'provider = "p"', "p.command is required"),
        ('[providers.p]\ncommand = "tool"', 'provider = "p"', "p.base is required"),
        ("", 'prompt_template = "gone.md"', "prompt_template: there is no file"),
        ('[[rigs]]\nname = "web"', 'dir = "web"', "run `gc rig add PATH --name web`"),
    ],
)
def test_an_agent_that_cannot_run_says_why_and_stops_no_other(site, config, settings, problem):
    site.configure(config)
    site.write("agents/w/agent.toml", settings)
    city = site.load()
    assert problem in city.agent("w", "web").problem
    assert city.agents["claude"].problem == ""


def test_the_pool_cap_comes_from_the_agent_then_the_rig_then_the_workspace(site):
    site.configure(f"max_active_sessions = 3\n{WEB}max_active_sessions = 5")
    site.write("agents/w/agent.toml", 'dir = "web"\nmax_active_sessions = -1')
    caps = {name: agent.max_active_sessions for name, agent in site.load().agents.items()}
    assert caps == {"web/w": 1000, "claude": 3, "web/claude": 5}


def test_budget_failure_policy_orders_and_timeouts_are_read(site):
    site.configure("""
        [budget]
        daily = 20
        [formulas.report]
        on_fail = "continue"
        [agent_defaults]
        hang_timeout = "30m"
        [orders]
        skip = ["noisy"]
    """)
    site.write("agents/w/agent.toml", 'hang_timeout = "1h30m"\nidle_timeout = "90s"')
    city = site.load()
    assert (city.daily_budget, city.continue_on_fail) == (20.0, {"report"})
    assert city.orders == {"skip": ["noisy"]}
    assert (city.agents["w"].hang_timeout, city.agents["w"].idle_timeout) == (5400, 90)
    assert city.agents["claude"].hang_timeout == 1800


def test_inline_agents_included_files_and_named_sessions_load(site):
    site.write("city.toml", 'include = ["more/a.toml"]\n[[named_session]]\ntemplate = "old"')
    site.write(
        "more/a.toml",
        """
        workspace.provider = "gemini"
        [[agent]]
        name = "old"
        prompt_template = "old.md"
        pool = { min = 1, max = 2, check = "echo {{.Rig}}" }
        """,
    )
    prompt = site.write("more/old.md")
    old = site.load().agents["old"]
    assert (old.min_active_sessions, old.max_active_sessions) == (1, 2)
    assert (old.scale_check, old.prompt, old.named) == ("echo {{.Rig}}", prompt, "on_demand")
    assert old.provider.name == "gemini"


def test_keys_without_effect_are_collected(site):
    site.configure('[dolt]\nport = 1\n[session.k8s]\nnamespace = "gc"\n[zzz]')
    site.write("agents/w/agent.toml", "fallback = true")
    assert [(key.file.name, key.key, key.known) for key in site.load().ignored_keys] == [
        ("city.toml", "dolt", True),
        ("city.toml", "session", True),
        ("city.toml", "zzz", False),
        ("agent.toml", "fallback", True),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('provder = "x"', 'unknown key "workspace.provder"; did you mean "provider"?'),
        ('[[rig]]\nname = "a"', 'unknown key "rig"; did you mean "rigs"?'),
        ('[rigs]\nname = "a"', "rigs must be an array of tables, written [[rigs]], not a table"),
        ('[budget]\ndaily = "20"', 'budget.daily must be a number of dollars, 0 or more, not "20"'),
        ("[budget]\ndaily = nan", "budget.daily must be a number of dollars"),
        ('[formulas.f]\non_fail = "contine"', 'did you mean "continue"?'),
        ('[providers.p]\nbase = "builtin:exe"', 'did you mean "builtin:exec"?'),
        ('[providers.a]\nbase = "b"\n[providers.b]\nbase = "a"', "cycle: a → b → a"),
        ('[[rigs]]\nname = "../up"', 'rigs[0].name: "../up" is not a valid rig name'),
        ('[[rigs]]\npath = "x"', "rigs[0].name is required"),
        (WEB + WEB, '"web" is declared twice'),
        ('[[rigs]]\nname = "my-code"', '"mc" of rig "my-code" clashes with the prefix of the city'),
        ('[[patches.agent]]\nname = "claud"', 'unknown agent "claud"; did you mean "claude"?'),
        ('[[named_session]]\ntemplate = "claud"', 'did you mean "claude"?'),
        ("[oops", "invalid TOML at line 3"),
    ],
)
def test_a_fault_in_city_toml_is_named(site, text, message):
    site.configure(text)
    assert site.refusal().startswith("city.toml: ")
    assert message in site.refusal()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_sessions = 2", 'did you mean "max_active_sessions"?'),
        ('model = "opus"', 'did you mean "option_defaults.model"?'),
        ('idle_timeout = "soon"', 'idle_timeout: "soon" is not a duration'),
        ('hang_timeout = "0s"', "hang_timeout must be longer than zero"),
        ("min_active_sessions = 3\nmax_active_sessions = 2", "above its max_active_sessions"),
        ('dir = "wbe"', 'dir: unknown rig "wbe"; did you mean "web"?'),
        ("[env]\nPORT = 80", "env.PORT must be a string in quotes, not 80"),
    ],
)
def test_a_fault_in_agent_toml_is_named(site, text, message):
    site.configure(WEB)
    site.write("agents/w/agent.toml", text)
    assert site.refusal().startswith("agents/w/agent.toml: ")
    assert message in site.refusal()


def test_a_file_saved_on_windows_reads_the_same(site):
    site.layout.config.write_bytes(b'\xef\xbb\xbf[workspace]\r\nprovider = "codex"\r\n')
    assert list(site.load().agents) == ["codex"]


def test_sources_include_what_does_not_exist_yet(site):
    site.write("agents/w/prompt.md")
    city = site.load()
    expected = ("city.toml", "pack.toml", ".gc/site.toml", "agents", "agents/w/agent.toml")
    assert {site.root / name for name in expected} <= set(city.sources)
    assert city.rigs[""].formula_layers == (BUILTIN / "formulas", site.root / "formulas")


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("my-city", "mc"),
        ("hello_big_world", "hbw"),
        ("myFrontend", "mf"),
        ("API", "api"),
        ("backend", "ba"),
        ("tools-py", "to"),
        ("My Town (2)", "mt2"),
        ("町", "gc"),
    ],
)
def test_a_prefix_is_derived_from_the_name(name, prefix):
    assert derive_prefix(name) == prefix
