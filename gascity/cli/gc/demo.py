import shutil
import signal
import tempfile
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from gascity.city.layout import Layout
from gascity.cli import progress
from gascity.cli.output import command_app, say
from gascity.engine.node import Outcome
from gascity.orchestrator import control
from gascity.store.runs import Run

app = command_app()


@app.command()
def demo(
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave the city running, with the Temporal UI open.")
    ] = False,
) -> None:
    """Watch scripted agents change a small git repository. It needs no model and no key.

    Example: gc demo --keep
    """
    from gascity.orchestrator.binary import temporal_binary
    from gascity.work.demo import build

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    temporal_binary()
    scratch = Path(tempfile.mkdtemp(prefix="gc-demo-")).resolve()
    layout, kept = Layout(scratch / "city"), False
    try:
        run = _perform(build(layout.root))
        if keep and (endpoint := control.server_of(layout).endpoint()):
            kept = True
            say(f"\nTemporal UI: {endpoint.ui_url}\nStop it with: gc stop --city {layout.root}")
    finally:
        if not kept:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            if layout.runtime.exists():
                control.stop(layout)
            shutil.rmtree(scratch)
    if not kept:
        say("\nThe scratch city is stopped and removed. `gc demo --keep` leaves it to explore.")
    progress.exit_with(run)


def _perform(layout: Layout) -> Run:
    from gascity.city.load import load_city
    from gascity.work import cook
    from gascity.work.access import acting, open_store
    from gascity.work.demo import AGENT, FORMULA, RIG, git
    from gascity.work.land import land
    from gascity.work.sling import Terms, sling_formula

    say(f"Starting a scratch city in {layout.root}")
    control.start(layout)
    city, store = load_city(layout), open_store(layout)
    dish = cook.prepare(city, RIG, FORMULA, {})
    with acting(store) as db:
        slung = sling_formula(db, city, city.agent(AGENT), dish, Terms())
    say(f"\n$ gc sling {AGENT} {FORMULA} --formula --wait")
    run = progress.wait_for(layout, slung.run, say)
    say(progress.verdict(run))
    if run.outcome is Outcome.PASS:
        landing = land(layout, store, run)
        say(f"\n$ gc run land {run.id}\nLanded {landing.commits} commits on {landing.into}:")
        say(indent(git(layout, "log", "--oneline", "--no-decorate").rstrip(), "  "))
    return run
