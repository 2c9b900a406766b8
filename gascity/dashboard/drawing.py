"""Where a run's boxes, edges and bars go. The templates turn that into SVG."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean

from gascity.engine.node import Kind
from gascity.work.outline import Box, Span

WIDTH, HEIGHT = 196, 62
ACROSS, DOWN, MARGIN = 44, 14, 8
"""The gaps between columns, between boxes, and around the whole."""
LONGEST_LULL = 0.25
"""As a share of the time in which something worked."""


@dataclass(frozen=True)
class Graph:
    width: int
    height: int
    boxes: list[tuple[Box, int, int]]
    edges: list[tuple[str, Box]]
    """Each path, and the box that it leaves."""
    box_width: int = WIDTH
    box_height: int = HEIGHT


@dataclass(frozen=True)
class Timeline:
    seconds: float
    shortened: bool
    bars: dict[str, list[tuple[Span, float, float]]]
    """By box: each span, where it starts and how long it is, in percent."""


def graph(boxes: list[Box]) -> Graph:
    """In columns from left to right. An edge that skips a column gets a slot of its own there."""
    by_id = {box.id: box for box in boxes}
    needs = {box.id: [need for need in box.needs if need in by_id] for box in boxes}
    depth: dict[str, int] = {}
    # A slot is named for its box or, if an edge passes through, for the box that the edge leaves.
    columns: defaultdict[int, dict[str, list[str]]] = defaultdict(dict)
    for step, needed in needs.items():
        depth[step] = max((depth[need] + 1 for need in needed), default=0)
        columns[depth[step]][step] = needed
        for need in needed:
            for between in range(depth[need] + 1, depth[step]):
                columns[between][need] = [need]

    middles: list[dict[str, float]] = []
    for number in range(len(columns)):
        slots = columns[number]
        wishes = {s: fmean([middles[-1][n] for n in slots[s]] or [0]) for s in slots}
        middles.append(_stack(wishes, {s: HEIGHT * (depth[s] == number) for s in slots}))
    levels = [y for column in middles for y in column.values()] or [0]
    shift = MARGIN + HEIGHT / 2 - min(levels)

    def at(number: int, slot: str) -> tuple[int, int]:
        return MARGIN + number * (WIDTH + ACROSS), round(middles[number][slot] + shift)

    edges = []
    for number, slots in columns.items():
        for slot, sources in slots.items():
            x, y = at(number, slot)
            arrow = "m-5 -4l5 4l-5 4" if depth[slot] == number else f"h{WIDTH}"
            for source in sources:
                level, bend = at(number - 1, source)[1], x - ACROSS // 2
                path = f"M{x - ACROSS} {level}C{bend} {level} {bend - 6} {y} {x - 6} {y}h6{arrow}"
                edges.append((path, by_id[source]))
    corners = (at(depth[box.id], box.id) for box in boxes)
    return Graph(
        width=2 * MARGIN + max(1, len(columns)) * (WIDTH + ACROSS) - ACROSS,
        height=round(max(levels) + shift + HEIGHT / 2 + MARGIN),
        boxes=[(box, x, y - HEIGHT // 2) for box, (x, y) in zip(boxes, corners, strict=True)],
        edges=edges,
    )


def _stack(wishes: dict[str, float], heights: dict[str, int]) -> dict[str, float]:
    """The middle of each slot: near where it wishes to be, and clear of the others."""
    placed, floor = {}, float("-inf")
    for slot in sorted(wishes, key=wishes.__getitem__):
        placed[slot] = max(wishes[slot], floor + heights[slot] / 2)
        floor = placed[slot] + heights[slot] / 2 + DOWN
    pushed = fmean(placed[slot] - wishes[slot] for slot in placed)
    return {slot: y - pushed for slot, y in placed.items()}


def timeline(boxes: list[Box]) -> Timeline:
    """A stretch in which nothing worked is shortened, or a night at a gate would hide the rest."""
    busy: Counter[float] = Counter()  # How the number of working spans changes at each moment.
    for box in boxes:
        for span in box.spans:
            busy[span.start] += box.kind is not Kind.GATE
            busy[span.end] -= box.kind is not Kind.GATE
    moments = sorted(busy)
    working = accumulate(busy[moment] for moment in moments)
    stretches = [(b - a, count) for (a, b), count in zip(pairwise(moments), working, strict=False)]
    longest = LONGEST_LULL * sum(length for length, count in stretches if count) or float("inf")
    drawn = [length if count else min(length, longest) for length, count in stretches]
    scale = 100 / (sum(drawn) or 1)
    at = dict(zip(moments, accumulate(drawn, initial=0.0), strict=False))

    def bar(span: Span) -> tuple[Span, float, float]:
        length = max(0.8, (at[span.end] - at[span.start]) * scale)
        return span, round(min(at[span.start] * scale, 100 - length), 2), round(length, 2)

    return Timeline(
        seconds=moments[-1] - moments[0] if moments else 0,
        shortened=drawn != [length for length, _ in stretches],
        bars={box.id: list(map(bar, box.spans)) for box in boxes},
    )
