"""Gates on a pull request or a workflow run, asked through the `gh` command."""

import json
import subprocess
from typing import Any

from gascity.engine.node import Result
from gascity.errors import GasCityError
from gascity.formula.recipe import Gate
from gascity.sessions.environment import inherited
from gascity.store.events import timestamp
from gascity.work.probe import Finding, Scene

PATIENCE = 20


class _UnansweredError(Exception):
    """GitHub could not be asked just now."""


def pull_request(scene: Scene, gate: Gate) -> Finding:
    """`id` is a number, a URL or a branch; without one, that of the run's directory."""
    name = f"pull request {gate.id}".strip()
    try:
        state = _ask(scene, "pr", "view", "--json=state", "--", *filter(None, [gate.id]))["state"]
    except _UnansweredError as error:
        return _not_yet(scene, f"{name} ({error})")
    if state == "MERGED":
        return Finding(Result.PASS)
    if state == "CLOSED":
        return Finding(Result.HARD, f"{name} was closed without being merged")
    return _not_yet(scene, f"{name} to be merged")


def workflow_run(scene: Scene, gate: Gate) -> Finding:
    """`id` is a run's number, or a workflow, whose latest run counts."""
    name, fields = f"GitHub run {gate.id}".strip(), "--json=status,conclusion,updatedAt"
    try:
        if gate.id.isdecimal():
            found = _ask(scene, "run", "view", gate.id, fields)
        else:
            which = [f"--workflow={gate.id}"] if gate.id else []
            found = (_ask(scene, "run", "list", *which, "--limit=1", fields) or [{}])[0]
            # One that had ended before this run began cannot have tested this run's work.
            if found.get("updatedAt", "9") < timestamp(scene.run.created_at):
                found = {}
    except _UnansweredError as error:
        return _not_yet(scene, f"{name} ({error})")
    if found.get("status") != "completed":
        return _not_yet(scene, f"{name} to complete")
    if found["conclusion"] == "success":
        return Finding(Result.PASS)
    return Finding(Result.HARD, f"{name} ended with {found['conclusion']}")


def _not_yet(scene: Scene, awaited: str) -> Finding:
    return Finding(reason=f"waiting for {awaited}", due=scene.next_poll())


def _ask(scene: Scene, *arguments: str) -> Any:
    try:
        done = subprocess.run(
            ["gh", *arguments],
            cwd=scene.work_dir(),
            env=inherited(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=True,
        )
        return json.loads(done.stdout)
    except FileNotFoundError:
        raise GasCityError("this gate needs the `gh` command, which is not on PATH") from None
    except subprocess.CalledProcessError as error:
        raise _UnansweredError(f"gh: {error.stderr.strip()[:200]}") from None
    except (subprocess.TimeoutExpired, ValueError):
        raise _UnansweredError("gh gave no answer") from None
