"""How commands tell where a run's work is."""

from typing import Any

from gascity.cli import place
from gascity.engine.node import Outcome
from gascity.git.merging import spell
from gascity.store.runs import Run
from gascity.work.land import Delivery, Landing, delivery


def look(run: Run) -> Delivery | None:
    return delivery(place.layout(), place.store(), run)


def lines(run: Run, found: Delivery | None) -> list[str]:
    if found is None:
        return []
    if found.host:
        return [f"Branch {found.branch} is on host {found.host}: `gc run show {run.id}` there"]
    onto = f" on {found.origin}" if found.origin else ""
    if not run.outcome:
        return [f"It works on branch {found.branch}", *(f"  in {k.path}" for k in found.kept)]
    if found.commits or found.uncommitted:
        has = [_commits(found.commits)] * bool(found.commits)
        has += ["uncommitted changes"] * bool(found.uncommitted)
        force = "" if run.outcome is Outcome.PASS else " --force"
        how = "" if run.parent else f" To land it{onto}: gc run land {run.id}{force}"
        said = f"Branch {found.branch} has {' and '.join(has)}.{how}"
    elif found.landed:
        said = f"Branch {found.branch} has been landed."
    else:
        said = f"Branch {found.branch} has nothing to land."
    return [said, *_kept(found)]


def landing_lines(landing: Landing) -> list[str]:
    branch = landing.left.branch
    said = [f"Landed {branch} on {landing.into} ({_commits(landing.commits)})"]
    if not landing.commits:
        said = [f"Nothing on {branch} is left to land"]
    elif landing.committed:
        said.append(f"That includes what the run left uncommitted: {spell(landing.committed)}")
    return [*said, *_kept(landing.left)]


def as_json(found: Delivery | None) -> dict[str, Any]:
    if found is None:
        return {}
    return {
        "branch": found.branch,
        "base_branch": found.origin,
        "landed": found.landed,
        "host": found.host or None,
        "unlanded_commits": found.commits,
        "uncommitted": found.uncommitted,
        "worktrees": [{"path": str(kept.path), "reason": kept.why} for kept in found.kept],
    }


def _kept(found: Delivery) -> list[str]:
    return [f"Kept {kept.path}: {kept.why}" for kept in found.kept]


def _commits(number: int) -> str:
    return f"{number} commit" + "s" * (number != 1)
