import json
import math
import time
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from typer import Option

from gascity import durations
from gascity.cli import place, values
from gascity.cli.output import command_app, print_lines, say
from gascity.errors import GasCityError
from gascity.store import events
from gascity.store.bell import Listener

app = command_app()
PAGE = 500


@app.command("events")
def show_events(
    types: Annotated[list[str] | None, Option("--type", help="Only these types.")] = None,
    since: Annotated[str | None, Option(help="Only since then: 1h, or a time.")] = None,
    after: Annotated[
        int | None, Option(min=0, max=2**62, help="Only after this sequence number.")
    ] = None,
    payload_match: Annotated[
        list[str] | None, Option(help="KEY=VALUE that the payload must have; KEY may be dotted.")
    ] = None,
    seq: Annotated[bool, Option("--seq", help="Print the latest sequence number.")] = False,
    watch: Annotated[bool, Option("--watch", help="Wait for a match, print it and exit.")] = False,
    follow: Annotated[bool, Option("--follow", "-f", help="Print events as they come.")] = False,
    timeout: Annotated[
        str | None, Option(help="Stop waiting after this long (30s for --watch).")
    ] = None,
    _: Annotated[bool, Option("--json", help="Events are always JSON Lines.")] = False,
) -> None:
    """Print the city's events as JSON Lines.

    --watch and --follow start from now, unless --after or --since says otherwise.

    Example: gc events --type bead.closed --since 1h
    """
    if seq + watch + follow > 1:
        raise GasCityError("use only one of --seq, --watch and --follow")
    if timeout and not (watch or follow):
        raise GasCityError("--timeout needs --watch or --follow")
    patience = durations.seconds(timeout) if timeout else 30 if watch else math.inf
    start = values.moment("--since", since) or 0
    wanted = _matcher([values.pair("--payload-match", text) for text in payload_match or ()])
    with place.reading() as db:
        head = events.head(db)
        cursor = max(after or 0, events.last_before(db, start) if since else 0)
    if seq:
        say(str(head))
        return
    if (watch or follow) and after is None and since is None:
        cursor = head
    for page in _pages(cursor, values.listed(types), start, patience if watch or follow else None):
        found = [shown for event in page if wanted(shown := event.as_json())]
        print_lines(*found)
        if found and watch:
            return


def _pages(
    cursor: int, types: list[str], since: float, patience: float | None
) -> Iterator[list[events.Event]]:
    """The log from `cursor` to its end, and then what comes within `patience` seconds."""
    deadline = time.monotonic() + (patience or 0)
    with Listener(place.store().directory) as listener:
        while True:
            with place.reading() as db:
                page = events.matching(db, cursor, types, since, PAGE)
                cursor = page[-1].seq if len(page) == PAGE else max(cursor, events.head(db))
            yield page
            if len(page) < PAGE:
                if (left := deadline - time.monotonic()) <= 0:
                    return
                listener.wait(left)


def _matcher(pairs: list[tuple[str, str]]) -> Callable[[dict[str, Any]], bool]:
    """Values given for one key are alternatives, and every key must match."""
    allowed = {key: {text for other, text in pairs if other == key} for key, _ in pairs}
    return lambda event: all(
        _at(event.get("payload"), key) in texts for key, texts in allowed.items()
    )


def _at(value: Any, path: str) -> str | None:
    """The text at a dotted path, whose keys may have dots of their own, as `gc.outcome` has."""
    if not isinstance(value, dict):
        return None
    if path in value:
        return str(value[path]) if isinstance(value[path], str) else json.dumps(value[path])
    inner = (_at(value[k], path[len(k) + 1 :]) for k in value if path.startswith(f"{k}."))
    return next((text for text in inner if text is not None), None)
