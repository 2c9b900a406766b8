import os
from dataclasses import asdict
from typing import Annotated

import typer

from gascity.cli import addressing, place
from gascity.cli.output import JsonFlag, command_app, print_json, print_result, say
from gascity.errors import GasCityError
from gascity.store import sessions
from gascity.store.beads import Bead
from gascity.store.sessions import SESSIONS, Drain
from gascity.work import hook, leaving

app = command_app()


@app.command("hook")
def hook_(
    agent: Annotated[str, typer.Argument(metavar="[AGENT]", help="If not this session's.")] = "",
    claim: Annotated[bool, typer.Option("--claim", help="Take one bead for this session.")] = False,
    drain_ack: Annotated[
        bool, typer.Option("--drain-ack", help="With --claim: if there is none, end the session.")
    ] = False,
    inject: Annotated[bool, typer.Option("--inject", hidden=True)] = False,
    as_json: JsonFlag = False,
) -> None:
    """List an agent's work as JSON, or claim its next bead. Exit 1 if there is none.

    Example: gc hook --claim --drain-ack --json
    """
    if inject:  # Packs' provider hooks still call this, and expect silence.
        return
    if drain_ack and not claim:
        raise GasCityError("--drain-ack needs --claim; on its own it is `gc runtime drain-ack`")
    if not claim:
        work = _look(agent)
        print_json([bead.as_json() for bead in work])
        raise typer.Exit(0 if work else 1)
    answer = _claim(agent, drain_ack)
    if as_json:
        said = asdict(answer) | {"drain_acknowledged": drain_ack and not answer.bead_id}
        print_result(command="hook", **{name: value for name, value in said.items() if value})
    elif answer.bead_id:
        say(answer.bead_id)
    raise typer.Exit(0 if answer.bead_id or drain_ack else 1)


def _look(agent: str) -> list[Bead]:
    with place.reading() as db:
        own = addressing.own_session(db)
        if own is None or agent not in ("", own.name, own.pool):
            if not (agent := agent or os.environ.get("GC_AGENT", "")):
                raise GasCityError("this is not inside a session; name an agent: gc hook AGENT")
            name, pool = addressing.names(db, agent)
            named = sessions.called(db, name) if name != pool else None
            return hook.of_session(db, named) if named else hook.of_agent(db, pool)
        if own.revoked:
            return []
        work, news = hook.of_session(db, own), sessions.untold(db, own.id)
    if news.intersection(bead.id for bead in work):
        with place.writing() as db:
            hook.heard(db, own)
    return work


def _claim(agent: str, drain_ack: bool) -> hook.Claim:
    with place.reading() as db:
        own = addressing.own_session(db)
    if own is None:
        raise GasCityError("--claim works only inside a session; use `bd update ID --claim`")
    if agent not in ("", own.name, own.pool):
        raise GasCityError(f"a session of {own.pool} cannot claim the work of {agent}")
    if own.revoked or own.ended_at:
        return hook.STALE
    with place.writing() as db:
        own = SESSIONS.get(db, own.id)
        answer = hook.take(db, own)
        if drain_ack and not answer.bead_id:
            leaving.drain(db, own, Drain.ACKED)
    return answer
