from gascity.city.lint import lint_pack


def findings(site, directory="."):
    found = lint_pack(site.root / directory)
    return [(str(file.relative_to(site.root)), level, message) for file, level, message in found]


def test_every_problem_of_a_pack_is_reported(site):
    site.pack(
        "team",
        'verson = "1"\n[global]\nsession_live = []',
        a='scope = "rgi"\nnudge = 3',
        b='scope = "rig"\nwork_dir = "{{.Rigg}}"',
        c="[oops",
    )
    site.write("team/agents/a/prompt.template.md", '{{oops}}\n{{template "no" .}}\n{{.Wrk}}')
    site.write("team/template-fragments/f.template.md", "\n{{range .}}")
    site.write("team/commands/go/run.sh")
    expected = [
        ("team/agents/a/agent.toml", "error", "nudge must be a string"),
        ("team/agents/a/agent.toml", "error", 'scope: "rgi" is not one of city, rig'),
        ("team/agents/a/prompt.template.md", "error", 'line 1: unknown function "oops"'),
        ("team/agents/a/prompt.template.md", "error", 'line 2: unknown fragment "no"'),
        ("team/agents/a/prompt.template.md", "note", 'line 3: ".Wrk" is always empty'),
        ("team/agents/b/agent.toml", "error", 'work_dir: unknown field ".Rigg"'),
        ("team/agents/c/agent.toml", "error", "invalid TOML at line 1"),
        ("team/commands/go/run.sh", "error", 'the script of the command "go" is not executable'),
        ("team/pack.toml", "error", 'unknown key "pack.verson"; did you mean "version"?'),
        ("team/pack.toml", "note", "global has no effect"),
        ("team/template-fragments/f.template.md", "error", "line 2: {{range}} is not supported"),
    ]
    before = site.snapshot()
    found = findings(site, "team")
    assert [f[:2] for f in found] == [e[:2] for e in expected]
    assert [f[2][: len(e[2])] for f, e in zip(found, expected, strict=True)] == [
        e[2] for e in expected
    ]
    assert site.snapshot() == before


def test_what_only_a_city_can_supply_is_a_note_in_a_lone_pack_and_an_error_in_a_city(site):
    site.pack("team", '[imports.x]\nsource = "file:///none.git"', a='provider = "ours"')
    assert [level for _, level, _ in findings(site, "team")] == ["note", "note"]
    site.configure('[imports.t]\nsource = "team"')
    assert [level for _, level, _ in findings(site)] == ["error", "error"]


def test_the_prompts_of_rig_agents_are_checked_in_a_city_without_rigs(site):
    site.write("agents/w/agent.toml", 'scope = "rig"')
    site.write("agents/w/prompt.template.md", "{{if .Rig}}")
    assert findings(site) == [
        ("agents/w/prompt.template.md", "error", "line 1: {{if}} has no {{end}}")
    ]


def test_a_directory_that_is_no_pack_is_an_error(site):
    assert findings(site, "nothing")[0][:2] == ("nothing", "error")
