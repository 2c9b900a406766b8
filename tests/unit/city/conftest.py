import os
import subprocess
import sys
from textwrap import dedent
from types import SimpleNamespace

import pytest

from gascity.city.layout import Layout
from gascity.city.load import load_city
from gascity.cli import main, place
from gascity.errors import GasCityError


class Site:
    """A city's directory, and ways to fill, load and command it."""

    def __init__(self, root, monkeypatch, capsys):
        self.root = root
        self.layout = Layout(root)
        self._monkeypatch = monkeypatch
        self._capsys = capsys

    def write(self, name, text="", executable=False):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text))
        if executable:
            path.chmod(0o755)
        return path

    def configure(self, text):
        self.write("city.toml", '[workspace]\nprovider = "claude"\n' + dedent(text))

    def pack(self, directory, text="", **agents):
        header = f'[pack]\nname = "{(self.root / directory).name}"\nschema = 2\n'
        self.write(f"{directory}/pack.toml", header + dedent(text))
        for name, settings in agents.items():
            self.write(f"{directory}/agents/{name}/agent.toml", settings)

    def load(self):
        return load_city(self.layout)

    def refusal(self):
        with pytest.raises(GasCityError) as caught:
            self.load()
        return str(caught.value).replace(f"{self.root}/", "")

    def gc(self, *args):
        place.layout.cache_clear()
        place._given.clear()
        self._monkeypatch.setattr(sys, "argv", ["gc", *map(str, args)])
        with pytest.raises(SystemExit) as exit:
            main.gc()
        place.layout.cache_clear()
        place._given.clear()
        out, err = self._capsys.readouterr()
        return SimpleNamespace(code=exit.value.code, out=out, err=err)

    def git(self, directory, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-C", str(self.root / directory), *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def snapshot(self):
        files = self.root.parent.rglob("*")
        return {path: path.read_bytes() if path.is_file() else None for path in files}


@pytest.fixture
def site(tmp_path, monkeypatch, capsys):
    for name in list(os.environ):
        if name.startswith(("GC_", "XDG_", "GIT_", "BEADS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    site = Site(tmp_path.resolve() / "my-city", monkeypatch, capsys)
    site.configure("")
    monkeypatch.chdir(site.root)
    return site
