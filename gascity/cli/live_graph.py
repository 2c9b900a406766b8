"""A run's step graph, redrawn in place on a terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.text import Text

from gascity.cli import lanes
from gascity.cli.output import inert
from gascity.durations import spell
from gascity.store import browsing
from gascity.store.database import Db
from gascity.store.runs import Run
from gascity.store.spending import Total
from gascity.work import overview
from gascity.work.outline import CHECKING, NEEDS_YOU, Box, Outline

LOOKS = {
    "pass": ("✓", "green"),
    "fail": ("✗", "red"),
    "skipped": ("–", "dim"),
    "canceled": ("✗", "yellow"),
    "running": ("●", "cyan"),
    CHECKING: ("●", "cyan"),
    NEEDS_YOU: ("◆", "yellow"),
    "held": ("◆", "yellow"),
    "paused": ("◆", "yellow"),
}
PENDING = ("○", "dim")
HEADINGS = ("STEP", "STATE", "TRY", "AGENT", "TIME", "COST")
AGENT = HEADINGS.index("AGENT")
SPARE_LINES = 9
"""For the title, the headings, what is left out, the hint and the shell's prompt."""


@contextmanager
def drawing() -> Iterator[Callable[[Db, Run], None]]:
    """Gives the function to call whenever the run may have changed. The last frame stays."""
    console, outline = Console(), None
    with Live(console=console, refresh_per_second=2, redirect_stdout=False) as live:

        def draw(db: Db, run: Run) -> None:
            nonlocal outline
            if outline is None or outline.size != browsing.step_count(db, run.id):
                outline = Outline(db, run.id)
            live.update(Frame(db, run, outline, console.height), refresh=True)

        yield draw


class Frame:
    """What one look at the store found. Its clocks run on until the next."""

    def __init__(self, db: Db, run: Run, outline: Outline, height: int) -> None:
        size = max(3, height - SPARE_LINES)
        self._earlier = outline.start_of_window(db, run, size)
        self._boxes = outline.boxes(db, self._earlier, size)
        self._later = len(outline.order) - self._earlier - len(self._boxes)
        self._view, self._seen_at = overview.view_run(db, run), db.now

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self._lines(options.max_width, time.time() - self._seen_at):
            line.rstrip()
            line.truncate(options.max_width, overflow="ellipsis")
            yield line

    def _lines(self, width: int, since: float) -> Iterator[Text]:
        view, run = self._view, self._view.run
        took = spell(view.seconds + (0 if run.outcome else since))
        facts = [f"{view.done:,}/{view.total:,} steps", took, _cost(view.spent)]
        yield Text()
        yield Text.assemble(
            (f"{run.id}  ", "dim"),
            _cell(view.title, min(max(20, width - 45), cell_len(view.title)), "bold"),
            ("  " + " · ".join(filter(None, facts)), "dim"),
        )
        yield from self._table(width, since)
        if asking := [box.id for box in self._boxes if box.state == NEEDS_YOU]:
            yield Text(f"To go on: gc gate approve {asking[0]}", "yellow")
        yield Text("" if run.outcome else "Ctrl-C detaches, and the run goes on.", "dim")

    def _table(self, width: int, since: float) -> Iterator[Text]:
        rows = [_facts(box, since) for box in self._boxes]
        margins = lanes.margins({box.id: box.needs for box in self._boxes})
        indent = max(map(len, margins), default=0) + 1
        widths = _widths(rows, width - indent)

        def cells(row: tuple[str, ...], state_style: str) -> Iterator[Text]:
            for column, (text, room) in enumerate(zip(row, widths, strict=True)):
                if room:
                    yield _cell(text, room, state_style if column == 1 else "") + "  "

        yield Text.assemble(" " * indent, *cells(HEADINGS, ""), style="dim")
        if self._earlier:
            yield Text(f"⋮ {self._earlier:,} earlier", "dim")
        for box, row, margin in zip(self._boxes, rows, margins, strict=True):
            mark, style = LOOKS.get(box.state, PENDING)
            before, _, after = margin.ljust(indent).partition(lanes.MARK)
            graph = ((before, "dim"), (mark, style), (after, "dim"))
            line = Text.assemble(*graph, *cells(row, style))
            yield line.append(_one_line(box.note), "dim") if width - line.cell_len > 8 else line
        if self._later:
            yield Text(f"⋮ {self._later:,} later", "dim")


def _facts(box: Box, since: float) -> tuple[str, ...]:
    took = "" if box.seconds is None else spell(box.seconds + since * box.ticking)
    return box.label, box.state, box.attempt, box.agent, took, _cost(box.spent)


def _cost(spent: Total | None) -> str:
    return spent.cost() if spent else ""


def _widths(rows: list[tuple[str, ...]], room: int) -> list[int]:
    """An empty column takes none. In a narrow window the agent goes first, then the names' ends."""
    widths = [
        max(map(cell_len, (heading, *cells))) if any(cells) else 0
        for heading, *cells in zip(HEADINGS, *rows, strict=True)
    ]
    widths[0] = min(widths[0], 48)

    def excess() -> int:
        return max(0, sum(width + 2 for width in widths if width) - 2 - room)

    if excess():
        widths[AGENT] = 0
    widths[0] = max(4, widths[0] - excess())
    return widths


def _one_line(text: str) -> str:
    return inert(" ".join(text[:500].split()))


def _cell(text: str, width: int, style: str) -> Text:
    cell = Text.assemble((_one_line(text), style))
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell
