from typing import Annotated, Any

from typer import Argument, Option

from gascity.city.scopes import Scope, read_scopes
from gascity.cli import place, values
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say
from gascity.store import beads, convoys, dependencies
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.work import convoy, edit

app = command_app("Track batches of beads.\n\nExample: gc convoy create sprint-42 mc-a1b mc-c2d")
Id = Annotated[str, Argument(metavar="CONVOY")]


@app.command()
def create(
    name: Annotated[str, Argument(metavar="NAME")],
    ids: Annotated[list[str] | None, Argument(metavar="ID...")] = None,
    owned: Annotated[bool, Option("--owned", help="It stays open until it is landed.")] = False,
    owner: Annotated[str, Option(help="Record who manages it.")] = "",
    target: Annotated[str, Option(help="Record the branch that its work is for.")] = "",
    merge: Annotated[str, Option(help="Record how to merge: direct, mr or local.")] = "",
    city_scope: Annotated[bool, Option("--city-scope", help="Keep it out of any rig.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Create a convoy, in the rig of its first member.

    Example: gc convoy create auth-rewrite mc-a1b mc-c2d --owned
    """
    members = list(dict.fromkeys(ids or ()))
    if merge:
        values.choice("--merge", merge, ("direct", "mr", "local"))
    given = {"owner": owner, "merge": merge, "target": target}
    with place.writing() as db:
        scope = _home(db, members, city_scope)
        bead = Bead(
            id=beads.new_ids(db, scope.prefix)[0],
            rig=scope.rig,
            title=name,
            type=convoys.TYPE,
            labels=[convoys.OWNED] if owned else [],
            metadata={convoy.FIELDS[field]: text for field, text in given.items() if text},
        )
        convoy.create(db, bead, members)
    tracking = f" tracking {len(members)} issue(s)" if members else ""
    said = f'Created convoy {bead.id} "{name}"{tracking}'
    _report("create", said, as_json, convoy_id=bead.id, title=name, issue_ids=members)


@app.command()
def add(
    convoy_id: Id, ids: Annotated[list[str], Argument(metavar="ID...")], as_json: JsonFlag = False
) -> None:
    """Add beads to the end of a convoy.

    Example: gc convoy add mc-x9z mc-e3f
    """
    with place.writing() as db:
        convoy.add(db, convoy_id, ids)
    said = f"Added {', '.join(ids)} to convoy {convoy_id}"
    _report("add", said, as_json, convoy_id=convoy_id, issue_ids=ids)


@app.command("list")
def list_convoys(as_json: JsonFlag = False) -> None:
    """List the open convoys of every rig, or of the one that --rig names.

    Example: gc convoy list
    """
    rig = None if place.rig_flag() is None else place.scope().rig
    with place.reading() as db:
        found: list[dict[str, Any]] = [
            _heading(bead)
            | {
                "progress": _progress(db, bead),
                "child_ids": dependencies.targets(db, bead.id, dependencies.TRACKS),
            }
            for bead in convoys.unclosed(db)
            if rig in (None, bead.rig)
        ]
    if as_json:
        print_result(convoys=found, summary={"total": len(found)})
    elif found:
        rows = ((c["id"], c["title"], _fraction(c["progress"])) for c in found)
        print_table(["ID", "TITLE", "PROGRESS"], rows)
    else:
        say("No open convoys")


@app.command()
def status(convoy_id: Id, as_json: JsonFlag = False) -> None:
    """Show a convoy and its members, in the order that they joined.

    Example: gc convoy status mc-x9z --json
    """
    with place.reading() as db:
        bead = convoy.get(db, convoy_id)
        members, progress = convoys.members(db, convoy_id), _progress(db, bead)
    heading = _heading(bead)
    if as_json:
        children = [
            {"id": m.id, "title": m.title, "status": m.status, "type": m.type}
            | ({"assignee": m.assignee} if m.assignee else {})
            for m in members
        ]
        labels = {"labels": bead.labels} if bead.labels else {}
        print_result(convoy=heading | labels, progress=progress, children=children)
        return
    facts = {
        "convoy": bead.id,
        "title": bead.title,
        "status": bead.status + (" (owned)" if heading["owned"] else ""),
        "progress": _fraction(progress),
    } | heading.get("fields", {})
    say("\n".join(f"{name.title() + ':':<10}{text}" for name, text in facts.items()))
    if members:
        say()
        rows = ((m.id, m.title, m.status, m.assignee or "-") for m in members)
        print_table(["ID", "TITLE", "STATUS", "ASSIGNEE"], rows)


@app.command()
def land(
    convoy_id: Id,
    force: Annotated[bool, Option("--force", help="Even with open members.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would happen.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Close an owned convoy whose members have all closed. It merges no branch.

    Example: gc convoy land mc-x9z
    """
    with place.writing() as db:
        bead = convoy.get(db, convoy_id)
        closed, total = convoys.progress(db, convoy_id)
        if not (already := bead.status == beads.CLOSED):
            convoy.permit_landing(db, bead, force=force)
            if not dry_run:
                edit.close(db, bead, "landed", force=force)
    said = f'{"Would land" if dry_run else "Landed"} convoy {convoy_id} "{bead.title}"'
    _report(
        "land",
        f"Convoy {convoy_id} already closed" if already else said,
        as_json,
        convoy_id=convoy_id,
        title=bead.title,
        total_children=total,
        open_children=total - closed,
        dry_run=dry_run,
        already_closed=already,
        forced=force,
    )


@app.command()
def close(convoy_id: Id, as_json: JsonFlag = False) -> None:
    """Close a convoy now, and leave its members as they are.

    Example: gc convoy close mc-x9z
    """
    with place.writing() as db:
        edit.close(db, convoy.get(db, convoy_id), "closed by hand")
    _report("close", f"Closed convoy {convoy_id}", as_json, convoy_id=convoy_id)


@app.command()
def target(
    convoy_id: Id, branch: Annotated[str, Argument(metavar="BRANCH")], as_json: JsonFlag = False
) -> None:
    """Record the branch that a convoy's work is for.

    Example: gc convoy target mc-x9z integration/auth
    """
    with place.writing() as db:
        bead = convoy.get(db, convoy_id)
        bead.metadata[convoy.FIELDS["target"]] = branch
        edit.save(db, bead)
    said = f"Set target of convoy {convoy_id} to {branch}"
    _report("target", said, as_json, convoy_id=convoy_id, target=branch)


@app.command()
def check(as_json: JsonFlag = False) -> None:
    """Close the convoys whose members had all closed before they joined.

    Example: gc convoy check
    """
    with place.writing() as db:
        closed = convoy.sweep(db)
    _report("check", f"{len(closed)} convoy(s) auto-closed", as_json, closed=len(closed))


def _home(db: Db, members: list[str], city_scope: bool) -> Scope:
    scopes = read_scopes(place.layout())
    if city_scope:
        return scopes[0]
    if members and place.rig_flag() is None:
        rig = beads.get(db, members[0]).rig
        return next((scope for scope in scopes if scope.rig == rig), scopes[0])
    return place.scope()


def _heading(bead: Bead) -> dict[str, Any]:
    fields = {name: bead.text(key) for name, key in convoy.FIELDS.items() if bead.text(key)}
    return {
        "id": bead.id,
        "title": bead.title,
        "status": bead.status,
        "owned": convoys.OWNED in bead.labels,
        **({"fields": fields} if fields else {}),
    }


def _progress(db: Db, bead: Bead) -> dict[str, int]:
    closed, total = convoys.progress(db, bead.id)
    return {"closed": closed, "total": total}


def _fraction(progress: dict[str, int]) -> str:
    return f"{progress['closed']}/{progress['total']} closed"


def _report(action: str, said: str, as_json: bool, **fields: Any) -> None:
    if as_json:
        print_result(command=f"convoy.{action}", action=action, **fields)
    else:
        say(said)
