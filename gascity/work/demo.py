"""The scratch city of `gc demo`: scripted agents, and a small git repository to work on."""

import shutil
import subprocess
from pathlib import Path

from gascity.city.layout import BUILTIN, Layout
from gascity.errors import GasCityError
from gascity.sessions.environment import inherited

RIG, AGENT, FORMULA = "greeter", "greeter/coder", "add-names"
SETTINGS = {
    "user.name": "Demo agent",
    "user.email": "agent@demo.invalid",
    "commit.gpgSign": "false",
    "core.hooksPath": "/dev/null",
}


def build(root: Path) -> Layout:
    shutil.copytree(BUILTIN / "demo", root)
    for script in ("scripts/agent.sh", "project/test.sh"):
        (root / script).chmod(0o755)
    layout = Layout(root)
    git(layout, "init", "--quiet", "--initial-branch=main")
    for name, value in SETTINGS.items():
        git(layout, "config", name, value)
    git(layout, "add", "--force", ".")
    git(layout, "commit", "--quiet", "--message=Greet the world")
    return layout


def git(layout: Layout, *arguments: str) -> str:
    done = subprocess.run(
        ["git", *arguments],
        cwd=layout.root / "project",
        env=inherited(),
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise GasCityError(f"git {arguments[0]}: {done.stderr.strip()}")
    return done.stdout
