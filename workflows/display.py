"""What the Temporal UI shows of a run. It is made of ids and verdicts only."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from temporalio.common import SearchAttributeKey

from activities import names
from gascity.engine.node import Kind, Node, State
from gascity.engine.run import Run

ATTRIBUTES = [SearchAttributeKey.for_keyword(name) for name in names.ATTRIBUTES]
COLUMNS = ("Step", "State", "Attempt", "Agent", "Bead")
MOST_ROWS = 50
UNSHOWN = (Kind.RECORD, Kind.FINALIZE)


def activity_summary(node: Node) -> str:
    step = re.sub(r"\.(attempt|iteration)\.\d+$", "", node.label)
    return _plain(f"{step} · attempt {_attempt(node)} · {node.pool}")


def table(run: Run, active: Iterable[str]) -> str:
    """Every step of a small run; of a large one, those under way."""
    if len(run.nodes) <= MOST_ROWS:
        shown, heading = list(_under(run, "")), ""
    else:
        shown = [run.nodes[step] for step in islice(active, MOST_ROWS)]
        heading = f"{run.unfinished} of {len(run.nodes)} steps to go. Under way:\n\n"
    rows = [COLUMNS, *map(_cells, shown)]
    # The UI leaves no room between cells.
    lines = ["| " + "&emsp;| ".join(row) + " |" for row in rows]
    return heading + "\n".join([lines[0], "|:--" * len(COLUMNS) + "|", *lines[1:]])


def _under(run: Run, owner: str) -> Iterator[Node]:
    """Each control comes after its rounds."""
    for node in run.nodes.values():
        if node.owner == owner and node.kind not in UNSHOWN:
            if node.rounds:
                yield from _under(run, node.id)
            yield node


def _cells(node: Node) -> tuple[str, ...]:
    bead = "" if "#" in node.id else node.id
    return _plain(node.label), _state(node), str(_attempt(node)), _plain(node.pool), _plain(bead)


def _attempt(node: Node) -> int:
    return node.rounds or node.round or 1


def _state(node: Node) -> str:
    if node.state is State.RELEASED:
        return "**active**" if node.pool else "**waiting for someone**"
    return node.outcome or "waiting"


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    """The UI reads Markdown."""
    return re.sub(r"([\\`*\[\]<>|])", r"\\\1", text)
