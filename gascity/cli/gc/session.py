import os
import re
import sys
import time
from collections import Counter, deque
from collections.abc import Iterable
from typing import Annotated

import typer

from gascity.cli import addressing, place, values
from gascity.cli.output import JsonFlag, command_app, note, print_result, print_table, say
from gascity.durations import spell
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.sessions.environment import process_of
from gascity.sessions.terminal import Terminal
from gascity.sessions.transcript import RECENT, Reading
from gascity.store.nudges import Delivery
from gascity.store.sessions import Drain, Mode, Session, Stop
from gascity.work import calling, excerpting, halt, leaving, nudging, roll, waiting

app = command_app("Look at sessions, and talk to them.\n\nExample: gc session attach mayor")

Name = Annotated[str, typer.Argument(metavar="SESSION", help="Its id or name, or its agent's.")]
DELIVERIES = (Delivery.WAIT_IDLE, Delivery.IMMEDIATE, Delivery.QUEUE)
PATIENCE = 45


@app.command("list")
def list_(
    state: Annotated[str, typer.Option(help="active, asleep, closed or all.")] = "",
    template: Annotated[str, typer.Option(metavar="AGENT", help="Only this agent's.")] = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Per state; 0 is all.")] = 500,
    as_json: JsonFlag = False,
) -> None:
    """List the sessions that are running, and those that a call would wake.

    Example: gc session list --state all
    """
    groups = {"": roll.STATES[:2], "all": roll.STATES, "suspended": ["asleep"]}
    states = groups.get(state) or [values.choice("--state", state, (*roll.STATES, "all"))]
    with place.reading() as db:
        pool = template and addressing.names(db, template)[1]
        views = roll.call(db, place.layout(), list(states), pool, limit)
    if as_json:
        count = Counter(view.state for view in views)
        print_result(
            filters={"state": state, "template": template},
            sessions=[view.as_json() for view in views],
            summary={
                "total": len(views),
                "active": count["active"],
                "suspended": count["asleep"],
                "closed": count["closed"],
            },
        )
    elif not views:
        say("No sessions.")
    else:
        print_table(
            ["ID", "NAME", "MODE", "STATE", "QUIET", "WORK"],
            (
                [
                    v.session.id,
                    v.session.name,
                    v.session.mode,
                    v.state,
                    spell(max(time.time() - v.last_active, 0)),
                    v.session.ending or " ".join(v.steps) or "-",
                ]
                for v in views
            ),
        )


@app.command()
def new(
    agent: Annotated[str, typer.Argument(help="The agent whose prompt and provider it has.")],
    alias: Annotated[str, typer.Option(metavar="NAME", help="What to call it.")] = "",
    no_attach: Annotated[bool, typer.Option("--no-attach", help="Only start it.")] = False,
    title: Annotated[str, typer.Option("--title", "--title-hint", hidden=True)] = "",
    as_json: JsonFlag = False,
) -> None:
    """Start a conversation with an agent, and attach to it. It is given no routed work.

    Example: gc session new reviewer --alias second-opinion
    """
    if alias and not re.fullmatch(r"\w[\w-]{0,63}", alias, re.ASCII):
        raise GasCityError(f'--alias "{alias}" must be up to 64 letters, digits, "-" and "_"')
    city = place.city()
    with place.reading() as db:
        chosen = city.agent(addressing.names(db, agent)[1])
    _require_city()
    with place.writing() as db:
        name, seq = calling.open_new(db, city, chosen, alias)
    session = calling.terminal_for(place.layout(), place.store(), name, seq, PATIENCE)
    attaching = not (no_attach or as_json) and sys.stdin.isatty()
    if as_json:
        print_result(
            session_id=session.id,
            session_name=session.name,
            alias=session.alias,
            template=session.pool,
            transport="tmux",
            work_dir=session.work_dir,
            deferred_start=False,
            attached=False,
        )
    else:
        say(f"Started {session.name} ({session.id}); `gc session attach {session.name}` enters it")
    if attaching:
        _enter(session)


@app.command()
def attach(name: Name) -> None:
    """Enter a session's terminal, waking it if need be. Leave with Ctrl-b d.

    Example: gc session attach mayor
    """
    with place.reading() as db:
        target, pool = addressing.names(db, name)
        live = calling.live_terminal(db, target)
    if live is None:
        calling.require_terminal(place.city().agent(pool), place.store(), target)
        _require_city()
    if not sys.stdin.isatty():
        raise GasCityError(f"attaching needs a terminal; try `gc session peek {target}`")
    # A call that it has no use for could outlast it, and would then start it again.
    if not (live and live.prompted_at):
        with place.writing() as db:
            seq = calling.wake(db, live.name if live else target, pool, Delivery.OPEN)
    _enter(live or calling.terminal_for(place.layout(), place.store(), target, seq, PATIENCE))


@app.command()
def peek(
    name: Name,
    count: Annotated[int | None, typer.Argument(metavar="[LINES]", min=1, hidden=True)] = None,
    lines: Annotated[int, typer.Option(min=1, help="How many lines.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """Show a session's screen, or the end of its output.

    Example: gc session peek mayor --lines 20
    """
    session, lines = _session(name), count or lines
    shown = list(_last_lines(session, lines))
    if as_json:
        output = "\n".join(shown)
        print_result(
            session_id=session.id, target=name, lines=lines, line_count=len(shown), output=output
        )
    elif shown:
        say("\n".join(shown))


@app.command()
def logs(
    name: Name,
    tail: Annotated[int, typer.Option(min=0, help="How many lines; 0 shows them all.")] = 50,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until it ends.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what a session has said and done, also after it has ended.

    Example: gc session logs mc-4fz --follow
    """
    session = _session(name)
    if not follow:
        shown = _last_lines(session, tail or None)
        if as_json:
            print_result(session_id=session.id, target=name, lines=list(shown))
        else:
            for line in shown:
                say(line)
        return
    if as_json:
        raise GasCityError("--json prints one result, so it cannot be used with --follow")
    if excerpting.is_elsewhere(place.store(), session):
        for line in excerpting.lines(place.store(), session, tail or None, follow=True):
            say(line)
        return
    process = process_of(place.layout(), session.id)
    reading, most, alive = Reading(session, process, last=RECENT if tail else 0), tail or None, True
    while alive:
        alive = process.alive()
        lines = reading.lines(final=not alive)
        for line in deque(lines, most) if most else lines:
            say(line)
        most = None
        time.sleep(0.2 if alive else 0)


@app.command()
def nudge(
    name: Name,
    message: Annotated[
        list[str] | None, typer.Argument(help="With none, it is given what is on its hook.")
    ] = None,
    delivery: Annotated[
        str, typer.Option(help="wait-idle, immediate, or queue (do not wait for the outcome).")
    ] = "",
    as_json: JsonFlag = False,
) -> None:
    """Type a message to a session, waking it if need be. Exit 1 if it cannot be delivered.

    Example: gc session nudge mayor "The release is out"
    """
    text = " ".join(message or ()).strip()
    usual = Delivery.WAIT_IDLE if text else Delivery.IMMEDIATE
    how = Delivery(values.choice("--delivery", delivery or usual, DELIVERIES))
    with place.writing() as db:
        target, _ = addressing.names(db, name)
        seq = nudging.request(db, target, text, how)
    delivered, why = _outcome(seq, wait=how is not Delivery.QUEUE)
    if as_json:
        outcome = "delivered" if delivered else "queued"
        print_result(target=target, delivery=how, queued=not delivered, outcome=outcome)
    else:
        say(f"Nudged {target}{why}" if delivered else f"Queued a nudge for {target}{why}")


@app.command()
def wake(name: Name, as_json: JsonFlag = False) -> None:
    """Start a named session and set it going. This also lifts a quarantine.

    Example: gc session wake witness
    """
    with place.writing() as db:
        target, pool = addressing.names(db, name)
        seq = calling.wake(db, target, pool, Delivery.WAKE)
    delivered, why = _outcome(seq, wait=True)
    if as_json:
        print_result(target=target, outcome="woken" if delivered else "queued")
    else:
        say(f"Woke {target}{why}" if delivered else f"Asked {target} to wake{why}")


@app.command()
def kill(name: Name, as_json: JsonFlag = False) -> None:
    """End a session and all that it started. Another takes over its step.

    Example: gc session kill mc-4fz
    """
    with place.writing() as db:
        session = addressing.session(db, name)
        if session.ended_at:
            raise GasCityError(f"session {session.id} has ended already ({session.ending})")
        calling.require_unambiguous(db, name, session)
        halt.stop_session(db, session, Stop.KILLED)
    if control.running(place.layout()):
        calling.await_end(place.store(), session, PATIENCE)
    else:
        from gascity.work import settle

        settle.carry_out_stops(place.layout(), place.store())
    if as_json:
        print_result(session_id=session.id, session_name=session.name, action="kill")
    else:
        say(f"Killed {session.name} ({session.id})")


@app.command()
def wait(
    name: Annotated[str, typer.Argument(metavar="[SESSION]", help="If not this one.")] = "",
    on_beads: Annotated[list[str] | None, typer.Option(metavar="IDS", help="With commas.")] = None,
    any_one: Annotated[bool, typer.Option("--any", help="One of them is enough.")] = False,
    reminder: Annotated[str, typer.Option("--note", help="What to tell it then.")] = "",
    sleep: Annotated[bool, typer.Option("--sleep", help="End the session meanwhile.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Have a session told when some beads have closed. The step that it holds waits with it.

    Example: gc session wait --on-beads mc-a1b,mc-c2d --note "Merge them" --sleep
    """
    with place.writing() as db:
        session = addressing.session(db, name)
        made = waiting.register(db, session, values.listed(on_beads), reminder, any_one=any_one)
        if sleep:
            leaving.drain(db, session, Drain.ACKED)
    if as_json:
        print_result(wait_id=made.id, session_id=session.id, sleep=sleep)
    else:
        say(f"Registered {made.id}: {session.name} waits for {waiting.awaited(made)}")


def _session(name: str) -> Session:
    with place.reading() as db:
        return addressing.session(db, name)


def _last_lines(session: Session, most: int | None) -> Iterable[str]:
    if excerpting.is_elsewhere(place.store(), session):
        return list(excerpting.lines(place.store(), session, most, follow=False))
    terminal, screen = Terminal(place.layout(), session.id), ""
    if session.mode is Mode.INTERACTIVE and not session.ended_at:
        screen = terminal.screen(min(most or 100_000, 100_000))
    # From inside a sandbox tmux cannot be reached, but the log can.
    lines = (
        screen.splitlines()
        or Reading(session, terminal.process, last=RECENT if most else 0).lines()
    )
    return deque(lines, most) if most else lines


def _outcome(seq: int, *, wait: bool) -> tuple[bool, str]:
    """Whether a request was delivered, and a remark to end the line with."""
    if not control.running(place.layout()):
        note("The city is stopped, so this is queued; `gc start` delivers it.")
        return False, ""
    news = nudging.first_news(place.store(), seq, PATIENCE) if wait else None
    if news and news.type == nudging.UNDELIVERED:
        raise GasCityError(f"undelivered: {news.message}")
    remark = f": {news.message}" if news and news.message else ""
    return news is not None and news.type == nudging.DELIVERED, remark


def _require_city() -> None:
    if not control.running(place.layout()):
        raise GasCityError("the city is stopped; run `gc start` first")


def _enter(session: Session) -> None:
    argv = Terminal(place.layout(), session.id).attach_argv()
    os.execvp(argv[0], argv)
