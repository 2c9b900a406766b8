import time
from typing import Annotated

import typer

from gascity.cli import addressing, place
from gascity.cli.output import JsonFlag, command_app, print_result, say
from gascity.errors import GasCityError
from gascity.store.sessions import Drain, Stop
from gascity.work import halt, leaving

app = command_app("What a session says of itself.\n\nExample: gc runtime drain-ack")

RESTART_PATIENCE = 300
Name = Annotated[str, typer.Argument(metavar="[SESSION]", help="If not this one.")]


@app.command("drain-ack")
def drain_ack(name: Name = "", as_json: JsonFlag = False) -> None:
    """Say that this session is done. A step that it leaves open is held for the user.

    Example: gc runtime drain-ack && exit
    """
    with place.writing() as db:
        session = addressing.session(db, name)
        leaving.drain(db, session, Drain.ACKED)
    if as_json:
        print_result(
            command="runtime drain-ack",
            action="drain-ack",
            session=session.name,
            status="acknowledged",
        )
    else:
        say("Drain acknowledged. This session is about to end, so end your turn now.")


@app.command("drain-check")
def drain_check(name: Name = "", as_json: JsonFlag = False) -> None:
    """Exit 0 if this session should finish up, and 1 if it should go on.

    Example: gc runtime drain-check && exit
    """
    with place.reading() as db:
        session = addressing.session(db, name)
    draining = bool(session.draining or session.stop)
    if as_json:
        print_result(command="runtime drain-check", session=session.name, draining=draining)
    raise typer.Exit(0 if draining else 1)


@app.command("request-restart")
def request_restart() -> None:
    """Have this session replaced by one with a fresh conversation, which takes over its step.

    Example: gc runtime request-restart
    """
    with place.writing() as db:
        session = addressing.own_session(db)
        if session is None or session.ended_at:
            raise GasCityError("this is not inside a live session; use `gc session kill NAME`")
        halt.stop_session(db, session, Stop.RESTART)
    say("Restart requested. Waiting for this session to be ended.")
    time.sleep(RESTART_PATIENCE)  # Returning would only let a model spend more.
    raise GasCityError("the orchestrator has not ended this session; see `gc status`")
