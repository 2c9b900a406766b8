import time
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer

from gascity.city.model import City
from gascity.city.orders.catalog import load_catalog
from gascity.city.orders.model import Order
from gascity.cli import place, values
from gascity.cli.output import JsonFlag, command_app, note, print_result, print_table, say
from gascity.cli.variables import VarOption, parse_variables
from gascity.durations import spell
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.store import orders
from gascity.store.events import timestamp
from gascity.store.orders import Firing, Standing, State
from gascity.work.orders import by_hand, conditions, outlook, scripts
from gascity.work.orders.standing import foreseen, set_paused, standing_of

app = command_app("Look at orders, and steer them.\n\nExample: gc order list")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The order's file name, less .toml.")]


@app.command("list")
def list_orders(as_json: JsonFlag = False) -> None:
    """List the enabled orders.

    Example: gc order list --json
    """
    city, found = _every_order()
    with place.reading() as db:
        rows = [(order, foreseen(db, city, order)) for order in found]
    if as_json:
        shown = [_order_json(*row) for row in rows]
        print_result(**_city_json(city), orders=shown, summary={"count": len(shown)})
        return
    _table(
        ["NAME", "TYPE", "TRIGGER", "INTERVAL/SCHED", "RIG", "TARGET", "STATE"],
        [
            [o.name, o.action, o.trigger, o.schedule or o.on or o.interval, o.rig, o.pool, state]
            for o, standing in rows
            for state in [outlook.held(o, standing)]
        ],
        optional=("RIG", "STATE"),
    )


@app.command()
def show(name: Name, as_json: JsonFlag = False) -> None:
    """Show an order, its next three firing times and its last firing.

    Example: gc order show release-notes
    """
    city, order = _one_order(name)
    with place.reading() as db:
        standing, last = foreseen(db, city, order), orders.last_fired(db, order.key)
    coming = outlook.next_times(order, standing, time.time())
    output = scripts.output(city.layout, last.id) if last else ""
    if as_json:
        more = {
            "next": [timestamp(moment) for moment in coming],
            "last": last and _firing_json(last) | {"output": output},
        }
        print_result(**_city_json(city), order=_order_json(order, standing) | more)
        return
    facts = {
        "Rig": order.rig,
        "Description": order.description,
        order.action.title(): order.body,
        "Trigger": order.trigger,
        "Interval": order.interval,
        "Schedule": order.schedule,
        "Time zone": order.tz,
        "Check": order.check,
        "On": order.on,
        "Target": order.pool,
        "Timeout": order.action == "exec" and spell(order.timeout),
        "State": outlook.held(order, standing),
        "Source": order.source,
        "Next": ("\n" + " " * 13).join(_on_its_clock(order, moment) for moment in coming),
        "Last": last and f"{timestamp(last.fired_at)} {last.state} {last.reason}".rstrip(),
    }
    say(f"Order:  {order.name}")
    say("\n".join(f"{title + ':':<13}{fact}" for title, fact in facts.items() if fact))
    if last and output:
        say(f"\nIts last output, from {scripts.process_of(city.layout, last.id).directory}:")
        say(output)


@app.command()
def check(as_json: JsonFlag = False) -> None:
    """Say which orders are due, running the checks of conditions. Exit 1 if none is.

    Example: gc order check
    """
    city, found = _every_order()
    with place.reading() as db:
        known = [outlook.due(db, order, foreseen(db, city, order)) for order in found]
    with TemporaryDirectory() as scratch:
        rows = [
            (order, answer or conditions.ask(city, order, Path(scratch, order.key)))
            for order, answer in zip(found, known, strict=True)
        ]
    due = sum(answer.holds for _, answer in rows)
    if as_json:
        shown = [_names(o) | {"due": a.holds, "reason": a.reason} for o, a in rows]
        print_result(any_due=due > 0, orders_total=len(rows), due_total=due, orders=shown)
    else:
        _table(
            ["NAME", "TRIGGER", "RIG", "DUE", "REASON"],
            [[o.name, o.trigger, o.rig, "yes" if a.holds else "no", a.reason] for o, a in rows],
        )
    raise typer.Exit(0 if due else 1)


@app.command()
def run(name: Name, var: VarOption = None, as_json: JsonFlag = False) -> None:
    """Fire an order now. For a script, wait for it and exit 1 if it fails.

    Example: gc order run release-notes --var since=monday
    """
    city, order = _one_order(name)
    with place.writing() as db:
        firing, target = by_hand.run(db, city, order, parse_variables(var))
    if firing.state is State.SKIPPED:
        raise GasCityError(f'order "{name}" was skipped: {firing.reason}')
    if not firing.run:
        firing = by_hand.wait(place.store(), firing, lambda: control.running(city.layout))
    queued = not firing.ended_at and not control.running(city.layout)
    output = scripts.output(city.layout, firing.id, scripts.MOST_OUTPUT)
    if output and (not as_json or firing.state is State.FAILED):
        (note if as_json else say)(output)
    if firing.state is State.FAILED:
        raise GasCityError(f'order "{name}" failed: {firing.reason}')
    if as_json:
        more = {"wisp_id": firing.run, "routed_to": target, "queued": queued, "output": output}
        print_result(**_firing_json(firing), action=order.action, **more)
    elif firing.run:
        say(f'Order "{name}" executed: wisp {firing.run} → gc.routed_to={target}')
    else:
        said = f'Order "{name}" {"queued" if queued else "executed"} ({order.action})'
        say(f"{said}: {firing.reason}" if firing.reason else said)
    if queued:
        note("The city is stopped, so this is queued; `gc start` runs it.")


@app.command()
def history(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="Only this order.")] = "",
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=0, max=2**62, help="0 lists them all.")
    ] = 50,
    since: Annotated[str | None, typer.Option(help="Only since then: 1h, or a time.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List firings, newest first, with those that were skipped and why.

    Example: gc order history release-notes --since 24h
    """
    start, rig = values.moment("--since", since) or 0, place.rig_flag() and place.scope().rig
    with place.reading() as db:
        found = orders.history(db, name, rig, start, limit)
        known = not name or orders.history(db, name, None, 0, 1)
    if not known:
        _one_order(name)
    if as_json:
        print_result(entries=[*map(_firing_json, found)], summary={"total": len(found)})
    elif not found:
        say("No order history.")
    else:
        _table(
            ["ORDER", "RIG", "FIRING", "BEAD", "EXECUTED", "CAUSE", "RESULT", "NOTE"],
            [
                [f.name, f.rig, f"#{f.id}", f.run, timestamp(f.fired_at), f.cause, result, f.reason]
                for f in found
                for result in [f.state if f.times == 1 else f"{f.state} ×{f.times}"]
            ],
        )


@app.command()
def pause(name: Name) -> None:
    """Keep an order from firing by itself. Its events wait for it.

    Example: gc order pause release-notes
    """
    _set_paused(name, True)
    say(f'Order "{name}" paused')


@app.command()
def resume(name: Name) -> None:
    """Let a paused order fire again.

    Example: gc order resume release-notes
    """
    _set_paused(name, False)
    say(f'Order "{name}" resumed')


def _set_paused(name: str, paused: bool) -> None:
    city, order = _one_order(name)
    with place.writing() as db:
        set_paused(db, order, standing_of(db, city, order), paused, unsent=True)


def _one_order(name: str) -> tuple[City, Order]:
    city = place.city()
    return city, load_catalog(city).find(name, place.scope().rig)


def _every_order() -> tuple[City, list[Order]]:
    city, rig = place.city(), place.rig_flag() and place.scope().rig
    catalog = load_catalog(city)
    for file, message in catalog.faults:
        note(f"{file}: {message}")
    return city, [order for order in catalog.listed() if not rig or order.rig == rig]


def _table(header: list[str], rows: list[list[str]], optional: tuple[str, ...] = ("RIG",)) -> None:
    """An optional column is left out if it is empty."""
    kept = [i for i, name in enumerate(header) if name not in optional or any(r[i] for r in rows)]
    print_table([header[i] for i in kept], ([row[i] or "-" for i in kept] for row in rows))


def _on_its_clock(order: Order, moment: float) -> str:
    local = datetime.fromtimestamp(moment).astimezone(ZoneInfo(order.tz) if order.tz else None)
    return f"{local:%a %Y-%m-%d %H:%M:%S %Z}"


def _city_json(city: City) -> dict[str, Any]:
    return {"city_path": str(city.layout.root), "city_name": city.name}


def _names(order: Order) -> dict[str, Any]:
    named = {"name": order.name, "scoped_name": order.key, "trigger": order.trigger}
    return named | ({"rig": order.rig} if order.rig else {})


def _order_json(order: Order, standing: Standing) -> dict[str, Any]:
    optional = {
        order.action: order.body,
        "target": order.pool,
        "timeout": order.action == "exec" and f"{order.timeout:g}s",
        "check_timeout": order.check and f"{order.check_timeout:g}s",
    }
    for name in ("description", "interval", "schedule", "tz", "check", "on"):
        optional[name] = getattr(order, name)
    return {
        **_names(order),
        "type": order.action,
        **{name: value for name, value in optional.items() if value},
        "enabled": True,
        "paused": standing.paused,
        "suspended": order.suspended,
        "source": str(order.source),
    }


def _firing_json(firing: Firing) -> dict[str, Any]:
    return {
        "order": firing.name,
        **({"rig": firing.rig} if firing.rig else {}),
        "scoped_name": firing.key,
        "firing": firing.id,
        "bead_id": firing.run,
        "executed": timestamp(firing.fired_at),
        "created_at": timestamp(firing.fired_at),
        "ended_at": firing.ended_at and timestamp(firing.ended_at),
        "cause": firing.cause,
        "state": firing.state,
        "reason": firing.reason,
        "times": firing.times,
    }
