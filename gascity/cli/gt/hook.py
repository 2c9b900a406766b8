from typing import Annotated

from typer import Argument, Option

from gascity.cli import addressing, bead_views, place
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.errors import GasCityError
from gascity.store import beads, sessions
from gascity.store.database import Db
from gascity.work.molecules import hooks, priming, progress
from gascity.work.molecules.hooks import Owner

app = command_app()


@app.command()
def hook(
    bead: Annotated[str, Argument(metavar="[BEAD]", help="Or `show`, to only look.")] = "",
    agent: Annotated[str, Argument(metavar="[AGENT]", help="If not your own hook.")] = "",
    clear: Annotated[bool, Option("--clear", help="Take BEAD, or all, off the hook.")] = False,
    force: Annotated[bool, Option("--force", "-f", help="Even if someone else has it.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what is on your hook, or put a bead on it. It stays there across restarts.

    Example: gt hook web-a1b
    """
    bead = "" if bead in ("show", "status") else bead
    if bead or clear:
        _change(bead, agent, clear, force)
    with place.reading() as db:
        owner = _owner(db, agent)
        work = [(each, progress.root_of(db, each)) for each in hooks.on_hook(db, owner)]
    if as_json:
        shown = [each.as_json() | {"molecule_id": root.id} for each, root in work]
        print_json({"target": owner.name, "has_work": bool(work), "hooked": shown})
        return
    lines = [
        bead_views.line(each.as_json()) + (f" (molecule {root.id})" if root.id != each.id else "")
        for each, root in work
    ]
    say("\n".join(lines) or priming.NOTHING)


def _change(bead: str, agent: str, clear: bool, force: bool) -> None:
    from gascity.work.publish import publish

    city = place.city()
    with place.writing() as db:
        publish(db, city)
        owner = _owner(db, agent)
        if not clear:
            hooks.hook(db, beads.get(db, bead), owner, force=force)
            return
        chosen = [each for each in hooks.on_hook(db, owner) if bead in ("", each.id)]
        if bead and not chosen:
            raise GasCityError(f"{bead} is not on the hook of {owner.name}")
        for each in chosen:
            hooks.unhook(db, each)


def _owner(db: Db, agent: str) -> Owner:
    own = hooks.caller(db)
    if agent in ("", own.name):
        return own
    name, pool = addressing.names(db, agent)
    session = sessions.called(db, name) if name != pool else None
    return Owner(pool, session if session and session.ended_at is None else None)
