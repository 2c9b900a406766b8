from collections import Counter
from dataclasses import asdict

from gascity.city.orders.catalog import load_catalog
from gascity.city.orders.lint import problems
from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say
from gascity.errors import GasCityError
from gascity.orchestrator import control
from gascity.store import browsing, hosts, pools, runs, sessions, spending
from gascity.work import attention

app = command_app()

MOST_AGENTS = 12
ENDINGS = {"pass": "passed", "fail": "failed", "canceled": "canceled"}


@app.command()
def status(as_json: JsonFlag = False) -> None:
    """Show what needs you, and what the city is doing.

    Example: gc status --json
    """
    layout = place.layout()
    holder, endpoint = control.Seat(layout).orchestrator(), control.server_of(layout).endpoint()
    with place.reading() as db:
        needs_user, open_runs = attention.concerns(db), len(runs.open_ids(db))
        active = Counter(session.pool for session in sessions.live(db))
        caps = {pool.name: pool.cap for pool in pools.every(db) if pool.name not in pools.OWN}
        since = db.now - attention.RECENT
        ended, spent = browsing.outcomes_since(db, since), spending.since(db, since)
        fleet, here = hosts.every(db), db.host
    name, remote = layout.root.name, control.running_elsewhere(layout)
    try:
        city = place.city()
        name, caps = city.name, {a.name: a.max_active_sessions for a in city.agents.values()}
        needs_user[:0] = attention.of_files(problems(city, load_catalog(city)))
    except GasCityError as error:
        needs_user.insert(0, attention.broken_config(str(error)))

    if as_json:
        print_result(
            city_name=name,
            city_path=str(layout.root),
            running=bool(holder or remote),
            orchestrator={"pid": holder and holder[0], "state": holder[1] if holder else "stopped"},
            temporal=asdict(endpoint)
            if endpoint
            else dict.fromkeys(("pid", "address", "namespace", "ui_url")),
            attention=[
                {"kind": c.kind, "subject": c.subject, "message": c.message} for c in needs_user
            ],
            open_runs=open_runs,
            host=here or None,
            hosts=[asdict(host) for host in fleet],
            last_day={"runs": ended, "usage": spent.as_json()},
            agents=[{"name": n, "sessions": active[n], "max": cap} for n, cap in caps.items()],
        )
        return
    say(f"{name}  {layout.root}")
    if needs_user:
        say("\nNeeds you:\n" + "\n".join(f"  - {concern.message}" for concern in needs_user) + "\n")
    away = f"running on host {remote}" if remote else "stopped"
    say(f"  Orchestrator: {f'running (pid {holder[0]})' if holder else away}")
    if endpoint and endpoint.pid is None:
        say(f"  Temporal:     {endpoint.address}, namespace {endpoint.namespace}")
    if endpoint is None or endpoint.ui_url:
        say(f"  Temporal UI:  {endpoint.ui_url if endpoint else 'stopped'}")
    for host in (host for host in fleet if host.is_worker):
        say(f"  Worker:       {host.name} ({host.state}): {', '.join(host.pools)}")
    say(f"  Open runs:    {open_runs}")
    day = [f"{ended[outcome]} {word}" for outcome, word in ENDINGS.items() if ended.get(outcome)]
    cost = [f"cost {spent.cost()}"] if spent.dollars or spent.unpriced else []
    say(f"  Last 24 h:    {', '.join(day + cost) or 'no run ended'}\n")
    shown = {n: cap for n, cap in caps.items() if active[n] or len(caps) <= MOST_AGENTS}
    if shown:
        print_table(
            ["AGENT", "SESSIONS"], ([n, f"{active[n]} of {cap}"] for n, cap in shown.items())
        )
    if len(shown) < len(caps):
        say(f"{len(caps) - len(shown)} agents have no session; `gc agent list` shows them.")
