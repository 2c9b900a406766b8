"""What the Temporal UI shows of a run. It is made of ids and verdicts only."""

import re
from collections.abc import Iterable
from itertools import islice

from temporalio.common import SearchAttributeKey

from activities import names
from gascity.engine.node import Kind, Node, State
from gascity.engine.run import Run

ATTRIBUTES = [SearchAttributeKey.for_keyword(name) for name in names.ATTRIBUTES]
HEADER = "| Step | State | Attempt | Agent | Bead |\n|---|---|---|---|---|\n"
MOST_ROWS = 50
UNSHOWN = (Kind.RECORD, Kind.FINALIZE)


def activity_summary(node: Node) -> str:
    attempt = node.rounds if node.kind is Kind.CHECK else node.round or 1
    return _plain(f"{node.label} · attempt {attempt} · {node.pool}")


def table(run: Run, active: Iterable[str]) -> str:
    """Every step of a small run; of a large one, those under way."""
    if len(run.nodes) <= MOST_ROWS:
        shown, heading = [node for node in run.nodes.values() if node.kind not in UNSHOWN], ""
    else:
        shown = [run.nodes[step] for step in islice(active, MOST_ROWS)]
        heading = f"{run.unfinished} of {len(run.nodes)} steps to go. Under way:\n\n"
    rows = (
        f"| {_plain(node.label)} | {_state(node)} | {node.rounds or node.round or 1} "
        f"| {_plain(node.pool)} | {_plain(node.id) if '#' not in node.id else ''} |\n"
        for node in shown
    )
    return heading + HEADER + "".join(rows)


def _state(node: Node) -> str:
    if node.state is State.RELEASED:
        return "**active**" if node.pool else "**waiting for someone**"
    return node.outcome or "waiting"


def _plain(text: str) -> str:
    """The UI reads Markdown."""
    return re.sub(r"([\\`*\[\]<>|])", r"\\\1", text)
