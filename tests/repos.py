"""Git repositories for tests, and rigs made of them."""

import json
import os
import subprocess

from tests.harness import unique

ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
}


def git(directory, *arguments):
    done = subprocess.run(
        ["git", *map(str, arguments)], cwd=directory, env=ENV, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
        if text.startswith("#!"):
            (directory / name).chmod(0o755)


def commit(directory, files, message="Change"):
    write(directory, files)
    git(directory, "add", "--", *files)
    git(directory, "commit", "-qm", message)
    return git(directory, "rev-parse", "HEAD")


def repository(directory, files=None):
    """On `main`, with one commit, unless `files` is empty."""
    directory.mkdir(parents=True)
    git(directory, "init", "-qb", "main")
    if files := {"a.txt": "one\n"} if files is None else files:
        commit(directory, files, "First")
    return directory


def branches(directory):
    return git(directory, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()


def state(directory):
    """All that a user would notice of a checkout."""
    asked = (["status", "--porcelain", "--branch"], ["rev-parse", "HEAD"], ["diff", "HEAD"])
    return [git(directory, *question) for question in asked]


def add_rig(city, directory, settings=""):
    """Declare a directory as a rig; returns its name. Its agent `script` is the scripted one."""
    name = unique("rig")
    city.configure(
        f'[[rigs]]\nname = "{name}"\nprefix = "r{name[4:]}"\n'
        f"path = {json.dumps(str(directory))}\n{settings}"
    )
    return name
