from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gascity.city.prompts import SessionContext, render_prompt, render_setting
from gascity.city.template.render import Renderer
from gascity.city.template.syntax import TemplateError, parse
from gascity.errors import GasCityError


def render(text):
    template = parse(text, "f")
    return Renderer(template.fragments).render(template.body, {"A": "a", "Path": "x/y", "No": ""})


def prompt(site, name, **context):
    city = site.load()
    return render_prompt(city, city.agents[name], SessionContext(**context))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{.A}}{{ .Missing }}{{ cmd }} {{ basename .Path }}", "agc y"),
        ("{{if .No}}1{{else if eq .A `b` `a`}}2{{else}}3{{end}}", "2"),
        ("{{if .No}}1{{else if .No}}2{{else}}3{{end}}", "3"),
        ('{{if and (ne .A "b") (not (or .No false))}}y{{end}}', "y"),
        ('{{lt 1 2}} {{le 2 1}} {{gt "b" .A}} {{ge 2 2}}', "true false true true"),
        ('{{or .No "fallback"}} {{and .A "last"}}', "fallback last"),
        ("a \n {{- /* gone }} */ -}} \n b{{/* c */}}", "ab"),
        ("a {{-3}} b", "a -3 b"),
        ('{{"{{x}}"}} {{`"}}`}} {{"é\\t\\u00e9\\"町"}} }}', '{{x}} "}} é\té"町 }}'),
        ('{{template "f" .}}{{define "f" -}}\n<{{.A}}>\n{{- end}}', "<a>"),
        ('{{define "f"}}{{if eq . "x"}}{{.}}{{end}}{{end}}{{template "f" "x"}}', "x"),
        ('{{define "a-2"}}{{.A}}{{end}}{{templateFirst . "no" (printf "%s-%d" .A 2)}}', "a"),
    ],
)
def test_templates_render_as_go_renders_them(text, expected):
    assert render(text) == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{{range .A}}{{end}}", "{{range}} is not supported"),
        ("{{.A | cmd}}", "pipes are not supported"),
        ("{{$x := 1}}", "variables are not supported"),
        ("{{.A.B}}", '".A.B" is not supported'),
        ("{{if .No}}{{basenam .A}}{{end}}", 'did you mean "basename"?'),
        ("{{if .A}}\n", "{{if}} has no {{end}}"),
        ("{{end}}", "{{end}} has no matching {{if}}"),
        ("{{ .A", "{{ is not closed"),
        ("{{eq .A}}", "eq cannot take 1 argument(s)"),
        ("{{eq .A 1}}", "their types differ"),
        ('{{template "none" .}}', 'no template-fragments directory defines "none"'),
        ('{{define "f"}}{{template "f"}}{{end}}{{template "f"}}', "includes itself"),
    ],
)
def test_anything_else_is_an_error_with_its_line(text, reason):
    with pytest.raises(TemplateError) as caught:
        render("one\n{{/* two\n*/}}" + text)
    assert str(caught.value).startswith("f:3: ")
    assert reason in str(caught.value)


PIECES = [
    *("{{", "}}", "{{- ", " -}}", "{{end}}", "{{else}}", "{{if ", "{{define ", "{{template "),
    *(" ", ".", ".A", '"f"', '"', "`", "\\", "(", ")", "eq ", "lt ", "or ", "printf ", "1", "/*"),
]


@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_renders_or_gives_a_template_error(pieces):
    with suppress(TemplateError):
        assert isinstance(render("".join(pieces)), str)


def test_fields_describe_the_session(site):
    site.pack("team", hand='scope = "rig"\nenv.TEAM = "red"')
    site.write(
        "team/agents/hand/prompt.template.md",
        "--- \nversion: 2\n--- \n{{.AgentName}} {{.TemplateName}} {{.BindingPrefix}} {{.RigName}} "
        "{{.IssuePrefix}} {{.DefaultBranch}} {{.InstructionsFile}} {{.TEAM}} {{.WorkDir}}",
    )
    site.configure('[imports.t]\nsource = "team"\n[[rigs]]\nname = "webapp"\npath = "team"')
    site.git("team", "init", "-q", "-b", "trunk")
    text = prompt(site, "webapp/t.hand", session="webapp/t.hand-2", work_dir=site.root)
    assert text == f"webapp/t.hand-2 hand t. webapp we trunk CLAUDE.md red {site.root}"


def test_fragments_are_appended_once_and_the_nearest_definition_wins(site):
    site.pack("team", dog='inject_fragments = ["b", "a"]\nappend_fragments = ["c"]')
    site.write("team/agents/dog/prompt.template.md", "Woof")
    for directory, names in [("team", "abcd"), (".", "bc"), ("team/agents/dog", "c")]:
        text = "".join(f'{{{{define "{n}"}}}}{n} of {directory}{{{{end}}}}' for n in names)
        site.write(f"{directory}/template-fragments/f.template.md", text)
    site.write("template-fragments/unused.template.md", '{{define "z"}}{{range}}')
    site.configure("""
        global_fragments = ["a"]
        [imports.t]
        source = "team"
        [agent_defaults]
        append_fragments = ["d"]
    """)
    expected = ["Woof", "a of team", "b of .", "c of team/agents/dog", "d of team"]
    assert prompt(site, "t.dog").split("\n\n") == expected


def test_an_error_in_a_fragment_names_its_file_and_counts_front_matter(site):
    site.write("agents/w/prompt.template.md", '{{template "z" .}}')
    file = site.write("template-fragments/z.template.md", '---\na: b\n---\n{{define "z"}}{{with}}')
    with pytest.raises(GasCityError) as caught:
        prompt(site, "w")
    assert str(caught.value) == f"{file}:4: {{{{with}}}} is not supported"


def test_plain_markdown_is_not_rendered(site):
    site.write("agents/w/prompt.md", "Keep {{these}}")
    assert prompt(site, "w") == "Keep {{these}}"


def test_a_prompt_can_be_borrowed_from_another_pack(site):
    site.pack("team")
    site.write("team/p.template.md", "I am {{.AgentName}}")
    site.write("agents/w/agent.toml", 'prompt_template = "team//p.template.md"')
    site.configure('[imports.t]\nsource = "team"')
    assert prompt(site, "w") == "I am w"


def test_without_a_prompt_a_model_gets_the_default_and_a_program_nothing(site):
    site.configure('[providers.sh]\nbase = "builtin:exec"\ncommand = "sh"')
    assert prompt(site, "claude").startswith("You are claude, a worker in the city my-city.")
    assert prompt(site, "sh") == ""


def test_a_setting_is_rendered_and_an_unknown_field_in_it_is_named(site):
    site.configure('[[rigs]]\nname = "web"\npath = "../web"')
    file = site.write("agents/w/agent.toml", 'dir = "web"\nwork_dir = "{{.Rigg}}"')
    city = site.load()
    agent, context = city.agents["web/w"], SessionContext("web/w-1")
    text = render_setting("{{.ConfigDir}}/{{.Rig}}/{{.AgentBase}}", city, agent, context)
    assert text == f"{site.root}/web/w-1"
    with pytest.raises(GasCityError) as caught:
        render_setting(agent.work_dir, city, agent, context)
    assert str(caught.value) == f'{file}: work_dir: unknown field ".Rigg"; did you mean "Rig"?'
