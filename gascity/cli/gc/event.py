from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from gascity.cli import place, values
from gascity.cli.output import JsonFlag, command_app, print_result
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.store import events, runs

app = command_app("Add to the event log.\n\nExample: gc event emit deploy.finished")


@app.command()
def emit(
    event_type: Annotated[str, Argument(metavar="TYPE")],
    subject: Annotated[str, Option(help="What it is about, such as a bead's id.")] = "",
    message: Annotated[str, Option(help="What happened.")] = "",
    payload: Annotated[str, Option(help="Any JSON.")] = "",
    actor: Annotated[str, Option(help="Who did it, if not you.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Record an event of your own.

    Example: gc event emit deploy.finished --subject api --payload '{"version": 7}'
    """
    if event_type.split() != [event_type] or "," in event_type:
        raise GasCityError(f'"{event_type}" cannot be an event type; write it like deploy.finished')
    if event_type == runs.UPDATED:
        raise GasCityError(f"{runs.UPDATED} is the orchestrator's own event; choose another type")
    data = values.json_value("--payload", payload) if payload else None
    _make_orders_known()
    with place.writing() as db:
        db.actor = actor or db.actor
        events.emit(db, event_type, subject, message=message, payload=data)
    if as_json:
        given = {"subject": subject, "message": message}
        print_result(
            event_type=event_type,
            actor=db.actor,
            has_payload=data is not None,
            submitted=True,
            **{name: text for name, text in given.items() if text},
        )


def _make_orders_known() -> None:
    """With no orchestrator to notice a new order, the event would otherwise count as before it."""
    if control.running(place.layout()):
        return
    from gascity.city.orders.catalog import load_catalog
    from gascity.work.orders.standing import register

    with suppress(GasCityError):  # Broken configuration must not keep an event from the log.
        city = place.city()
        with place.writing() as db:
            register(db, city, load_catalog(city))
