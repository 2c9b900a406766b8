from typing import Annotated

import typer

from gascity.city.model import City, Provider
from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say
from gascity.errors import NotFoundError, did_you_mean
from gascity.store import events
from gascity.work import limits
from gascity.work.limits import Refusal

app = command_app("The agent CLIs, and their pauses.\n\nExample: gc provider list")


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List providers, and say which are paused and why.

    Example: gc provider list
    """
    city = place.city()
    with place.reading() as db:
        pauses = limits.pauses(db)
    providers = [_described(city, p, pauses.get(p.name)) for p in city.providers.values()]
    if as_json:
        print_result(providers=providers)
        return
    print_table(
        ["NAME", "BASE", "COMMAND", "STATE", "WHY"],
        ([p[key] for key in ("name", "base", "command", "state", "reason")] for p in providers),
    )


@app.command()
def resume(name: Annotated[str, typer.Argument(metavar="PROVIDER")]) -> None:
    """Lift a provider's pause, after logging in again or to try before a rate limit's reset.

    Example: gc provider resume claude
    """
    with place.writing() as db:
        resumed = limits.unpause(db, name)
    if not resumed and name not in (known := place.city().providers):
        raise NotFoundError(f'unknown provider "{name}"' + did_you_mean(name, known))
    say(f"Resumed {name}" if resumed else f"{name} is not paused")


def _described(city: City, provider: Provider, pause: Refusal | None) -> dict[str, object]:
    users = [
        a.name for a in city.agents.values() if a.provider and a.provider.name == provider.name
    ]
    return {
        "name": provider.name,
        "base": f"builtin:{provider.base}",
        "command": provider.command,
        "agents": users,
        "state": "paused" if pause else "ready" if users else "unused",
        "reason": pause.why if pause else "",
        "until": events.timestamp(pause.until) if pause and pause.until else None,
    }
