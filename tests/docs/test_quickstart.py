"""The quickstart from top to bottom, and the example that notifies."""

import json
import re
from pathlib import Path

from gascity.city.layout import Layout
from tests.docs.manual import ROOT, blocks
from tests.harness import until
from tests.repos import git, repository

SHOWN_ID = "mp-6yh"

# In place of Claude Code, with the default formula that a model's provider has.
STAND_IN = """
[providers.claude]
base = "builtin:exec"
command = "fix.sh"

[agent_defaults]
default_sling_formula = "mol-do-work"
"""


def test_the_quickstart_runs_from_top_to_bottom(city):
    home = Path(city.env["HOME"])
    project = repository(home / "my-project", {"Makefile": "test:\n\tgrep -c fixed code.txt\n"})
    city.root = home / "my-city"
    city.layout = Layout(city.root)
    install, *rest = blocks(ROOT / "docs/quickstart.md")
    assert "pip install ." in install.text
    directory, run, said = home, SHOWN_ID, {}
    for block in rest:
        if block.language == "toml":
            city.write(block.text.splitlines()[0].removeprefix("# "), block.text)
        elif block.language == "text":
            last = list(said.values())[-1].splitlines()[-1]
            run = last.split()[-1]
            assert last == block.text.strip().replace(SHOWN_ID, run)
        for line in block.text.splitlines() if block.language == "sh" else ():
            script = line.replace(SHOWN_ID, run) + "\necho $PWD >&2"
            done = city.command("sh", "-ec", script, cwd=directory)
            directory, said[line] = done.stderr.splitlines()[-1], done.stdout
            if line.startswith("gc init"):
                fix = "#!/bin/sh\necho fixed >> code.txt\ngit add code.txt\ngit commit -qm Fix\n"
                agent = city.write("fix.sh", fix, executable=True)
                city.configure(STAND_IN.replace('"fix.sh"', json.dumps(str(agent))))

    assert (project / "code.txt").read_text() == "fixed\n"
    assert git(project, "log", "--format=%s").split() == ["Fix", "First"]
    everything = "".join(said.values())
    assert "\n+fixed\n" in everything
    assert re.search(r"Budget: +\$2\n", everything)
    assert re.search(r"\btest\b.*pass|pass.*\btest\b", said[rest[-1].text.splitlines()[0]])


def test_the_example_order_notifies_of_what_needs_the_user_and_runs_none_of_its_text(city):
    heard = city.root / "heard"
    notifier = Path(city.env["PATH"].split(":")[0]) / "notify-send"
    notifier.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" >> '{heard}'\n")
    notifier.chmod(0o755)
    city.gc("import", "add", ROOT / "examples/notify")
    city.gc("event", "emit", "city.attention", "--message=-u $(touch x) `touch x`; <b>")
    root = city.sling(city.formula('steps = [{ id = "a", title = "A", gate.type = "human" }]'))
    city.gc("start")

    until(lambda: heard.exists() and len(heard.read_text().splitlines()) == 6, "two notifications")
    gate = city.bead(root, "gate-a").id
    assert heard.read_text().splitlines() == [
        *("--", "Gas City: my-city", "-u $(touch x) `touch x`; &lt;b&gt;"),
        *("--", "Gas City: my-city"),
        f"run {root} waits at gate-a: `gc gate approve {gate}` or `gc gate reject {gate}`",
    ]
    assert not (city.root / "x").exists()
