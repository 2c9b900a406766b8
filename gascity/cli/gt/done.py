from pathlib import Path
from typing import Annotated

from typer import Option

from gascity.cli import bead_fields, place, values
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.git.merging import spell
from gascity.work.molecules import submission
from gascity.work.molecules.submission import COMPLETED, STATUSES, Terms

app = command_app()


@app.command()
def done(
    status: Annotated[
        str, Option(help="COMPLETED; or ESCALATED or DEFERRED, which leave the bead unfinished.")
    ] = COMPLETED,
    issue: Annotated[str, Option(help="The bead, if not the one on your hook.")] = "",
    target: Annotated[str, Option(help="The branch to merge into, if not the base.")] = "",
    priority: bead_fields.Priority = None,
    merge: Annotated[bool, Option(help="File a merge request.")] = True,
    push: Annotated[bool, Option(help="Push the branch, if there is a remote.")] = True,
    committed_only: Annotated[
        bool, Option("--committed-only", help="Leave uncommitted changes where they are.")
    ] = False,
    pre_verified: Annotated[
        bool, Option("--pre-verified", help="Note on the request that you ran the checks.")
    ] = False,
    cleanup_status: Annotated[str, Option(hidden=True)] = "",  # Git is asked instead.
    as_json: JsonFlag = False,
) -> None:
    """Push your branch, file a merge request, close your work and end this session.

    Example: gt done --target main
    """
    terms = Terms(
        status=values.choice("--status", status.lower(), STATUSES),
        issue=issue,
        target=target,
        priority=None if priority is None else values.priority(priority),
        merge=merge,
        push=push,
        committed_only=committed_only,
        pre_verified=pre_verified,
    )
    city = place.city()
    with place.writing() as db:  # So that a revoked session is refused before it pushes.
        work = submission.find_work(db, city, terms)
    branch = submission.offer_branch(city, work, Path.cwd(), terms)
    with place.writing() as db:
        request = submission.conclude(db, city, work, branch, terms)
    if as_json:
        where = {"branch": branch.name, "target": work.target, "pushed": bool(branch.remote)}
        ids = {"issue": work.issue.id, "merge_request": request and request.id}
        print_json({"status": terms.status, **ids, **where, "committed": branch.committed})
        return
    lines = [
        branch.committed and f"Committed what was left: {spell(branch.committed)}",
        branch.remote and f"Pushed {branch.name} to {branch.remote}",
        branch.withheld and f"Did not push {branch.name}: {branch.withheld}",
        request and f"Filed {request.id} to merge {branch.name} into {work.target}",
        branch.name and not branch.commits and f"Nothing to merge into {work.target}",
        f"{work.issue.id} is {terms.status}",
        work.owner.session and "This session is about to end, so end your turn now.",
    ]
    say("\n".join(line for line in lines if line and isinstance(line, str)))
